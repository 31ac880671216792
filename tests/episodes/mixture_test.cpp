#include "pathmine/episodes/mixture.hpp"

#include <gmock/gmock.h>
#include <hwy/targets.h>

#include <algorithm>
#include <map>
#include <numbers>
#include <numeric>

#include "episodes/cohort.hpp"
#include "pathmine/core/random.hpp"
#include "pathmine/episodes/selection.hpp"
#include "support/files.hpp"

namespace pathmine::test {
namespace {

using testing::DoubleNear;
using testing::Pointwise;

class MixtureTest : public testing::Test {
protected:
    Memberships cluster(const PlantedStays& stays, const MixtureOptions& options) {
        const EpisodeGrid grid = grid_of(stays.episodes(executor), executor);
        return find_memberships(grid, order_by_size(grid, fit_mixture(grid, options, executor).mixture, executor),
                                executor);
    }

    Executor executor{{.threads = 1}};
};

// scikit-learn 1.9.1: GaussianMixture(2, covariance_type="diag", reg_covar=0, max_iter=1) from the same start.
TEST_F(MixtureTest, OneStepWithFlatPriorsEqualsScikitLearn) {
    const std::vector<double> x = {1, 10, 2, 14, 1.5, 9, 4, 20, 5, 17, 3, 15, 6, 25, 2.5, 12};
    std::vector<EpisodePart::Reading> readings;
    for (std::uint32_t i = 0; i < x.size(); ++i) readings.push_back({0.5, x[i], i / 2, i % 2});
    const EpisodeGrid grid = grid_of(episodes_of(readings, 8, 2, {1}, executor), executor);
    const std::vector<double>& centres = grid.scale.means;
    const std::vector<double>& sds = grid.scale.sds;
    Mixture start{{0.4, 0.6}, {2, 4, 11, 19}, {1, 2, 9, 16}};
    for (std::size_t i = 0; i < 4; ++i) {
        start.means[i] = (start.means[i] - centres[i / 2]) / sds[i / 2];
        start.variances[i] /= sds[i / 2] * sds[i / 2];
    }

    const MixturePrior flat{.mean_variance = 1e14, .pseudo_readings = 0, .variance_floor = 0};
    Mixture next = refine_mixture(grid, start, {.prior = flat, .iterations = 1}, executor).mixture;

    const std::vector<double> scores = find_memberships(grid, next, executor).log_likelihoods;
    EXPECT_NEAR(std::accumulate(scores.begin(), scores.end(), -8 * std::log(sds[0] * sds[1])), -33.93707562563587,
                1e-10);
    for (std::size_t i = 0; i < 4; ++i) {
        next.means[i] = centres[i / 2] + next.means[i] * sds[i / 2];
        next.variances[i] *= sds[i / 2] * sds[i / 2];
    }
    EXPECT_THAT(next.weights, Pointwise(DoubleNear(1e-12), {0.5119759726539399, 0.4880240273460601}));
    EXPECT_THAT(next.means, Pointwise(DoubleNear(1e-10),
                                      {1.8474269281886146, 4.465275641005064, 11.49163889763611, 19.192819355496663}));
    EXPECT_THAT(next.variances, Pointwise(DoubleNear(1e-10), {0.4384194637206087, 1.506308418616328, 4.605338669519057,
                                                              15.903189025614665}));
}

TEST_F(MixtureTest, ThePriorCarriesAMeanIntoTheGapsAsWorkedByHand) {
    // One value of 2 in the middle bin: the posterior mean there is 2 * 0.5 / (0.5 + 1), and decays with the kernel.
    const EpisodeScale scale{{3}, {{}}, {0, 0, 0}, {1}};
    EpisodeGrid grid = apply_scale(episodes_of({{1.5, 2, 0, 0}}, 1, 1, {3}, executor), scale, executor);
    grid.training = {1};
    const MixturePrior prior{.smoothing_hours = 1, .mean_variance = 0.5, .pseudo_readings = 3};

    const Mixture next =
        refine_mixture(grid, {{1}, {0, 0, 0}, {1}}, {.prior = prior, .iterations = 1}, executor).mixture;

    const double beside = 2.0 / 3 * std::exp(-0.5);
    EXPECT_THAT(next.means, Pointwise(DoubleNear(1e-12), {beside, 2.0 / 3, beside}));
    EXPECT_NEAR(next.variances[0], (3 + 16.0 / 9) / 4, 1e-12);
}

TEST_F(MixtureTest, TheObjectiveNeverFalls) {
    const EpisodeGrid grid =
        grid_of(PlantedStays(400, {.variables = 6, .observed = 0.15}).episodes(executor), executor);
    for (const double smoothing : {0.1, 3.0, 100.0}) {
        for (const double floor : {0.001, 0.7}) {
            const MixturePrior prior{smoothing, 1, 0.1, floor};
            const auto trace = fit_mixture(grid, {7, prior, 1, 60, 0}, executor).objective;
            ASSERT_EQ(trace.size(), 60U);
            EXPECT_GT(trace.back(), trace.front() + 1);
            for (std::size_t i = 1; i < trace.size(); ++i)
                EXPECT_GE(trace[i], trace[i - 1] - 1e-8) << smoothing << " " << i;
        }
    }
}

/// An episode's joint log density with each cluster, one value at a time.
std::vector<double> plain_scores(const EpisodeGrid& grid, const Mixture& mixture, std::size_t episode) {
    const std::size_t k = mixture.k();
    std::vector<double> scores;
    for (const double weight : mixture.weights) scores.push_back(std::log(weight));
    const EpisodeBlock& block = grid.blocks[episode / episodes_per_block];
    for (const CellRun& run : block.runs) {
        for (std::size_t i = run.begin; i < run.end; ++i) {
            for (std::size_t c = 0; c < k && block.rows[i] == episode % episodes_per_block; ++c) {
                const double variance = mixture.variances[run.cell / grid.scale.window.bins() * k + c];
                const double gap = block.values[i] - mixture.means[run.cell * k + c];
                scores[c] -= (std::log(2 * std::numbers::pi * variance) + gap * gap / variance) / 2;
            }
        }
    }
    return scores;
}

void expect_plain_memberships(const EpisodeGrid& grid, const Mixture& mixture, const Memberships& found) {
    for (std::size_t n = 0; n < grid.episodes(); n += 7) {
        std::vector<double> shares = plain_scores(grid, mixture, n);
        for (double& share : shares) share = std::exp(share - found.log_likelihoods[n]);
        EXPECT_NEAR(std::accumulate(shares.begin(), shares.end(), 0.0), 1, 1e-10);
        EXPECT_THAT(shares, Pointwise(DoubleNear(1e-10), std::vector(found.of(n).begin(), found.of(n).end())));
    }
}

TEST_F(MixtureTest, EveryInstructionSetAgreesWithThePlainFormula) {
    const EpisodeGrid grid = grid_of(PlantedStays(300, {.variables = 4, .hours = 6}).episodes(executor), executor);
    for (const std::uint64_t k : {1, 3, 8, 10, 17}) {
        const MixtureOptions options{.k = k, .restarts = 1, .iterations = 4};
        const Mixture expected = fit_mixture(grid, options, executor).mixture;
        for (const auto target : hwy::SupportedAndGeneratedTargets()) {
            hwy::SetSupportedTargetsForTest(target);
            EXPECT_THAT(fit_mixture(grid, options, executor).mixture.means,
                        Pointwise(DoubleNear(1e-9), expected.means));
            expect_plain_memberships(grid, expected, find_memberships(grid, expected, executor));
        }
        hwy::SetSupportedTargetsForTest(0);
    }
}

TEST_F(MixtureTest, RecoversPlantedClustersWithFourFifthsOfTheCellsMissing) {
    for (std::uint64_t seed = 1; seed <= 4; ++seed) {
        const PlantedStays stays(1500, {.clusters = 10, .observed = 0.2, .seed = seed});
        const std::vector<std::uint32_t> labels = cluster(stays, {.k = 10}).labels();
        std::map<std::pair<std::size_t, std::size_t>, int> counts;
        for (std::size_t n = 0; n < labels.size(); ++n) ++counts[{labels[n], stays.clusters[n]}];
        std::vector<int> majority(10);
        for (const auto& [pair, count] : counts) majority[pair.first] = std::max(majority[pair.first], count);
        EXPECT_GT(std::accumulate(majority.begin(), majority.end(), 0), 0.98 * 1500) << seed;
    }
}

TEST_F(MixtureTest, AChangeOfUnitChangesNothing) {
    PlantedStays stays(500, {.variables = 5, .observed = 0.1});
    stays.readings[40].value = 9999;
    const Memberships before = cluster(stays, {.k = 6});
    for (auto& reading : stays.readings) {
        if (reading.variable == 4) reading.value = reading.value * 1.8 + 32;
        if (reading.variable == 0) reading.value *= -1e-6;
    }
    EXPECT_THAT(cluster(stays, {.k = 6}).probabilities, Pointwise(DoubleNear(1e-8), before.probabilities));
}

TEST_F(MixtureTest, ThreadsAndRowOrderChangeNoBit) {
    PlantedStays stays(900, {.variables = 4, .hours = 8});
    for (std::size_t i = 0; i < 3000; ++i) {  // Bins with several readings, whose sum has an order.
        auto reading = stays.readings[i % 500];
        reading.value += 0.01 * static_cast<double>(i % 97);
        stays.readings.push_back(reading);
    }
    const Mixture expected = fit_mixture(grid_of(stays.episodes(executor), executor), {.k = 4}, executor).mixture;
    RandomStream(1).shuffle(stays.readings);
    Executor awkward({.threads = 3, .backwards = true});
    const Mixture found = fit_mixture(grid_of(stays.episodes(awkward), awkward), {.k = 4}, awkward).mixture;
    EXPECT_EQ(found.means, expected.means);
    EXPECT_EQ(found.variances, expected.variances);
}

TEST_F(MixtureTest, AnEpisodeWithoutReadingsGetsTheWeights) {
    PlantedStays stays(100, {.clusters = 2});
    std::erase_if(stays.readings, [](const auto& reading) { return reading.episode == 9; });
    const EpisodeGrid grid = grid_of(stays.episodes(executor), executor);
    const Mixture mixture = fit_mixture(grid, {.k = 2}, executor).mixture;
    const Memberships found = find_memberships(grid, mixture, executor);
    EXPECT_THAT(std::vector(found.of(9).begin(), found.of(9).end()), Pointwise(DoubleNear(1e-14), mixture.weights));
    EXPECT_THAT(input_error([&] { (void)fit_mixture(grid, {.k = 100}, executor); }), testing::HasSubstr("only 99"));
}

TEST_F(MixtureTest, HeldOutLikelihoodFindsThePlantedNumber) {
    const Episodes episodes = PlantedStays(800, {.clusters = 4, .variables = 8}).episodes(executor);
    const HeldOutChoice choice = choose_k(episodes, 2, {std::vector<StatedRange>(8), {.k = 7}}, executor);
    ASSERT_EQ(choice.scores.size(), 6U);
    EXPECT_EQ(choice.scores[choice.chosen].k, 4U);
}

TEST_F(MixtureTest, TuningLeavesAPriorThatIsFarTooTight) {
    const Episodes episodes = PlantedStays(300, {.clusters = 3, .variables = 5}).episodes(executor);
    const MixtureRecipe recipe{std::vector<StatedRange>(5), {.k = 3, .prior = {.mean_variance = 0.001}}, true};
    const RecipeFit tuned = follow_recipe(episodes, grid_of(episodes, executor), recipe, executor);
    EXPECT_EQ(tuned.search.scores.size(), 27U);
    EXPECT_DOUBLE_EQ(tuned.prior.mean_variance, 0.01);
}

}  // namespace
}  // namespace pathmine::test
