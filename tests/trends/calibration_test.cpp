// What the default test finds in the simulator's 900 areas, of which 45 change.
#include <gtest/gtest.h>

#include <algorithm>
#include <functional>

#include "pathmine/simulate/trends.hpp"
#include "pathmine/trends/change.hpp"
#include "support.hpp"

namespace pathmine::test {
namespace {

struct Means {
    double found = 0;
    double false_share = 0;
    double size = 0;  ///< The share of unchanged areas with p <= 0.05.
};

Means simulate(TrendSimulationOptions design, int seeds, ChangeOptions options = {},
               const std::function<void(Series&)>& alter = {}) {
    Executor executor({.threads = 1});
    Means means;
    for (int seed = 1; seed <= seeds; ++seed) {
        design.seed = options.seed = seed;
        SimulatedTrends simulated = simulate_trends(design);
        if (alter) alter(simulated.series);
        const std::vector<AreaTest> tests = test_change(simulated.series, options, executor).areas;
        const auto unchanged = static_cast<double>(std::ranges::count(simulated.group, 0));
        double right = 0;
        double wrong = 0;
        for (std::size_t area = 0; area < tests.size(); ++area) {
            if (tests[area].q <= 0.05) ++(simulated.group[area] == 0 ? wrong : right);
            if (tests[area].p <= 0.05 && simulated.group[area] == 0) means.size += 1 / unchanged / seeds;
        }
        means.found += right / seeds;
        means.false_share += wrong / std::max(1.0, right + wrong) / seeds;
    }
    std::printf("found %.1f, false discoveries %.3f, size %.3f\n", means.found, means.false_share, means.size);
    return means;
}

void expect_over_50_seeds(const TrendSimulationOptions& design, double found) {
    const Means means = simulate(design, 50);
    EXPECT_LE(means.false_share, 0.08);
    EXPECT_GE(means.found, found);
}

TEST(Calibration, WeeksOfWhiteNoise) {
    expect_over_50_seeds({}, 39);
}

TEST(Calibration, WeeksWithOneAutocorrelation) {
    expect_over_50_seeds({.autocorrelation = 0.5}, 25);
}

TEST(Calibration, WeeksWithManyAutocorrelations) {
    expect_over_50_seeds({.autocorrelation_to = 0.7}, 20);
}

TEST(Calibration, FifteenPeriodsOfWhiteNoise) {
    expect_over_50_seeds({.periods = 15}, 14);
}

TEST(Calibration, FifteenPeriodsWithOneAutocorrelation) {
    EXPECT_LE(simulate({.periods = 15, .autocorrelation = 0.5}, 50).false_share, 0.08);
}

TEST(Calibration, PlainShufflingMistakesAutocorrelationForChange) {
    EXPECT_GT(simulate({.autocorrelation = 0.5}, 1, {.noise = Noise::independent, .basis = 3}).false_share, 0.7);
}

TEST(Calibration, AFewRandomWalksAreNotShrunkIntoTheCrowd) {
    const Means means = simulate({}, 5, {}, [](Series& series) {
        for (std::size_t at = 855 * 52; at < series.values.size(); ++at) {
            if (at % 52 > 0) series.values[at] += series.values[at - 1];
        }
    });
    EXPECT_LE(means.false_share, 0.1);
    EXPECT_GE(means.found, 33);
}

TEST(Calibration, GapsKeepTheLevel) {
    const Means means = simulate({.changing = 0, .autocorrelation = 0.5}, 2, {.permutations = 1000},
                                 [](Series& series) { punch_gaps(series, 0.2); });
    EXPECT_NEAR(means.size, 0.05, 0.02);
}

TEST(Calibration, AFewAreasKeepTheLevel) {
    EXPECT_LE(simulate({.areas = 10, .periods = 15, .changing = 0, .autocorrelation = 0.6}, 30).size, 0.08);
}

}  // namespace
}  // namespace pathmine::test
