#pragma once

#include <cstdint>
#include <string>
#include <tuple>
#include <vector>

#include "pathmine/analysis/episodes.hpp"

namespace pathmine::episodes {

/// The outcomes table, by episode.
struct Outcomes {
    std::vector<double> events;             ///< 0, 1 or NaN; empty without --outcome.
    std::vector<std::uint32_t> patient_of;  ///< The number of the patient's first episode.
    std::vector<std::string> by_names;
    std::vector<Texts> by_levels;  ///< For each of those columns; "" where it is missing.
    std::vector<std::string> notes;

    auto fields() { return std::tie(events, patient_of, by_names, by_levels, notes); }
};

/// @throws InputError if a setting needs the table and there is none, or nothing uses it.
void check_outcome_input(const EpisodeOutcomeInput& input);

/// Collective.
[[nodiscard]] Outcomes read_outcomes(const EpisodeOutcomeInput& input, const EpisodeSource& source, Context& context);

}  // namespace pathmine::episodes
