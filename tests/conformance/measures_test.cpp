#include "pathmine/sequences/measures.hpp"

#include <bit>

#include "conformance/mvad.hpp"
#include "pathmine/table/reader.hpp"

namespace pathmine::test {
namespace {

TEST_F(Mvad, EditVariantsEqualTraMineR) {
    expect_distances("om_indelslog", {"--metric", "om", "--costs", "indelslog"}, 1e-6);
    expect_distances("omspell", {"--metric", "omspell", "--indel", "1"}, 1e-6);
    expect_distances("omloc", {"--metric", "omloc", "--expcost", "0.1"}, 1e-6);
    expect_distances("omslen", {"--metric", "omslen", "--indel", "1", "--link", "mean"}, 1e-6);
    expect_distances("omstran", {"--metric", "omstran", "--indel", "1", "--otto", "0.5"}, 1e-6);
    expect_distances("twed", {"--metric", "twed", "--nu", "0.5"}, 1e-6);
}

TEST_F(Mvad, PrefixesAndDistributionsEqualTraMineR) {
    for (const char* metric : {"lcp", "rlcp"}) expect_distances(metric, {"--metric", metric}, 0);
    for (const char* metric : {"chi2", "euclid"}) expect_distances(metric, {"--metric", metric}, 1e-6);
}

TEST_F(Mvad, EachSubsequenceDistanceEqualsTraMineRToSixDigits) {
    TableReader reader(shared_file("data/traminer/mvad.csv"));
    SequenceRows rows;
    while (rows.sequences.size() < 60 && reader.next()) {
        std::vector<State> row;
        for (const std::size_t column : reader.columns("Sep.93:Jun.99", "")) {
            const std::string_view cell = reader.cells()[column];
            row.push_back(static_cast<State>(std::ranges::find(rows.states, cell) - rows.states.begin()));
            if (row.back() == rows.states.size()) rows.states.emplace_back(cell);
        }
        rows.sequences.push_back(row);
    }
    const Sequences cohort = make_sequences(rows);
    for (const Metric metric : {Metric::nms, Metric::svrspell}) {
        const FittedMeasure fitted = fit_measure(cohort, {metric});
        Tile tile;
        float_distances(cohort, fitted)->fill(cohort.leaf, cohort.leaf, tile);
        const std::vector<double> expected =
            read_cells(shared_file("expected/mvad-distances.csv.gz")).numbers(fitted.metric);
        for (std::size_t i = 0, pair = 0; i < 60; ++i) {
            for (std::size_t j = i + 1; j < 60; ++j, ++pair)
                ASSERT_NEAR(std::bit_cast<float>(tile[i][j]), expected.at(pair), 1e-6 * expected.at(pair));
        }
    }
}

}  // namespace
}  // namespace pathmine::test
