#include "pathmine/trends/change.hpp"

#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "pathmine/simulate/trends.hpp"
#include "support.hpp"
#include "trends/spline_model.hpp"

namespace pathmine::test {
namespace {

using Row = std::vector<double>;

std::vector<AreaTest> tests_of(const Series& series, const ChangeOptions& options) {
    Executor executor({.threads = 1});
    return test_change(series, options, executor).areas;
}

/// R² on truncated powers, a basis of the cubic splines with these knots, by Gram-Schmidt in long double.
double plain_share(const Row& times, const Row& values, const Row& knots = {}) {
    std::vector<std::vector<long double>> columns(knots.size() + 5);
    for (std::size_t t = 0; t < times.size(); ++t) {
        for (int power = 0; power < 4; ++power) columns[power].push_back(std::pow(times[t], power));
        for (std::size_t k = 0; k < knots.size(); ++k)
            columns[4 + k].push_back(std::pow(std::max(0.0, times[t] - knots[k]), 3));
        columns.back().push_back(values[t]);
    }
    const auto dot = [](const auto& a, const auto& b) {
        return std::inner_product(a.begin(), a.end(), b.begin(), 0.0L);
    };
    long double total = 0;
    for (std::size_t j = 0; j + 1 < columns.size(); ++j) {
        for (std::size_t later = j + 1; later < columns.size(); ++later) {
            const long double slope = dot(columns[later], columns[j]) / dot(columns[j], columns[j]);
            for (std::size_t t = 0; t < times.size(); ++t) columns[later][t] -= slope * columns[j][t];
        }
        if (j == 0) total = dot(columns.back(), columns.back());
    }
    return static_cast<double>(1 - dot(columns.back(), columns.back()) / total);
}

/// The share of all orderings of `values` whose R² reaches `observed`.
double enumerate(const Row& times, const Row& values, double observed, const Row& knots = {}) {
    std::vector<std::size_t> order(values.size());
    std::iota(order.begin(), order.end(), 0);
    double reached = 0;
    double all = 0;
    Row shuffled(values.size());
    do {
        for (std::size_t t = 0; t < order.size(); ++t) shuffled[t] = values[order[t]];
        reached += plain_share(times, shuffled, knots) >= observed - 1e-9 ? 1 : 0;
        ++all;
    } while (std::ranges::next_permutation(order).found);
    return reached / all;
}

TEST(Change, FHasThreeNumeratorDegreesOfFreedom) {
    const auto tests = tests_of(series_of({{1, 3, 2, 5, 4, 7, 9, 8}}), {.noise = Noise::independent});
    EXPECT_NEAR(tests[0].f, 10.38459882, 1e-8);
}

TEST(Change, FitsAGappySeriesOnItsOwnUnevenTimes) {
    Series series = series_of({{4, gap, 1, 7, 3, 9, gap, 2, 8, 8, 12}});
    series.times = {0, 1, 2, 4, 5, 9, 10, 11, 15, 16, 20};
    // Five columns have knots at the thirds of the nine observed times.
    const double share =
        plain_share({0, 2, 4, 5, 9, 11, 15, 16, 20}, {4, 1, 7, 3, 9, 2, 8, 8, 12}, {14.0 / 3, 37.0 / 3});
    const auto tests = tests_of(series, {.noise = Noise::independent, .basis = 5});
    EXPECT_NEAR(tests[0].f, share / (1 - share) * 3 / 5, 1e-9);
}

TEST(Change, OneColumnIsAStraightLine) {
    // The correlation with time is 0.8, so F is 3 * 0.64 / 0.36.
    EXPECT_NEAR(tests_of(series_of({{2, 1, 4, 3, 5}}), {.noise = Noise::independent, .basis = 1})[0].f, 16.0 / 3,
                1e-12);
}

TEST(Change, ShortSeriesAreEnumeratedWithTheirTiesOnEveryInstructionSet) {
    const Row times = {1, 2, 3, 4, 5, 6, 7};
    const std::vector<Row> rows = {{1, 3, 2, 5, 4, 7, 9}, {0, 0, 1, 0, 2, 2, 0}, {5, 1, 4, 1, 5, 9, 2}};
    for (const Row& knots : {Row{}, Row{4}}) {
        Row own;
        Row pooled(rows.size());
        for (std::size_t i = 0; i < rows.size(); ++i) {
            const double observed = plain_share(times, rows[i], knots);
            own.push_back(enumerate(times, rows[i], observed, knots));
            for (const Row& other : rows) pooled[i] += enumerate(times, other, observed, knots) / 3;
        }
        for (const auto target : hwy::SupportedAndGeneratedTargets()) {
            hwy::SetSupportedTargetsForTest(target);
            const std::size_t basis = 3 + knots.size();
            const auto by_area = tests_of(series_of(rows), {Noise::independent, NullScope::area, basis});
            const auto together = tests_of(series_of(rows), {Noise::independent, NullScope::pooled, basis});
            for (std::size_t i = 0; i < rows.size(); ++i) {
                EXPECT_NEAR(by_area[i].p, own[i], 1e-12) << hwy::TargetName(target);
                EXPECT_NEAR(together[i].p, pooled[i], 1e-12) << hwy::TargetName(target);
            }
        }
        hwy::SetSupportedTargetsForTest(0);
    }
}

TEST(Change, SampledPermutationsAgreeWithEnumeration) {
    const Row times = {1, 2, 3, 4, 5, 6, 7, 8};
    for (const Row& row : {Row{1, 3, 2, 5, 4, 7, 9, 8}, Row{2, 7, 1, 8, 2, 8, 1, 9}}) {
        const double exact = enumerate(times, row, plain_share(times, row));
        const double p = tests_of(series_of({row}), {.noise = Noise::independent, .permutations = 30'001})[0].p;
        EXPECT_NEAR(p, exact, 4 * std::sqrt(exact * (1 - exact) / 30'000));
    }
}

TEST(Change, DegenerateSeriesLeaveTheOthersAlone) {
    const Row usual = {1, 3, 2, 5, 4, 7, 9, 8, 6, 11};
    const Row line = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10};
    const Row brief = {1, 2, gap, gap, gap, gap, gap, gap, 9, 3};
    for (const Noise noise : {Noise::independent, Noise::ar1}) {
        const auto all = tests_of(series_of({Row(10, 0.1), usual, brief, line, Row(10, gap)}), {.noise = noise});
        const auto testable = tests_of(series_of({usual, line}), {.noise = noise});
        EXPECT_EQ(all[0].testable, Testable::constant);
        EXPECT_EQ(all[2].testable, Testable::too_short);
        EXPECT_EQ(all[4].testable, Testable::too_short);
        EXPECT_TRUE(std::isnan(all[0].p));
        EXPECT_EQ(all[1].q, testable[0].q);
        EXPECT_TRUE(std::isinf(all[3].f));
        EXPECT_GT(all[3].p, 0);
        EXPECT_LT(all[3].p, 1e-3);
    }
}

TEST(Change, UnitsDoNotMatter) {
    Series series = simulate_trends({.areas = 20, .periods = 20}).series;
    const double f = tests_of(series, {.permutations = 0})[3].f;
    for (double& value : series.values) value = 1e-200 * (value + 1000);
    EXPECT_NEAR(tests_of(series, {.permutations = 0})[3].f, f, 1e-5 * f);
}

TEST(Change, RowOrderAndScheduleDoNotMatter) {
    Series series = simulate_trends({.areas = 150, .periods = 20, .autocorrelation_to = 0.6}).series;
    punch_gaps(series, 0.03);
    for (const NullScope null : {NullScope::pooled, NullScope::area}) {
        const ChangeOptions options{.null = null, .permutations = 999};
        const auto expected = tests_of(series, options);
        Executor awkward({.threads = 3, .backwards = true});
        const auto tests = test_change(reversed(series), options, awkward).areas;
        for (std::size_t area = 0; area < series.size(); ++area) {
            EXPECT_EQ(tests[series.size() - 1 - area].f, expected[area].f);
            EXPECT_EQ(tests[series.size() - 1 - area].p, expected[area].p);
        }
    }
}

TEST(SplineModel, WhiteningInvertsTheCorrelationAcrossGaps) {
    const Series series = series_of({{1, 2, gap, gap, 4, 3, gap, 5, 9}});
    const Row times = {1, 2, 5, 6, 8, 9};
    for (const double coefficient : {0.7, -0.6}) {
        // Whitening a column of the correlation matrix R gives R - 1 1' / (1' R^-1 1) as the Gram matrix.
        const trends::SplineModel model(trends::Design(series, 0, 1, 1), coefficient);
        std::vector<Row> whitened(times.size());
        for (std::size_t i = 0; i < times.size(); ++i) {
            Row column;
            for (const double time : times) column.push_back(std::pow(coefficient, std::abs(time - times[i])));
            model.whiten(column, whitened[i]);
        }
        const double offset = 1 - trends::dot(whitened[0], whitened[0]);
        for (std::size_t i = 0; i < times.size(); ++i)
            EXPECT_NEAR(trends::dot(whitened[1], whitened[i]) + offset, std::pow(coefficient, std::abs(times[i] - 2)),
                        1e-12);
    }
}

}  // namespace
}  // namespace pathmine::test
