#include <gmock/gmock.h>

#include <algorithm>
#include <numeric>

#include "episodes/cohort.hpp"
#include "pathmine/core/random.hpp"
#include "pathmine/episodes/similarity.hpp"
#include "pathmine/episodes/validation.hpp"
#include "support/files.hpp"

namespace pathmine::test {
namespace {

using testing::DoubleNear;
using testing::Pointwise;

class Prediction : public testing::Test {
protected:
    static EpisodeFolds folds_of(const std::vector<double>& outcomes) {
        std::vector<std::uint32_t> patients(outcomes.size());
        std::iota(patients.begin(), patients.end(), 0);
        return make_folds(outcomes, patients, 3, 1);
    }
    std::vector<EpisodeRisk> validate(const PlantedStays& stays, const EpisodeFolds& folds, std::uint64_t k) {
        const MixtureRecipe recipe{std::vector<StatedRange>(stays.options.variables), {.k = k, .restarts = 2}};
        return cross_validate(stays.episodes(executor), folds, k, recipe, executor).front();
    }

    Executor executor{{.threads = 1}};
};

TEST_F(Prediction, RatesAsWorkedByHand) {
    const Memberships memberships{2, {1, 0, 1, 0, 0.5, 0.5, 0, 1, 0.25, 0.75}, std::vector<double>(5)};
    const std::vector<double> extremes = {1, 2, 3, 4, 1, 4, 2, 2, 100, 100};
    const RiskModel model =
        fit_risk_model({memberships, extremes}, std::vector<double>{0, 0, 1, 1, std::nan("")}, 1, executor);
    EXPECT_THAT(model.rates, Pointwise(DoubleNear(1e-15), {1 / 3.5, 2 / 2.5}));
    EXPECT_THAT(model.feature_means, Pointwise(DoubleNear(1e-15), {1.75, 3.0}));
    EXPECT_DOUBLE_EQ(predict_risk(model, {memberships, extremes}, 4).bernoulli, 0.25 / 3.5 + 0.75 * 0.8);
}

TEST_F(Prediction, FoldsAreStratifiedAndKeepPatientsTogether) {
    std::vector<double> outcomes(60, 0);
    std::fill_n(outcomes.begin(), 10, 1);
    std::vector<std::uint32_t> patients;
    for (std::uint32_t n = 0; n < 60; ++n) patients.push_back(n / 2);
    const EpisodeFolds folds = make_folds(outcomes, patients, 5, 7);
    for (std::size_t n = 0; n < 60; n += 2) EXPECT_EQ(folds.fold_of[n], folds.fold_of[n + 1]);
    for (std::uint32_t fold = 0; fold < 5; ++fold) {
        EXPECT_EQ(std::ranges::count(folds.fold_of, fold), 12);
        EXPECT_EQ(std::count(folds.fold_of.begin(), folds.fold_of.begin() + 10, fold), 2);
    }
    EXPECT_THAT(input_error([&] { (void)make_folds(outcomes, patients, 6, 7); }), testing::HasSubstr("--folds"));
}

TEST_F(Prediction, NothingOfAFoldReachesItsModels) {
    PlantedStays stays(450, {.variables = 4, .hours = 8});
    EpisodeFolds folds = folds_of(stays.deaths);
    const std::vector<EpisodeRisk> before = validate(stays, folds, 4);
    const auto is_changed = [&](std::size_t n) { return folds.fold_of[n] == 0 && n % 2 == 0; };
    for (auto& reading : stays.readings) reading.value *= is_changed(reading.episode) ? 3 : 1;
    for (std::size_t n = 0; n < 450; ++n)
        folds.outcomes[n] = folds.fold_of[n] == 0 ? 1 - folds.outcomes[n] : folds.outcomes[n];

    const std::vector<EpisodeRisk> after = validate(stays, folds, 4);

    for (std::size_t n = 0; n < 450; ++n) {
        const bool same = after[n].logistic == before[n].logistic && after[n].bernoulli == before[n].bernoulli;
        EXPECT_EQ(same, folds.fold_of[n] == 0 && !is_changed(n)) << n;
    }
}

TEST_F(Prediction, SurplusClustersDoNotMakeItWorse) {
    const PlantedStays stays(1500, {.clusters = 1, .variables = 4, .hours = 12});
    const EpisodeFolds folds = folds_of(stays.deaths);
    const std::vector<EpisodeRisk> risks = validate(stays, folds, 12);
    const RiskScore baseline = score_risks(risks, &EpisodeRisk::baseline, folds);
    EXPECT_GT(baseline.auc, 0.65);
    EXPECT_NEAR(baseline.observed_over_expected, 1, 0.05);
    EXPECT_GT(score_risks(risks, &EpisodeRisk::logistic, folds).auc, baseline.auc - 0.005);
}

TEST_F(Prediction, ScoresAsWorkedByHand) {
    const EpisodeFolds folds{2, {0, 1, 0, 1, std::nan("")}, {0, 0, 1, 1, 2}};
    const RiskScore score =
        score_risks(std::vector<EpisodeRisk>{{0.2}, {0.8}, {0.5}, {0.5}, {0.9}}, &EpisodeRisk::baseline, folds);
    EXPECT_DOUBLE_EQ(score.auc, 0.75);
    EXPECT_DOUBLE_EQ(score.auc_sd, std::sqrt(0.125));
    EXPECT_DOUBLE_EQ(score.log_loss, -std::log(0.8 * 0.5) / 2);
    EXPECT_DOUBLE_EQ(score.brier, 0.145);
}

double product(const Signature& a, const Signature& b) {
    double sum = 0;
    for (const SignatureEntry x : a) {
        for (const SignatureEntry y : b) sum += x.component == y.component ? double{x.weight} * y.weight : 0;
    }
    return sum;
}

TEST(SimilarEpisodes, AreTheBestOfAllPairsAndShareAPlantedCluster) {
    Executor executor({.threads = 2});
    const PlantedStays stays(300, {});
    const EpisodeGrid grid = grid_of(stays.episodes(executor), executor);
    const std::vector<Signature> signatures = find_signatures(grid, fit_ensemble(grid, {.k = 5}, executor), executor);
    std::vector<std::size_t> own(300);
    std::iota(own.begin(), own.end(), 0);

    const auto matches = find_matches(signatures, signatures, own, 4, executor);

    for (std::size_t n = 0; n < 300; n += 5) {
        EXPECT_NEAR(product(signatures[n], signatures[n]), 1, 1e-6);
        std::vector<double> all;
        for (std::size_t m = 0; m < 300; ++m) all.push_back(m == n ? 0 : product(signatures[n], signatures[m]));
        std::vector<double> sorted = all;
        std::ranges::sort(sorted, std::greater{});
        ASSERT_EQ(matches[n].size(), 4U);
        for (std::size_t i = 0; i < 4; ++i) {
            EXPECT_NEAR(matches[n][i].similarity, sorted[i], 2e-5);
            EXPECT_NEAR(all[matches[n][i].reference], sorted[i], 2e-5);
            EXPECT_EQ(stays.clusters[matches[n][i].reference], stays.clusters[n]);
        }
    }
}

}  // namespace
}  // namespace pathmine::test
