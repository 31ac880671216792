#pragma once

#include <cstdint>

#include "pathmine/analysis/context.hpp"
#include "pathmine/simulate/sequences.hpp"

namespace pathmine {

struct SimulateSequencesSettings {
    std::uint64_t n = 5000;
    PathwayOptions pathways;
};
void declare(Settings& settings, SimulateSequencesSettings& simulate);

/// Writes sequences.csv, and each patient's planted group to truth.csv.
[[nodiscard]] Results run_simulate_sequences(const SimulateSequencesSettings& settings, Context& context);

}  // namespace pathmine
