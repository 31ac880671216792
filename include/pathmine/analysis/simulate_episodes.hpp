#pragma once

#include <cstdint>

#include "pathmine/analysis/context.hpp"
#include "pathmine/simulate/episodes.hpp"

namespace pathmine {

struct SimulateEpisodesSettings {
    std::uint64_t n = 2000;
    StayOptions stays;
};
void declare(Settings& settings, SimulateEpisodesSettings& simulate);

/// Writes measurements.csv and outcomes.csv, and each episode's planted cluster to truth.csv.
[[nodiscard]] Results run_simulate_episodes(const SimulateEpisodesSettings& settings, Context& context);

}  // namespace pathmine
