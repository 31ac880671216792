#include "pathmine/simulate/trends.hpp"

#include <fmt/format.h>

#include <array>
#include <cmath>
#include <numbers>

#include "pathmine/core/random.hpp"

namespace pathmine {
namespace {

using Shape = std::array<double, 3>;

std::int64_t group_of(std::uint64_t area, const TrendSimulationOptions& options) {
    if (options.design == TrendDesign::fixed) return static_cast<std::int64_t>(1 + 3 * area / options.areas);
    return static_cast<double>(area) < std::round(options.changing * static_cast<double>(options.areas)) ? 1 : 0;
}

Shape shape_of(std::int64_t group, TrendDesign design, RandomStream& random) {
    constexpr std::array<Shape, 4> fixed = {{{0, 0, 0}, {4, 4, 4}, {-4, -4, -4}, {4, -4, -4}}};
    if (group == 0 || design == TrendDesign::fixed) return fixed.at(group);
    return {4 * random.normal(), 2 * random.normal(), random.normal()};
}

}  // namespace

SimulatedTrends simulate_trends(const TrendSimulationOptions& options) {
    SimulatedTrends result;
    Series& series = result.series;
    std::vector<Shape> waves;
    for (std::uint64_t t = 0; t < options.periods; ++t) {
        series.periods.push_back(fmt::format("w{}", t + 1));
        series.times.push_back(static_cast<double>(t + 1));
        const double angle = 2 * std::numbers::pi * static_cast<double>(t) / static_cast<double>(options.periods - 1);
        waves.push_back({-std::cos(angle), std::sin(angle), -std::cos(2 * angle)});
    }
    series.values.reserve(options.areas * options.periods);
    for (std::uint64_t area = 0; area < options.areas; ++area) {
        RandomStream random(options.seed, 0, area);
        const std::int64_t group = group_of(area, options);
        const Shape shape = shape_of(group, options.design, random);
        const double carry = std::lerp(options.autocorrelation,
                                       options.autocorrelation_to.value_or(options.autocorrelation), random.uniform());
        double noise = random.normal();
        for (const Shape& wave : waves) {
            const double signal = shape[0] * wave[0] + shape[1] * wave[1] + shape[2] * wave[2];
            series.values.push_back(std::sqrt(2.0 / 51) * signal + std::sqrt(options.variance) * noise);
            noise = carry * noise + std::sqrt(1 - carry * carry) * random.normal();
        }
        series.ids.push_back(fmt::format("A{:05}", area + 1));
        result.group.push_back(group);
        result.autocorrelation.push_back(carry);
    }
    return result;
}

}  // namespace pathmine
