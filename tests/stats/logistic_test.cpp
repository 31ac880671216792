#include "pathmine/stats/logistic.hpp"

#include <gmock/gmock.h>

#include <cmath>

#include "pathmine/core/random.hpp"
#include "pathmine/stats/auc.hpp"

namespace pathmine {
namespace {

using testing::ElementsAre;
using testing::FieldsAre;
using Values = std::vector<double>;

TEST(Logistic, GivesTheOddsRatiosOfATable) {
    const Values x = {0, 0, 0, 1, 1, 1};
    const Values second = {0, 1, 0, 0, 1, 0};
    const Values third = {0, 0, 1, 0, 0, 1};
    const Values counts = {10, 20, 5, 4, 2, 8};
    const Fit fit = fit_logistic({{x}, {second, third}, counts});
    EXPECT_NEAR(fit.effect(0).ratio, 2, 1e-10);
    EXPECT_NEAR(fit.effect(1).ratio, 0.25, 1e-10);
    EXPECT_NEAR(fit.effect(3).ratio, 4, 1e-10);
    EXPECT_NEAR(fit.effect(3).se, std::sqrt(1.0 / 10 + 1.0 / 5 + 1.0 / 4 + 1.0 / 8), 1e-7);  // Woolf
}

TEST(Logistic, BalancesTheScoreAgainstThePenalty) {
    RandomStream random(1);
    Values x, y, weights;
    for (int i = 0; i < 1234; ++i) {
        x.push_back(random.normal());
        y.push_back(x.back() > 0 ? random.uniform() : 0);
        weights.push_back(random.uniform());
    }
    const Fit fit = fit_logistic({{x}, {y}, weights}, {.ridge = 30, .intercept_ridge = 2, .centre = {1, -1}});
    Values score(2);
    for (std::size_t i = 0; i < x.size(); ++i) {
        const double residual = weights[i] * (y[i] - logistic_probability(fit.coefficients, {&x[i], 1}));
        score[0] += residual;
        score[1] += residual * x[i];
    }
    EXPECT_NEAR(score[0], 2 * (fit.coefficients[0] - 1), 1e-9);
    EXPECT_NEAR(score[1], 30 * (fit.coefficients[1] + 1), 1e-9);
}

TEST(Logistic, NamesSeparationAndCollinearity) {
    const Values x = {0, 0, 0, 1, 1, 1, 0, 1};
    const Values twice = {3, 3, 3, 5, 5, 5, 3, 5};
    const Values rare = {0, 0, 0, 0, 0, 0, 1, 1};
    const Values y = {0, 0, 1, 0, 1, 1, 1, 1};
    const Fit fit = fit_logistic({{x, twice, rare}, {y}});
    EXPECT_THAT(fit.status, ElementsAre(Estimability::finite, Estimability::finite, Estimability::collinear,
                                        Estimability::separated));
    EXPECT_NEAR(fit.effect(1).ratio, 4, 1e-6);
    EXPECT_THAT(fit_logistic({{x, twice, rare}, {y}}, {.ridge = 1}).status, testing::Each(Estimability::finite));
}

TEST(Auc, CountsTiesAsHalf) {
    const Values scores = {0.5, 0.1, 0.9, 0.5};
    const Values outcomes = {1, 0, 1, 0};
    EXPECT_EQ(auc(scores, outcomes), 3.5 / 4);
    EXPECT_THAT(roc_curve(scores, outcomes), ElementsAre(FieldsAre(HUGE_VAL, 0, 0), FieldsAre(0.9, 0, 0.5),
                                                         FieldsAre(0.5, 0.5, 1), FieldsAre(0.1, 1, 1)));
    EXPECT_THAT(auc(scores, Values(4)), testing::IsNan());
}

}  // namespace
}  // namespace pathmine
