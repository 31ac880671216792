#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "pathmine/data/series.hpp"

namespace pathmine {

enum class TrendDesign : std::uint8_t {
    random,  ///< The first areas each have a random shape, and the rest none.
    fixed,   ///< Three blocks of areas, with one shape each.
};

struct TrendSimulationOptions {
    TrendDesign design = TrendDesign::random;
    std::uint64_t areas = 900;
    std::uint64_t periods = 52;  ///< At least 2.
    double changing = 0.05;      ///< The share of areas with a shape, in the random design.
    double variance = 0.1;       ///< Of the noise at any one period.
    double autocorrelation = 0;
    /// If set, each area's coefficient is uniform between `autocorrelation` and this.
    std::optional<double> autocorrelation_to = {};
    std::uint64_t seed = 1;
};

struct SimulatedTrends {
    Series series;
    std::vector<std::int64_t> group;  ///< 0 for no change; the fixed shapes are 1 to 3, and any random one is 1.
    std::vector<double> autocorrelation;
};

/// The two designs of the R package ihclust: sums of three sinusoids, here in stationary AR(1) noise.
[[nodiscard]] SimulatedTrends simulate_trends(const TrendSimulationOptions& options);

}  // namespace pathmine
