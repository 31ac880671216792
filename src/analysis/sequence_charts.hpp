#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "pathmine/data/sequences.hpp"
#include "pathmine/table/results.hpp"

namespace pathmine {

/// Distinct sequences that share a panel, in the order in which an index plot stacks them.
struct SequenceGroup {
    std::string name;
    std::vector<std::uint32_t> members;
};

/// Where a sequence lies in the alphabet on average. For levels of treatment, that is its intensity.
[[nodiscard]] double mean_state(Sequence sequence);

/// Adds a section with the index, distribution, frequency, modal and mean-time plots, and their tables, whose names end
/// in `suffix`.
void add_sequence_charts(const Sequences& sequences, std::span<const SequenceGroup> groups, const std::string& title,
                         const std::string& suffix, Results& results);

/// Adds a section with the transition rates.
void add_transitions(const Sequences& sequences, Results& results);

/// As "A (3) > B (49)".
[[nodiscard]] std::string spell_text(const Sequences& sequences, std::uint32_t member);

}  // namespace pathmine
