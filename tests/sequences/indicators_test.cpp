#include "pathmine/sequences/indicators.hpp"

#include <gmock/gmock.h>

#include <cmath>
#include <numbers>

#include "pathmine/sequences/summaries.hpp"
#include "support/cohorts.hpp"

namespace pathmine {
namespace {

TEST(Indicators, MatchAWorkedExample) {
    const Indicators found = indicators_of(std::vector<State>{0, 0, 1, 1, 1, 2}, 3);
    EXPECT_NEAR(found.entropy, 0.9206198, 1e-7);
    EXPECT_NEAR(found.turbulence, 3.847997, 1e-6);
    EXPECT_NEAR(found.complexity, 0.6068344, 1e-7);
    EXPECT_EQ(found.transitions, 2U);
    EXPECT_EQ(found.visited, 3U);
    EXPECT_NEAR(indicators_of(std::vector<State>{0, 1, 2, 0, 1, 2}, 3).turbulence, std::log2(52), 1e-12);
}

TEST(Indicators, AreDefinedForOnePeriodAndOneState) {
    const Indicators found = indicators_of(std::vector<State>{0}, 1);
    EXPECT_EQ(std::tuple(found.entropy, found.turbulence, found.complexity), std::tuple(0.0, 1.0, 0.0));
}

TEST(Indicators, TurbulenceDoesNotOverflow) {
    std::vector<State> alternating(5000);
    for (std::size_t t = 0; t < alternating.size(); ++t) alternating[t] = t % 2;
    // The count of subsequences is the Fibonacci number F(5003), less one.
    EXPECT_NEAR(indicators_of(alternating, 2).turbulence, 5003 * std::log2(std::numbers::phi) - std::log2(5) / 2, 1e-9);
}

TEST(Summaries, UseWeightsAndNeverCountPadding) {
    const Sequences cohort = test::cohort_of({"ABB", "A", "BB", "A"}, {2, 0.5, 1, 0.25});
    const std::vector<std::uint32_t> all = {0, 1, 2};
    EXPECT_THAT(state_distribution(cohort, all).cells, testing::ElementsAre(2.75, 1, 0, 3, 0, 2));
    EXPECT_THAT(transition_counts(cohort).cells, testing::ElementsAre(0, 2, 0, 3));
    EXPECT_THAT(most_frequent(cohort, all, 2), testing::ElementsAre(cohort.leaf[0], cohort.leaf[2]));
}

}  // namespace
}  // namespace pathmine
