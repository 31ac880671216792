#include "pathmine/sequences/measures.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>

#include "pathmine/core/bytes.hpp"
#include "sequences/checks.hpp"
#include "support/files.hpp"

namespace pathmine {
namespace {

double plain_matching(Sequence a, Sequence b, const Costs& costs, double indel) {
    std::vector<double> row(b.size() + 1);
    for (std::size_t j = 0; j < row.size(); ++j) row[j] = indel * static_cast<double>(j);
    for (const State state : a) {
        double diagonal = std::exchange(row[0], row[0] + indel);
        for (std::size_t j = 1; j < row.size(); ++j) {
            diagonal = std::exchange(row[j],
                                     std::min({diagonal + costs[state][b[j - 1]], row[j] + indel, row[j - 1] + indel}));
        }
    }
    return row.back();
}

double plain_positions(Sequence a, Sequence b, const std::vector<Costs>& costs) {
    double sum = 0;
    for (std::size_t t = 0; t < a.size(); ++t) sum += costs[t % costs.size()][a[t]][b[t]];
    return sum;
}

class EveryLength : public testing::TestWithParam<std::size_t> {};

TEST_P(EveryLength, EditDistancesEqualThePlainRecurrence) {
    for (const std::size_t states : {2, 5, 256}) {
        SCOPED_TRACE(states);
        const Sequences cohort = random_cohort(GetParam(), states, states == 2);
        const auto check = [&](const MeasureOptions& options, const Costs& costs, double indel, double tolerance) {
            expect_plain_distances(
                cohort, options, [&](Sequence a, Sequence b) { return plain_matching(a, b, costs, indel); }, tolerance);
        };
        check({}, constant_costs(states, 2), 1, 0);
        for (const auto& [cost, indel] : {std::pair(1.0, 1.0), {1.7, 1.05}, {5.0, 1.0}}) {
            check({Metric::om, constant_costs(states, cost), indel}, constant_costs(states, cost), indel, 1e-13);
        }
        const Costs rates = transition_rate_costs(cohort);
        check({.metric = Metric::om, .indel = 1}, rates, 1, 1e-6);
    }
}

TEST_P(EveryLength, HammingDistancesEqualThePlainSum) {
    for (const std::size_t states : {2, 5, 256}) {
        SCOPED_TRACE(states);
        const Sequences cohort = random_cohort(GetParam(), states, true);
        const auto check = [&](const MeasureOptions& options, const std::vector<Costs>& costs, double tolerance) {
            expect_plain_distances(
                cohort, options, [&](Sequence a, Sequence b) { return plain_positions(a, b, costs); }, tolerance);
        };
        check({Metric::hamming}, {constant_costs(states, 1)}, 0);
        check({Metric::hamming, transition_rate_costs(cohort)}, {transition_rate_costs(cohort)}, 1e-6);
        if (states < 256) check({Metric::dhd}, dynamic_hamming_costs(cohort), 1e-6);
    }
}

INSTANTIATE_TEST_SUITE_P(Measures, EveryLength, testing::Values(1, 32, 33, 63, 64, 65, 126, 127, 300),
                         testing::PrintToStringParamName());

TEST(Measures, AProhibitiveIndelKeepsThePrecision) {
    const Sequences cohort = random_cohort(20, 3, true);
    const Costs rates = transition_rate_costs(cohort);
    expect_plain_distances(
        cohort, {.metric = Metric::om, .indel = 1e6},
        [&](Sequence a, Sequence b) { return plain_positions(a, b, {rates}); }, 1e-6);
}

TEST(Measures, NormalisationsFollowTheirFormulas) {
    for (const bool equal_lengths : {true, false}) {
        const Sequences cohort = random_cohort(20, 3, equal_lengths);
        for (const double cost : {1.5, 2.0}) {
            for (const auto norm :
                 {Normalization::maxlength, Normalization::gmean, Normalization::maxdist, Normalization::yujianbo}) {
                const auto plain = [&](Sequence a, Sequence b) {
                    const double d = plain_matching(a, b, constant_costs(3, cost), 1);
                    const auto m = static_cast<double>(a.size());
                    const auto n = static_cast<double>(b.size());
                    const double most = std::abs(m - n) + std::min(m, n) * cost;
                    if (d == 0 || norm == Normalization::maxlength) return d / std::max(m, n);
                    if (norm == Normalization::gmean) return 1 - (most - d) / (2 * std::sqrt(m * n));
                    return norm == Normalization::maxdist ? d / most : 2 * d / (d + m + n);
                };
                expect_plain_distances(cohort, {Metric::om, constant_costs(3, cost), 1, norm}, plain, 1e-8);
            }
        }
    }
}

TEST(Measures, MatchTraMineROnFourShortSequences) {
    EXPECT_THAT(pairs_of_example({}), testing::ElementsAre(8, 4, 8, 8, 8, 8));
    EXPECT_THAT(pairs_of_example({Metric::dhd}), near({13.5, 8.166667, 15, 13.166667, 14.5, 18}));
    EXPECT_THAT(pairs_of_example({Metric::om}), near({6.338095, 2.904762, 6.238095, 6.447619, 6.447619, 5.809524}));
    EXPECT_THAT(pairs_of_example({.metric = Metric::dhd, .normalization = Normalization::yujianbo}),
                near({0.7297297, 0.5157895, 0.7792208, 0.7181818, 0.7631579, 0.8674699}));
    EXPECT_THAT(pairs_of_example({.metric = Metric::dhd, .normalization = Normalization::gmean}),
                near({0.787234, 0.6737589, 0.8191489, 0.7801418, 0.8085106, 0.8829787}));

    Sequences gappy = test::cohort_of({"AAzB", "BzAA", "ABBB"});
    gappy.states.back() = missing_state;
    EXPECT_THAT(pairs_of_example({Metric::om}, gappy), near({3.5, 3.5, 5.25}));
    EXPECT_THAT(pairs_of_example({Metric::dhd}, gappy), near({15, 7.5, 15}));
}

TEST(Measures, AFittedMeasureIgnoresTheNewCohort) {
    const Sequences first = test::cohort_of({"AABBBC", "AAAAAA", "ABCABC", "CCBBAA"});
    const Sequences second = test::cohort_of({"AABBBC", "AAAAAA", "CCCCCC", "CACACA", "BCBCBB"});
    for (std::size_t metric = 0; metric < metric_names().size(); ++metric) {
        for (const auto normalization : {Normalization::none, Normalization::automatic}) {
            const MeasureOptions options{.metric = static_cast<Metric>(metric), .normalization = normalization};
            const auto stored = from_bytes<FittedMeasure>(to_bytes(fit_measure(first, options)));
            const auto measure = apply_measure(second, stored);
            Tile tile;
            measure->fill(second.leaf, second.leaf, tile);
            EXPECT_NEAR(tile[0][1] * measure->unit(), pairs_of_example(options)[0], 1e-6) << stored.metric;
        }
    }
}

TEST(Measures, AFittedMeasureRefusesWhatItDoesNotFit) {
    FittedMeasure fitted = fit_measure(test::cohort_of({"AB", "BB"}), {Metric::dhd});
    const auto error = [&](const Sequences& cohort) {
        return test::input_error([&] { (void)apply_measure(cohort, fitted); });
    };
    EXPECT_THAT(error(test::cohort_of({"AC"})), testing::HasSubstr("other states"));
    EXPECT_THAT(error(test::cohort_of({"ABA"})), testing::HasSubstr("fitted to 2 periods"));
    fitted.numbers.front().values.pop_back();
    EXPECT_THAT(error(test::cohort_of({"AB"})), testing::HasSubstr("damaged"));
}

TEST(Measures, RefuseWhatDoesNotApply) {
    const Sequences cohort = test::cohort_of({"AB", "A"});
    EXPECT_THAT(test::input_error([&] { (void)make_measure(cohort, {Metric::hamming}); }),
                testing::HasSubstr("one length"));
    EXPECT_THAT(test::input_error([&] { (void)make_measure(cohort, {.indel = 2}); }), testing::HasSubstr("no --indel"));
}

}  // namespace
}  // namespace pathmine
