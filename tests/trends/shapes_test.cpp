#include "pathmine/trends/shapes.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "pathmine/simulate/trends.hpp"
#include "support.hpp"
#include "trends/curves.hpp"

namespace pathmine::test {
namespace {

using testing::DoubleNear;
using testing::ElementsAre;
using testing::Pointwise;
using Row = std::vector<double>;

Shapes shapes_of(const Series& series, const ShapeOptions& options = {}) {
    Executor executor({.threads = 1});
    std::vector<std::size_t> areas(series.size());
    std::iota(areas.begin(), areas.end(), 0);
    return cluster_shapes(series, areas, options, executor);
}

double plain_correlation(std::span<const double> a, std::span<const double> b, Correlation correlation) {
    const auto scores = [&](std::span<const double> values) {
        Row result(values.begin(), values.end());
        for (std::size_t t = 0; correlation == Correlation::spearman && t < values.size(); ++t)
            result[t] = static_cast<double>(std::ranges::count_if(values, [&](double v) { return v < values[t]; }));
        const double mean = std::accumulate(result.begin(), result.end(), 0.0) / static_cast<double>(result.size());
        for (double& value : result) value -= mean;
        return result;
    };
    const auto dot = [](const Row& x, const Row& y) { return std::inner_product(x.begin(), x.end(), y.begin(), 0.0); };
    const Row x = scores(a);
    const Row y = scores(b);
    return dot(x, y) / std::sqrt(dot(x, x) * dot(y, y));
}

TEST(Shapes, RecoversTheThreeFixedShapes) {
    for (std::uint64_t seed = 1; seed <= 5; ++seed) {
        const Shapes shapes =
            shapes_of(simulate_trends({.design = TrendDesign::fixed, .areas = 150, .seed = seed}).series);
        ASSERT_EQ(shapes.centres.size(), 3);
        for (std::size_t area = 0; area < 150; ++area)
            EXPECT_EQ(shapes.cluster_of[area], shapes.cluster_of[area / 50 * 50]);
        EXPECT_EQ(shapes.status, ShapeStatus::converged);
    }
}

TEST(Shapes, CentresAreMeansOfCentredCurves) {
    const Shapes shapes = shapes_of(series_of({{5, 4, 3, 2, 1}, {1, 2, 3, 4, 5}, {10, 13, 16, 19, 22}}));
    EXPECT_THAT(shapes.cluster_of, ElementsAre(1, 0, 0));
    EXPECT_THAT(shapes.centres[0], Pointwise(DoubleNear(1e-12), Row{-4, -2, 0, 2, 4}));
}

TEST(Shapes, OneOrTwoAreasAreEnough) {
    EXPECT_THAT(shapes_of(series_of({{1, 2, 4, 3, 5}})).cluster_of, ElementsAre(0));
    EXPECT_THAT(shapes_of(series_of({{1, 2, 4, 3, 5}, {1, 2, 4, 3, 5}})).cluster_of, ElementsAre(0, 0));
    EXPECT_THAT(shapes_of(series_of({{1, 2, 3, 4, 5}, {5, 4, 3, 2, 1}})).cluster_of, ElementsAre(0, 1));
}

TEST(Shapes, OnlyPearsonTellsALineFromALateRise) {
    const Series series = series_of({{1, 2, 3, 4, 5, 6, 7, 8}, {1, 2, 3, 4, 5, 6, 7, 900}});
    EXPECT_EQ(shapes_of(series, {Correlation::spearman, Curves::raw}).centres.size(), 1);
    EXPECT_EQ(shapes_of(series, {Correlation::pearson, Curves::raw}).centres.size(), 2);
}

TEST(Shapes, GapsAreBridgedAndNeverExtrapolated) {
    Series series = series_of({{gap, 0, gap, 6, 1, 1, 2, gap}});
    series.times = {0, 1, 2, 4, 5, 6, 7, 8};
    const std::vector<std::size_t> only = {0};
    EXPECT_THAT(trends::make_curves(series, only, {.curves = Curves::raw})[0],
                Pointwise(DoubleNear(1e-12), Row{-2, -2, 0, 4, -1, -1, 0, 0}));
}

TEST(Shapes, MembersStayAboveTheThresholdAndCloseCentresAreCounted) {
    for (std::uint64_t seed = 1; seed <= 12; ++seed) {
        const Series series = simulate_trends({.areas = 200, .periods = 12, .changing = 0.8, .seed = seed}).series;
        const ShapeOptions options{seed % 2 == 0 ? Correlation::spearman : Correlation::pearson, Curves::raw, 0.7, 0,
                                   seed % 3 == 0 ? 1U : 100U};
        const Shapes shapes = shapes_of(series, options);
        for (std::size_t area = 0; area < series.size(); ++area) {
            const double rho =
                plain_correlation(series[area], shapes.centres[shapes.cluster_of[area]], options.correlation);
            EXPECT_GT(rho, 0.7);
            EXPECT_NEAR(shapes.correlation[area], rho, 1e-9);
        }
        std::size_t close = 0;
        for (std::size_t a = 0; a < shapes.centres.size(); ++a) {
            for (std::size_t b = 0; b < a; ++b)
                close += plain_correlation(shapes.centres[a], shapes.centres[b], options.correlation) > 0.7 ? 1 : 0;
        }
        EXPECT_EQ(shapes.close_pairs, close);
        EXPECT_EQ(shapes.status == ShapeStatus::converged, close == 0);
    }
}

TEST(Shapes, RowOrderDoesNotMatter) {
    Series series = simulate_trends({.areas = 300, .periods = 15, .changing = 0.7}).series;
    for (double& value : series.values) value = std::round(3 * value);  // Many ties.
    punch_gaps(series, 0.02);
    for (const Curves curves : {Curves::smoothed, Curves::raw}) {
        const Shapes expected = shapes_of(series, {.curves = curves});
        Shapes shapes = shapes_of(reversed(series), {.curves = curves});
        std::ranges::reverse(shapes.cluster_of);
        EXPECT_EQ(shapes.cluster_of, expected.cluster_of);
        EXPECT_EQ(shapes.centres, expected.centres);
    }
}

}  // namespace
}  // namespace pathmine::test
