#pragma once

#include <algorithm>
#include <array>
#include <numeric>
#include <string>

#include "pathmine/mapper/cloud.hpp"
#include "pathmine/parallel/executor.hpp"

namespace pathmine::mapper {

/// Folds each item's distances to all items into a number. `add(state, distances, first_column)` gets them in rising
/// order of the columns, so sums come out the same on any schedule; `finish(state)` gives the number. Collective,
/// and resumable.
template <class State, class Add, class Finish>
std::vector<double> fold_rows(const Dissimilarity& distances, const std::string& name, Executor& executor,
                              const Add& add, const Finish& finish) {
    constexpr std::size_t side = Tile::side;
    const std::size_t size = distances.size();
    const auto blocks =
        executor.map({.name = name, .tasks = divide_up(size, side), .resumable = true}, [&](std::size_t block) {
            const std::vector<Item> rows = item_range(block * side, std::min(side, size - block * side));
            std::vector<State> states(rows.size());
            Tile tile;
            for (std::size_t first = 0; first < size; first += side) {
                distances.fill(rows, item_range(first, std::min(side, size - first)), tile);
                for (std::size_t r = 0; r < rows.size(); ++r)
                    add(states[r], std::span<const Distance>(tile[r], tile.columns()), first);
            }
            std::vector<double> values;
            for (State& state : states) values.push_back(finish(state));
            return values;
        });
    std::vector<double> values;
    for (const std::vector<double>& block : blocks) values.insert(values.end(), block.begin(), block.end());
    return values;
}

/// For each item, the sum over all items j of `weights[j] * term(distance)`.
template <class Term>
std::vector<double> weighted_row_sums(const Dissimilarity& distances, std::span<const double> weights,
                                      const std::string& name, Executor& executor, const Term& term) {
    using Sums = std::array<double, 8>;  // Independent chains, which the compiler can put in vectors.
    const double unit = distances.unit();
    return fold_rows<Sums>(
        distances, name, executor,
        [&](Sums& state, std::span<const Distance> row, std::size_t first) {
            const auto part = [&](std::size_t c) { return weights[first + c] * term(static_cast<int>(row[c]) * unit); };
            Sums sums = state;
            std::size_t c = 0;
            for (; c + sums.size() <= row.size(); c += sums.size()) {
                for (std::size_t lane = 0; lane < sums.size(); ++lane) sums[lane] += part(c + lane);
            }
            for (; c < row.size(); ++c) sums[0] += part(c);
            state = sums;
        },
        [](const Sums& sums) { return std::accumulate(sums.begin(), sums.end(), 0.0); });
}

/// Each item's share of the rows.
[[nodiscard]] inline std::vector<double> row_shares(const Cloud& cloud) {
    const double total = std::accumulate(cloud.rows.begin(), cloud.rows.end(), 0.0);
    std::vector<double> shares;
    for (const std::uint32_t rows : cloud.rows) shares.push_back(rows / total);
    return shares;
}

}  // namespace pathmine::mapper
