#include "pathmine/cluster/medoids.hpp"

#include <gmock/gmock.h>

#include <algorithm>

#include "cluster/kept_stripes.hpp"
#include "pathmine/cluster/representatives.hpp"
#include "pathmine/cluster/stability.hpp"
#include "pathmine/core/random.hpp"
#include "support/distances.hpp"

namespace pathmine {
namespace {

using test::StoredDistances;
using testing::ElementsAre;

std::uint64_t plain_total(const StoredDistances& distances, const Weights& weights, std::span<const Item> medoids) {
    std::uint64_t total = 0;
    for (std::size_t item = 0; item < distances.size(); ++item) {
        Distance least = distance_limit;
        for (const Item medoid : medoids) least = std::min(least, distances.at(item, medoid));
        total += std::uint64_t{least} * weights.units[item];
    }
    return total;
}

/// Distances that are no metric, with many ties and zeros if `limit` is small.
struct Noise {
    Noise(std::size_t items, Distance limit)
        : random(limit),
          distances(items, [&](Item, Item) { return random.below(limit); }),
          weights(equal_weights(items)) {
        for (std::uint32_t& units : weights.units) units = 1 + static_cast<std::uint32_t>(random.below(900));
    }
    RandomStream random;
    StoredDistances distances;
    Weights weights;
};

TEST(Medoids, BuildEqualsThePlainGreedyChoice) {
    for (const Distance limit : {4U, distance_limit}) {
        const Noise noise(530, limit);
        std::vector<Item> expected;
        while (expected.size() < 5) {
            std::pair<std::uint64_t, Item> best{UINT64_MAX, 0};
            for (Item item = 0; item < 530; ++item) {
                if (std::ranges::count(expected, item) > 0) continue;
                expected.push_back(item);
                best = std::min(best, {plain_total(noise.distances, noise.weights, expected), item});
                expected.pop_back();
            }
            expected.push_back(best.second);
        }
        Executor executor({.threads = 2});
        EXPECT_EQ(build_medoids(noise.distances, noise.weights, 5, executor), expected);
    }
}

void expect_local_optimum(const Noise& noise, const Medoids& end) {
    EXPECT_EQ(end.total, plain_total(noise.distances, noise.weights, end.items));
    for (std::size_t m = 0; m < end.items.size(); ++m) {
        std::vector<Item> swapped = end.items;
        for (swapped[m] = 0; swapped[m] < noise.distances.size(); ++swapped[m])
            ASSERT_GE(plain_total(noise.distances, noise.weights, swapped), end.total);
    }
}

TEST(Medoids, NoSwapImprovesTheResultAndStartsDoNotAffectEachOther) {
    for (const Distance limit : {5U, 200U, distance_limit}) {
        const Noise noise(531, limit);
        std::vector<std::vector<Item>> starts;
        for (const std::size_t k : {1, 1, 2, 2, 2, 2, 6})
            starts.push_back(random_medoids(noise.weights, k, 1, starts.size()));
        Executor serial({.threads = 1});
        std::vector<Medoids> alone;
        for (const auto& start : starts) {
            alone.push_back(swap_medoids(noise.distances, noise.weights, {&start, 1}, serial).front());
            expect_local_optimum(noise, alone.back());
        }
        test::on_every_simd_target([&] {
            Executor awkward({.threads = 3, .backwards = true});
            const std::vector<Medoids> together = swap_medoids(noise.distances, noise.weights, starts, awkward);
            for (std::size_t s = 0; s < starts.size(); ++s) EXPECT_EQ(together[s].items, alone[s].items);
        });
    }
}

TEST(Medoids, KeptStripesChangeNothing) {
    const Noise noise(600, 1000);
    Executor executor({.threads = 2});
    const auto medoids = [&](const Dissimilarity& distances) {
        const std::vector starts = {build_medoids(distances, noise.weights, 4, executor), item_range(0, 5)};
        std::vector<std::pair<std::vector<Item>, std::uint64_t>> found;
        for (const Medoids& end : swap_medoids(distances, noise.weights, starts, executor))
            found.emplace_back(end.items, end.total);
        return found;
    };
    for (const std::uint64_t stripes : {1, 3}) {
        EXPECT_EQ(medoids(KeptStripes(noise.distances, stripes * KeptStripes::stripe_bytes(600), executor)),
                  medoids(noise.distances));
    }
}

TEST(Medoids, AMedoidKeepsItsClusterAtDistanceZeroFromAnother) {
    Executor executor({.threads = 1});
    EXPECT_THAT(nearest_medoids(test::distances_on_a_line({0, 0, 0, 5}), std::vector<Item>{1, 2}, executor).medoid,
                ElementsAre(0, 0, 1, 0));
}

TEST(PairIndices, MatchSixPointsWorkedByHand) {
    const auto distances = test::distances_on_a_line({0, 1, 3, 7, 8, 20});
    Executor executor({.threads = 1});
    Tiles tiles(distances, executor);
    const PairIndices found = pair_indices(tiles, equal_weights(6), std::vector<Labels>{{0, 0, 0, 1, 1, 2}}).front();
    EXPECT_NEAR(found.pbc, 0.7351491, 1e-7);
    EXPECT_NEAR(found.chsq, 76.741936, 1e-6);
    EXPECT_NEAR(found.r2sq, 0.9808287, 1e-7);
    EXPECT_EQ(found.hg, 1);
    EXPECT_EQ(found.hc, 0);
}

TEST(PairIndices, CountTiesAsWorkedByHand) {
    // Ordered pairs within: 0 four times, 2 four times. Between: 1 six times, 3 twice.
    const auto distances = test::distances_on_a_line({0, 1, 2, 3});
    Executor executor({.threads = 1});
    Tiles tiles(distances, executor);
    // And for the second, within: 0 and 1 four times each. Between: 1 twice, 2 four times, 3 twice.
    const auto found = pair_indices(tiles, equal_weights(4), std::vector<Labels>{{0, 1, 0, 1}, {0, 0, 1, 1}});
    EXPECT_DOUBLE_EQ(found[0].hg, (40.0 - 24) / 64);
    EXPECT_DOUBLE_EQ(found[0].hc, (8.0 - 4) / (16 - 4));
    EXPECT_DOUBLE_EQ(found[1].hgsd, 56.0 / (56 + 8.0 / 2));
}

TEST(AdjustedRand, IgnoresNamesAndMatchesAWorkedCase) {
    EXPECT_EQ(adjusted_rand(Labels{0, 0, 1, 2}, Labels{5, 5, 0, 1}), 1);
    EXPECT_NEAR(adjusted_rand(Labels{0, 0, 1, 1}, Labels{0, 0, 1, 2}), 4.0 / 7, 1e-15);
}

TEST(Representatives, TakeTheDensestUntilEnoughAreCovered) {
    const auto distances = test::distances_on_a_line({0, 8, 16, 50, 55, 100});  // The radius is 10.
    Executor executor({.threads = 1});
    Tiles tiles(distances, executor);
    const std::vector<std::vector<Item>> groups = {item_range(0, 6)};
    const Representatives found = find_representatives(tiles, equal_weights(6), groups, {.coverage = 0.8}).front();
    ASSERT_EQ(found.chosen.size(), 2U);
    EXPECT_EQ(found.chosen[0].item, 1U);
    EXPECT_EQ(found.chosen[1].item, 3U);
    EXPECT_EQ(found.chosen[1].assigned, 3);
    EXPECT_EQ(found.chosen[1].covered, 2);
    EXPECT_NEAR(found.quality, 1 - (16 + 55) / (675.0 / 6), 1e-12);
}

TEST(Representatives, AHeavyItemFillsSeveralSlices) {
    Weights weights = equal_weights(4);
    weights.units = {7, 1, 3, 1};
    Executor executor({.threads = 1});
    const auto slices =
        slice_medoids(test::distances_on_a_line({0, 4, 10, 18}), weights, item_range(0, 4), 3, executor);
    using testing::FieldsAre;
    EXPECT_THAT(slices, ElementsAre(FieldsAre(0, 4, 0), FieldsAre(0, 4, 1), FieldsAre(2, 4, 2)));
}

TEST(Bootstrap, RecoversRealClustersAndNotCutsOfAContinuum) {
    std::vector<Distance> points;
    for (Distance i = 0; i < 200; ++i) points.push_back(i < 100 ? i / 4 : 4000 + 10 * i);
    const auto distances = test::distances_on_a_line(points);
    Executor executor({.threads = 1});
    Tiles tiles(distances, executor);
    const TypologyOptions options{.least_k = 6, .most_k = 6};
    const Labels labels = find_typology(tiles, equal_weights(200), options).cluster_of;
    const auto found =
        bootstrap_clusters(distances, make_cases(item_range(0, 200), {}, false), labels, options, {20}, executor);
    EXPECT_EQ(found[0].jaccard, 1);
    EXPECT_EQ(found[0].recovered, 1);
    EXPECT_LT(found[5].jaccard, 0.75);
}

}  // namespace
}  // namespace pathmine
