#pragma once

#include "pathmine/analysis/context.hpp"
#include "pathmine/simulate/trends.hpp"

namespace pathmine {

void declare(Settings& settings, TrendSimulationOptions& simulate);

/// Writes trends.csv, and each area's planted group and autocorrelation to truth.csv.
[[nodiscard]] Results run_simulate_trends(const TrendSimulationOptions& settings, Context& context);

}  // namespace pathmine
