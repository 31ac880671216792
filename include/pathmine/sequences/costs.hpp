#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "pathmine/data/sequences.hpp"
#include "pathmine/sequences/summaries.hpp"

namespace pathmine {

class TableReader;

/// The cost of putting one state for another: symmetric, not negative, and zero on the diagonal.
using Costs = StateTable;

[[nodiscard]] Costs constant_costs(std::size_t states, double cost);

/// 2 - p(i, j) - p(j, i), from the weighted transition rates. The state `missing` costs 2.
[[nodiscard]] Costs transition_rate_costs(const Sequences& sequences);
/// Half the largest of those costs, taken as TraMineR does: before the cost of `missing` is raised to 2.
[[nodiscard]] double transition_rate_indel(const Sequences& sequences);

/// Indels that are dearer for rare states: ln(2 / (1 + share)) if `logarithmic`, or else 1 / share, where a state that
/// never occurs counts as the rarest that does. Shares are weighted, and of the observed periods only.
[[nodiscard]] std::vector<double> frequency_indels(const Sequences& sequences, bool logarithmic);
/// A substitution costs the two states' indels.
[[nodiscard]] Costs costs_from_indels(std::span<const double> indels);

/// Lesnard's costs at one period: 4, less the rates between the two states into and out of it. `missing` costs 4.
[[nodiscard]] std::vector<Costs> dynamic_hamming_costs(const Sequences& sequences);

/// A square table with the states as its header and, optionally, as its first column. It may name further states.
/// @throws InputError if it lacks a state or is not a cost matrix.
[[nodiscard]] Costs read_costs(TableReader& reader, const std::string& file_name,
                               const std::vector<std::string>& states);

}  // namespace pathmine
