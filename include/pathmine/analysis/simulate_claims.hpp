#pragma once

#include <cstdint>

#include "pathmine/analysis/context.hpp"
#include "pathmine/simulate/claims.hpp"

namespace pathmine {

struct SimulateClaimsSettings {
    std::uint64_t n = 30'000;
    ClaimsOptions claims;
    bool uncompressed = false;
};
void declare(Settings& settings, SimulateClaimsSettings& simulate);

/// Writes an extract, its study.toml, and what was planted in it to truth.csv and truth_hazard_ratios.csv.
[[nodiscard]] Results run_simulate_claims(const SimulateClaimsSettings& settings, Context& context);

}  // namespace pathmine
