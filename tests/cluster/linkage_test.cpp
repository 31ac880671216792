#include "pathmine/cluster/linkage.hpp"

#include <gmock/gmock.h>

#include <atomic>
#include <bit>
#include <cmath>

#include "cluster/plain_linkage.hpp"
#include "pathmine/cluster/points.hpp"
#include "pathmine/core/random.hpp"
#include "support/files.hpp"

namespace pathmine {
namespace {

using test::StoredDistances;

enum class Shape : std::uint8_t { heavy_ties, huge_weight, all_equal, chain, no_metric, wide_numbers, count };

struct Case {
    StoredDistances distances;
    Weights weights;
};

Case make_case(Shape shape, std::size_t n, std::uint64_t seed) {
    RandomStream random(seed, static_cast<std::uint64_t>(shape));
    std::vector<std::uint64_t> codes(n);
    for (std::uint64_t& code : codes) code = random.below(1U << 10U);
    const auto distance = [&](Item i, Item j) -> Distance {
        if (shape == Shape::all_equal) return 3;
        if (shape == Shape::chain) return (j * j - i * i) + 1000 * (j - i);
        if (shape == Shape::no_metric) return random.below(6);
        const Distance differing = std::popcount(codes[i] ^ codes[j]);
        return shape == Shape::wide_numbers ? differing * 100'000'007 + static_cast<Distance>(random.below(2))
                                            : differing;
    };
    Case made{{n, distance}, equal_weights(n)};
    for (std::uint32_t& units : made.weights.units) {
        if (shape == Shape::heavy_ties || shape == Shape::no_metric) units += random.below(3) / 2;
        if (shape == Shape::wide_numbers) units = UINT32_MAX / n - random.below(2);
    }
    if (shape == Shape::huge_weight) made.weights.units[n / 2] = 4'000'000'000;
    return made;
}

LinkageResult build(const Case& data, const LinkageOptions& options, const ExecutorOptions& schedule = {.threads = 1}) {
    Executor executor(schedule);
    Tiles tiles(data.distances, executor);
    return build_tree(tiles, data.weights, options);
}

void expect_same_merges(const Tree& actual, const Tree& expected) {
    ASSERT_EQ(actual.size(), expected.size());
    for (std::size_t m = 0; m < actual.size(); ++m) {
        const auto shape = [](const Merge& merge) {
            return std::tuple(merge.left, merge.right, merge.size, merge.weight);
        };
        ASSERT_EQ(shape(actual[m]), shape(expected[m])) << "merge " << m;
        ASSERT_NEAR(actual[m].height, expected[m].height, 1e-13 * expected[m].height) << "merge " << m;
    }
}

TEST(Linkage, WeightedWardMatchesThreePointsWorkedByHand) {
    Case data{test::distances_on_a_line({0, 1, 3}), equal_weights(3)};
    data.weights.units[2] = 10;
    EXPECT_THAT(build(data, {.method = Linkage::ward_d}).tree,
                testing::ElementsAre(Merge{0, 1, 1, 2, 2}, Merge{2, 3, 7.5, 3, 12}));
}

// R 4.5: hclust(dist(points[rep(1:8, weights), ]), method)$height, without the zeros.
TEST(Linkage, WardEqualsHclustOnTheExpandedData) {
    const PointDistances points(
        {0.13, 2.45, 1.71, 0.38, 2.94, 3.19, 4.48, 1.07, 0.62, 4.73, 3.37, 5.52, 5.81, 3.64, 2.26, 1.83}, 2);
    Weights weights = equal_weights(8);
    weights.units = {1, 3, 1, 2, 5, 1, 1, 4};
    Executor executor;
    Tiles tiles(points, executor);
    const auto expect_heights = [&](Linkage method, const std::vector<double>& heights) {
        const Tree tree = build_tree(tiles, weights, {.method = method}).tree;
        for (std::size_t m = 0; m < heights.size(); ++m) EXPECT_NEAR(tree.at(m).height, heights[m], 1e-7);
    };
    expect_heights(Linkage::ward, {1.92333044, 2.95969030, 3.08025973, 3.61301505, 4.72546209, 6.71531299, 9.56918269});
    expect_heights(Linkage::ward_d,
                   {2.36934590, 3.20043421, 3.54944052, 5.27444823, 5.85241317, 10.61638670, 19.59355487});
}

TEST(Linkage, CutsAreNumberedByFallingWeight) {
    const Case data{test::distances_on_a_line({0, 20, 21, 22, 50, 51}), equal_weights(6)};
    const Tree tree = build(data, {}).tree;
    EXPECT_THAT(cut_tree(tree, 3, data.weights), testing::ElementsAre(2, 0, 0, 0, 1, 1));
    EXPECT_THAT(cut_tree(tree, 1, data.weights), testing::Each(0));
    EXPECT_THAT(cut_tree(tree, 6, data.weights), testing::ElementsAre(0, 1, 2, 3, 4, 5));
}

TEST(Linkage, RefusesABudgetThatIsTooSmall) {
    const Case data = make_case(Shape::heavy_ties, 50, 1);
    EXPECT_THAT(test::input_error([&] { (void)build(data, {}, {.threads = 1, .memory_bytes = 1000}); }),
                testing::HasSubstr("--memory"));
}

class EveryLinkage : public testing::TestWithParam<Linkage> {};

TEST_P(EveryLinkage, EqualsThePlainAlgorithmMergeForMergeUnderAnyPlan) {
    for (std::uint64_t seed = 0; seed < 4 * static_cast<std::uint64_t>(Shape::count); ++seed) {
        SCOPED_TRACE(seed);
        const Case data =
            make_case(static_cast<Shape>(seed % static_cast<std::uint64_t>(Shape::count)), 2 + 2 * seed, seed);
        const Tree expected = test::plain_linkage(data.distances, data.weights, GetParam());
        expect_same_merges(build(data, {.method = GetParam()}).tree, expected);
        for (const std::size_t neighbours : {2, 5, 16, 100}) {
            expect_same_merges(build(data, {.method = GetParam(), .neighbours = neighbours, .dense_limit = 1}).tree,
                               expected);
        }
    }
}

TEST_P(EveryLinkage, PassesOverManyTilesGiveTheDenseTree) {
    for (const Shape shape : {Shape::heavy_ties, Shape::huge_weight, Shape::all_equal, Shape::chain, Shape::no_metric,
                              Shape::wide_numbers}) {
        SCOPED_TRACE(static_cast<int>(shape));
        const Case data = make_case(shape, 790, 7);
        const LinkageResult dense = build(data, {.method = GetParam(), .dense_limit = 790, .sweeps = true});
        const LinkageResult passes = build(
            data, {.method = GetParam(), .neighbours = 48, .dense_limit = 40, .kept_bytes = 300'000, .sweeps = true},
            {.threads = 2, .backwards = true});
        for (const std::size_t dense_limit : {300, 790})
            EXPECT_TRUE(build(data, {.method = GetParam(), .dense_limit = dense_limit, .sweeps = false}).tree ==
                        dense.tree);
        EXPECT_EQ(dense.passes, 0U);
        EXPECT_GT(passes.passes, 0U);
        EXPECT_TRUE(passes.tree == dense.tree);
    }
}

/// Points of a grid under the L1 norm. They are their own sketches, so many links lie exactly on a bound.
class Grid final : public Dissimilarity {
public:
    explicit Grid(std::size_t points) : sketches_{2, std::vector<float>(2 * points)} {
        RandomStream random(points);
        for (float& value : sketches_.values) value = static_cast<float>(random.below(70));
    }

    [[nodiscard]] std::size_t size() const override { return sketches_.values.size() / 2; }
    [[nodiscard]] Distance bound() const override { return 140; }
    [[nodiscard]] double unit() const override { return 1; }
    [[nodiscard]] const Sketches* sketches() const override { return sketched ? &sketches_ : nullptr; }

    bool sketched = true;
    mutable std::atomic<std::uint64_t> computed = 0;

private:
    void compute(std::span<const Item> rows, std::span<const Item> columns, Tile& tile) const override {
        computed += rows.size() * columns.size();
        for (std::size_t r = 0; r < rows.size(); ++r) {
            const float* a = &sketches_.values[2 * std::size_t{rows[r]}];
            for (std::size_t c = 0; c < columns.size(); ++c) {
                const float* b = &sketches_.values[2 * std::size_t{columns[c]}];
                tile[r][c] = static_cast<Distance>(std::abs(a[0] - b[0]) + std::abs(a[1] - b[1]));
            }
        }
    }

    Sketches sketches_;
};

TEST_P(EveryLinkage, SketchesSaveWorkAndChangeNothing) {
    Grid grid(3000);
    Weights weights = equal_weights(grid.size());
    for (std::size_t i = 0; i < grid.size(); i += 7) weights.units[i] += i % 40;
    Executor executor({.threads = 2});
    const auto tree = [&](std::size_t dense_limit) {
        Tiles tiles(grid, executor);
        grid.computed = 0;
        return build_tree(tiles, weights,
                          {.method = GetParam(), .neighbours = 12, .dense_limit = dense_limit, .sweeps = false})
            .tree;
    };
    const Tree expected = tree(grid.size());
    EXPECT_TRUE(tree(100) == expected);
    const std::uint64_t with_sketches = grid.computed;
    grid.sketched = false;
    EXPECT_TRUE(tree(100) == expected);
    if (GetParam() != Linkage::single) {
        EXPECT_LT(with_sketches, grid.computed * 3 / 4);
    }
}

TEST_P(EveryLinkage, EverySimdTargetGivesOneTree) {
    const Case data = make_case(Shape::heavy_ties, 301, 3);
    const Tree expected = build(data, {.method = GetParam()}).tree;
    test::on_every_simd_target([&] {
        EXPECT_TRUE(
            build(data, {.method = GetParam(), .neighbours = 12, .dense_limit = 30, .kept_bytes = 1U << 20U}).tree ==
            expected);
    });
}

INSTANTIATE_TEST_SUITE_P(Linkage, EveryLinkage,
                         testing::Values(Linkage::ward, Linkage::ward_d, Linkage::average, Linkage::complete,
                                         Linkage::single),
                         [](const auto& test) { return std::to_string(test.index); });

}  // namespace
}  // namespace pathmine
