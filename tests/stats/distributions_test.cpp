#include "pathmine/stats/distributions.hpp"

#include <gmock/gmock.h>

#include <cmath>
#include <vector>

#include "pathmine/stats/multiple_testing.hpp"

namespace pathmine {
namespace {

using testing::DoubleEq;
using testing::ElementsAre;
using testing::IsNan;

TEST(Distributions, MatchClosedForms) {
    EXPECT_NEAR(normal_tail(z_95), 0.025, 1e-15);
    EXPECT_NEAR(normal_quantile(0.975), z_95, 1e-14);
    EXPECT_NEAR(chi_squared_tail(z_95 * z_95, 1), 0.05, 1e-15);
    EXPECT_NEAR(chi_squared_tail(1000, 2) / std::exp(-500), 1, 1e-12);
    EXPECT_NEAR(f_tail(1e20, 2, 2) * 1e20, 1, 1e-12);  // 1 / (1 + f)
    EXPECT_NEAR(f_tail(0.25, 2, 2), 0.8, 1e-15);
    EXPECT_NEAR(t_tail(1, 1), 0.25, 1e-15);  // Cauchy
    EXPECT_NEAR(t_tail(-1, 1), 0.75, 1e-15);
}

TEST(Distributions, TakeTheEndsOfTheirRanges) {
    EXPECT_EQ(chi_squared_tail(0, 3), 1);
    EXPECT_EQ(chi_squared_tail(HUGE_VAL, 3), 0);
    EXPECT_EQ(chi_squared_tail(1e-30, 5000), 1);
    EXPECT_EQ(f_tail(HUGE_VAL, 3, 4), 0);
    EXPECT_EQ(normal_quantile(0), -HUGE_VAL);
    EXPECT_EQ(normal_quantile(1), HUGE_VAL);
    EXPECT_THAT(f_tail(NAN, 3, 4), IsNan());
    EXPECT_THAT(chi_squared_tail(1, 0), IsNan());
}

TEST(BenjaminiHochberg, MatchesACaseWorkedByHand) {
    const std::vector<double> p = {0.04, NAN, 0.01, 0.03, 0.5};
    EXPECT_THAT(benjamini_hochberg(p),
                ElementsAre(DoubleEq(0.16 / 3), IsNan(), DoubleEq(0.04), DoubleEq(0.16 / 3), DoubleEq(0.5)));
    EXPECT_THAT(benjamini_hochberg(p, 12), ElementsAre(DoubleEq(0.16), IsNan(), DoubleEq(0.12), DoubleEq(0.16), 1));
}

}  // namespace
}  // namespace pathmine
