#include "pathmine/cluster/quality.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>

#include "pathmine/cluster/pairs.hpp"
#include "pathmine/cluster/points.hpp"
#include "pathmine/core/random.hpp"
#include "support/distances.hpp"

namespace pathmine {
namespace {

PartitionQuality judge(const Dissimilarity& distances, const Weights& weights, const Labels& labels) {
    Executor executor({.threads = 2});
    Tiles tiles(distances, executor);
    return judge_partition(sum_by_group(tiles, weights, labels), weights, labels);
}

TEST(Quality, MatchesSixPointsWorkedByHand) {
    const auto distances = test::distances_on_a_line({0, 1, 3, 7, 8, 20});
    Weights weights = equal_weights(6);
    const PartitionQuality quality = judge(distances, weights, {0, 0, 0, 1, 1, 2});
    EXPECT_NEAR(quality.asw, 0.603423, 1e-6);
    EXPECT_NEAR(quality.r2, 0.88, 1e-12);
    EXPECT_NEAR(quality.ch, 11, 1e-12);
    EXPECT_THAT(quality.medoids, testing::ElementsAre(1, 3, 5));
    weights.sampling = true;
    EXPECT_NEAR(judge(distances, weights, {0, 0, 0, 1, 1, 2}).asw, 0.8557951 - 1.0 / 6,
                1e-6);  // The lone point scores 0.
}

TEST(Quality, FrequencyWeightsEqualRepeatedRows) {
    Weights weights = equal_weights(4);
    weights.units = {2, 1, 3, 1};
    const PartitionQuality pooled = judge(test::distances_on_a_line({0, 2, 9, 13}), weights, {0, 0, 1, 1});
    const PartitionQuality repeated =
        judge(test::distances_on_a_line({0, 0, 2, 9, 9, 9, 13}), equal_weights(7), {0, 0, 0, 1, 1, 1, 1});
    EXPECT_NEAR(pooled.asw, repeated.asw, 1e-14);
    EXPECT_NEAR(pooled.ch, repeated.ch, 1e-12);
}

TEST(Quality, SumsOverManyTilesEqualPlainLoops) {
    RandomStream random(1);
    const test::StoredDistances distances(1030, [&](Item, Item) { return random.below(distance_limit); });
    Weights weights = equal_weights(distances.size());
    Labels labels;
    for (std::uint32_t& units : weights.units) {
        units += random.below(1000);
        labels.push_back(random.below(3));
    }
    std::vector<std::uint64_t> expected(3 * distances.size());
    for (std::size_t i = 0; i < distances.size(); ++i) {
        for (std::size_t j = 0; j < distances.size(); ++j)
            expected[labels[j] * distances.size() + i] += std::uint64_t{weights.units[j]} * distances.at(i, j);
    }
    test::on_every_simd_target([&] {
        Executor executor({.threads = 2});
        Tiles tiles(distances, executor);
        tiles.keep(1U << 20U);
        for (int sweep = 0; sweep < 2; ++sweep) EXPECT_TRUE(sum_by_group(tiles, weights, labels).sums == expected);
    });
}

TEST(Weights, ShortDecimalsStayExactAndOthersStayClose) {
    const std::vector<Item> items = {0, 1, 0};
    const Weights decimal = pool_weights(items, std::vector{0.33, 1.5, 0.57}, 2);
    EXPECT_THAT(decimal.units, testing::ElementsAre(3, 5));
    EXPECT_DOUBLE_EQ(decimal.unit, 0.3);
    const Weights real = pool_weights(items, std::vector{M_PI, 1e-20, M_E}, 2);
    EXPECT_NEAR(real.units[0] * real.unit, M_PI + M_E, 1e-8);
    EXPECT_EQ(real.units[1], 1U);
}

TEST(Points, DistancesEqualThePlainFormulaOnEveryTarget) {
    RandomStream random(2);
    std::vector<double> points(std::size_t{3} * 70);
    for (double& coordinate : points) coordinate = random.normal();
    const PointDistances distances(points, 3);
    const std::vector<Item> all = item_range(0, 70);
    test::on_every_simd_target([&] {
        Tile tile;
        distances.fill(all, all, tile);
        for (std::size_t pair = 0; pair < all.size() * all.size(); ++pair) {
            const double* a = &points[pair / 70 * 3];
            const double* b = &points[pair % 70 * 3];
            const Distance found = tile[pair / 70][pair % 70];
            ASSERT_NEAR(found * distances.unit(), std::hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2]), 1e-7);
        }
    });
}

TEST(Pairs, StreamInTheOrderOfPdistWithFewOrManyRepeats) {
    RandomStream random(3);
    for (const std::size_t distinct : {20, 1500}) {
        const test::StoredDistances distances(distinct, [&](Item, Item) { return random.below(60'000); });
        std::vector<Item> rows(601);
        for (Item& item : rows) item = random.below(distinct);
        std::vector<std::uint16_t> expected;
        for (std::size_t i = 0; i < rows.size(); ++i) {
            for (std::size_t j = i + 1; j < rows.size(); ++j) expected.push_back(distances.at(rows[i], rows[j]));
        }
        Executor executor({.threads = 2});
        Bytes streamed;
        stream_pairs(distances, rows, executor,
                     [&](auto bytes) { streamed.insert(streamed.end(), bytes.begin(), bytes.end()); });
        EXPECT_TRUE(std::ranges::equal(streamed, std::as_bytes(std::span(expected))));
    }
}

}  // namespace
}  // namespace pathmine
