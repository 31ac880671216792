#pragma once

#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "pathmine/core/random.hpp"
#include "pathmine/sequences/measures.hpp"
#include "support/cohorts.hpp"
#include "support/distances.hpp"

namespace pathmine {

using Plain = std::function<double(Sequence, Sequence)>;

/// Each sequence starts as a copy of an earlier one, so that the rows of a tile share prefixes.
inline Sequences random_cohort(std::size_t length, std::size_t states, bool equal_lengths) {
    RandomStream random(length, states);
    SequenceRows rows;
    for (std::size_t s = 0; s < states; ++s) rows.states.push_back(std::to_string(s));
    for (std::size_t i = 0; i < 70; ++i) {
        std::vector<State> sequence(equal_lengths || i == 0 ? length : 1 + random.below(length));
        const Sequence model = i == 0 ? Sequence{} : rows.sequences[random.below(i)];
        const std::size_t copied = random.below(model.size() + 1);
        for (std::size_t t = 0; t < sequence.size(); ++t) {
            const State next =
                t > 0 && random.uniform() < 0.6 ? sequence[t - 1] : static_cast<State>(random.below(states));
            sequence[t] = t < copied ? model[t] : next;
        }
        rows.sequences.push_back(sequence);
    }
    return make_sequences(std::move(rows));
}

inline double sketch_distance(const Dissimilarity& measure, Item a, Item b) {
    double sum = 0;
    const Sketches* sketches = measure.sketches();
    for (std::size_t i = 0; sketches != nullptr && i < sketches->dimensions; ++i)
        sum +=
            std::abs(sketches->values[a * sketches->dimensions + i] - sketches->values[b * sketches->dimensions + i]);
    return sum;
}

inline void expect_plain_distances(const Sequences& cohort, const MeasureOptions& options, const Plain& plain,
                                   double tolerance) {
    RandomStream random(9);
    std::vector<Item> rows(cohort.periods.size() > 100 ? 6 : 25);
    for (Item& row : rows) row = random.below(cohort.distinct.size());
    std::vector<Item> columns = item_range(0, cohort.distinct.size());
    random.shuffle(columns);
    std::vector<double> expected;
    for (const Item row : rows) {
        for (const Item column : columns) expected.push_back(plain(cohort.distinct[row], cohort.distinct[column]));
    }
    const double allowed = tolerance * std::ranges::max(expected);
    const auto measure = make_measure(cohort, options);
    test::on_every_simd_target([&] {
        Tile tile;
        measure->fill(rows, columns, tile);
        for (std::size_t i = 0; i < expected.size(); ++i) {
            const Distance found = tile[i / columns.size()][i % columns.size()];
            ASSERT_NEAR(found * measure->unit(), expected[i], allowed);
            ASSERT_LE(found, measure->bound());
            ASSERT_LE(sketch_distance(*measure, rows[i / columns.size()], columns[i % columns.size()]),
                      found + 1e-6 * measure->bound());
        }
        Tile mirror;
        measure->fill(columns, rows, mirror);
        for (std::size_t i = 0; i < expected.size(); ++i) {
            const std::size_t r = i / columns.size();
            const std::size_t c = i % columns.size();
            ASSERT_EQ(mirror[c][r], rows[r] == columns[c] ? 0 : tile[r][c]);
        }
    });
}

inline std::vector<double> pairs_of_example(const MeasureOptions& options,
                                            const Sequences& cohort = test::cohort_of({"AABBBC", "AAAAAA", "ABCABC",
                                                                                       "CCBBAA"})) {
    const auto measure = make_measure(cohort, options);
    Tile tile;
    measure->fill(cohort.leaf, cohort.leaf, tile);
    std::vector<double> pairs;
    for (std::size_t i = 0; i < cohort.patients(); ++i) {
        for (std::size_t j = i + 1; j < cohort.patients(); ++j) pairs.push_back(tile[i][j] * measure->unit());
    }
    return pairs;
}

inline auto near(const std::vector<double>& values) {
    return testing::Pointwise(testing::DoubleNear(1e-6 * std::max(1.0, std::ranges::max(values))), values);
}

}  // namespace pathmine
