#include "pathmine/cluster/discrepancy.hpp"

#include <gmock/gmock.h>

#include <cmath>

#include "cluster/products.hpp"
#include "pathmine/cluster/regression_tree.hpp"
#include "pathmine/core/random.hpp"
#include "support/distances.hpp"

namespace pathmine {
namespace {

using test::StoredDistances;
using Covariates = std::vector<Covariate>;

Covariate factor(std::size_t levels, std::vector<double> values) {
    return {"factor", std::vector<std::string>(levels), std::move(values)};
}

Cases one_case_each(const Dissimilarity& distances) {
    return make_cases(item_range(0, distances.size()), {}, false);
}

DiscrepancyResult analyse(const Dissimilarity& distances, const Cases& cases, const Covariates& covariates,
                          const DiscrepancyOptions& options = {}) {
    Executor executor({.threads = 1, .memory_bytes = 1U << 30U, .alone = true});
    Tiles tiles(distances, executor);
    return analyse_discrepancy(tiles, cases, covariates, options);
}

std::vector<TreeNode> grow(const Dissimilarity& distances, const Covariates& covariates,
                           const RegressionTreeOptions& options) {
    Executor executor({.threads = 1, .memory_bytes = 1U << 30U, .alone = true});
    return grow_regression_tree(distances, one_case_each(distances), covariates, options, executor);
}

TEST(Products, EqualPlainLoopsForAnyWidthOfNumbers) {
    constexpr std::size_t items = 531;
    for (const auto& [limit, largest] : {std::pair{2U, 1U << 22U}, {256U, 32768U}, {distance_limit + 1, 1U << 22U}}) {
        RandomStream random(limit);
        // The first block has the largest values throughout, which is where a sum would overflow.
        const auto draw = [&](std::size_t item, std::uint32_t end) { return item < 256 ? end - 1 : random.below(end); };
        const StoredDistances distances(items, [&, end = limit](Item i, Item) { return draw(i, end); });
        std::vector<std::uint32_t> columns(5 * items);
        for (std::size_t i = 0; i < columns.size(); ++i) columns[i] = draw(i % items, largest);
        std::vector<std::uint64_t> expected(columns.size());
        for (std::size_t i = 0; i < expected.size() * items; ++i) {
            const std::size_t cell = i / items;
            expected[cell] +=
                std::uint64_t{distances.at(cell % items, i % items)} * columns[cell / items * items + i % items];
        }
        test::on_every_simd_target([&] {
            Executor executor({.threads = 2});
            Tiles tiles(distances, executor);
            EXPECT_EQ(multiply(tiles, columns, Pairs::ordered, ""), expected);
            EXPECT_TRUE(2 * dot(columns, multiply(tiles, columns, Pairs::unordered, "")) == dot(columns, expected));
        });
    }
}

TEST(Discrepancy, MatchesFourPatientsWorkedByHand) {
    const auto distances = test::distances_on_a_line({0, 1, 4, 5});
    const auto result = analyse(distances, one_case_each(distances), {factor(2, {0, 0, 1, 1})}, {.permutations = 9999});
    EXPECT_DOUBLE_EQ(result.alone[0].f.value, 7);     // Between 3.5 on 1 degree of freedom; within 1 on 2.
    EXPECT_NEAR(result.alone[0].f.p, 2.0 / 6, 0.02);  // Two of six labellings reach it.
    EXPECT_THAT(result.alone[0].discrepancies, testing::ElementsAre(0.25, 0.25));
}

TEST(Discrepancy, FrequencyWeightsEqualRepeatedRows) {
    const auto distances = test::distances_on_a_line({0, 2, 9});
    const Covariates pooled = {factor(2, {0, 1, 0, 1})};
    const Covariates repeated = {factor(2, {1, 0, 1, 0, 1, 0, 1})};
    const auto one = analyse(
        distances, make_cases(std::vector<Item>{0, 1, 1, 2}, std::vector{2.0, 1.0, 1.0, 3.0}, false, pooled), pooled);
    const auto other =
        analyse(distances, make_cases(std::vector<Item>{2, 0, 2, 1, 1, 0, 2}, {}, false, repeated), repeated);
    EXPECT_EQ(one.alone[0].f.value, other.alone[0].f.value);
    EXPECT_EQ(one.alone[0].f.p, other.alone[0].f.p);
}

TEST(Discrepancy, OnSquaredDifferencesItIsTheOrdinaryLinearModel) {
    // y = 1 3 2 6 5 9 on x = 1..6: Sxy = 25, Sxx = 17.5 and Syy = 130 / 3. Within the groups of odd and even x,
    // Sxy = 20, Sxx = 16 and Syy = 80 / 3.
    const std::vector<int> y = {1, 3, 2, 6, 5, 9};
    const StoredDistances squares(6, [&](Item i, Item j) { return (y[i] - y[j]) * (y[i] - y[j]); });
    const Covariate x{"x", {}, {0.1, 0.2, 0.3, 0.4, 0.5, 0.6}};
    const Covariate parity = factor(2, {0, 1, 0, 1, 0, 1});
    const auto result = analyse(squares, one_case_each(squares), {x, parity});
    EXPECT_NEAR(result.alone[0].r2, 25 * 25 / 17.5 / (130.0 / 3), 1e-7);
    EXPECT_NEAR(result.adjusted[0].f.value, 25 / ((80.0 / 3 - 25) / 3), 1e-4);
    EXPECT_NEAR(result.adjusted[2].r2, 1 - (80.0 / 3 - 25) / (130.0 / 3), 1e-7);

    const auto aliased = analyse(squares, one_case_each(squares), {x, parity, parity});
    EXPECT_EQ(aliased.adjusted[1].df, 0U);
    EXPECT_TRUE(std::isnan(aliased.adjusted[1].f.p));
    EXPECT_NEAR(aliased.adjusted[0].f.value, result.adjusted[0].f.value, 1e-9);
}

TEST(Discrepancy, OnNoiseTheTestsAndTheRootSplitRejectAtTheirLevel) {
    constexpr std::size_t cohorts = 400;
    std::vector<int> rejected(4);
    for (std::uint64_t seed = 0; seed < cohorts; ++seed) {
        RandomStream random(seed, 1000);
        std::vector<Distance> points(40);
        for (Distance& point : points) point = random.below(100);
        Covariates covariates;
        for (const std::size_t levels : {2, 3, 4, 5, 0}) {
            covariates.push_back(factor(levels, {}));
            for (std::size_t i = 0; i < 40; ++i) covariates.back().values.push_back(levels > 0 ? i % levels : i);
            random.shuffle(covariates.back().values);
        }
        const auto distances = test::distances_on_a_line(points);
        const auto result = analyse(distances, one_case_each(distances), {covariates[1], covariates[4]}, {39, seed});
        rejected[0] += result.alone[0].f.p <= 0.05 ? 1 : 0;
        rejected[1] += result.alone[0].levene.p <= 0.05 ? 1 : 0;
        rejected[2] += result.adjusted[1].f.p <= 0.05 ? 1 : 0;
        rejected[3] += grow(distances, covariates, {39, seed, 0.05, 0.05, 2}).size() > 1 ? 1 : 0;
    }
    RecordProperty("rejected", testing::PrintToString(rejected));
    EXPECT_THAT(rejected,
                testing::Each(testing::AllOf(testing::Ge(8), testing::Le(34))));  // 20, and 3 standard errors.
}

TEST(RegressionTree, FindsAPlantedThresholdAndSubsets) {
    for (const std::size_t levels : {5, 16}) {  // Every subset, and the greedy search.
        std::vector<Distance> points;
        Covariates covariates = {{"age", {}, {}}, factor(levels, {})};
        for (std::size_t i = 0; i < 320; ++i) {
            covariates[0].values.push_back(i % 16 == 0 ? NAN : static_cast<double>(i));
            covariates[1].values.push_back(static_cast<double>(i % levels));
            points.push_back(i % 16 != 0 && i < 160 ? 0 : 1000 + (i % levels % 2) * 100);
        }
        const auto nodes = grow(test::distances_on_a_line(points), covariates, {.permutations = 199});
        ASSERT_EQ(nodes.size(), 5U);
        const Split& root = nodes[0].split.value();
        EXPECT_THAT(std::tie(root.covariate, root.threshold, root.missing_left), testing::FieldsAre(0, 159, false));
        EXPECT_EQ(nodes[1].rows.size(), 150U);
        EXPECT_NEAR(nodes[2].split.value().r2, 1, 1e-12);
    }
}

}  // namespace
}  // namespace pathmine
