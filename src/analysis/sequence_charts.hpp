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

/// Patients who share a panel, by their rows.
struct PatientGroup {
    std::string name;
    std::vector<std::uint32_t> rows;
};

inline constexpr std::size_t most_panels = 24;

/// A chart of the table `name`, by period and coloured by state, with a panel for each of several groups.
[[nodiscard]] Chart state_chart(const Sequences& sequences, const std::string& name, Mark mark, const std::string& y,
                                std::size_t groups);

/// Adds the table `name` with each group's state distribution, and returns its chart.
[[nodiscard]] Chart add_distribution(const Sequences& sequences, std::span<const PatientGroup> groups,
                                     const std::string& name, const std::string& title, Results& results,
                                     Audience audience = Audience::both);

/// Of one period's states, as a share of the most that the alphabet allows.
[[nodiscard]] double period_entropy(std::span<const double> weights, double total);

/// Where a sequence lies in the alphabet on average. For levels of treatment, that is its intensity.
[[nodiscard]] double mean_state(Sequence sequence);
/// The distinct sequences in that order; with many states, by their commonest state first.
[[nodiscard]] std::vector<std::uint32_t> by_mean_state(const Sequences& sequences);

/// Adds a section with the index, distribution, frequency, modal, entropy and mean-time plots, and their tables, whose
/// names end in `suffix`. `min_cell` sets the bands of the shared index plot.
void add_sequence_charts(const Sequences& sequences, std::span<const SequenceGroup> groups, const std::string& title,
                         const std::string& suffix, std::uint64_t min_cell, Results& results);

/// Adds a section with the transition rates.
void add_transitions(const Sequences& sequences, Results& results);

/// As "A (3) > B (49)".
[[nodiscard]] std::string spell_text(const Sequences& sequences, std::uint32_t member);

}  // namespace pathmine
