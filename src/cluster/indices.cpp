#include "pathmine/cluster/indices.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>

namespace pathmine {
namespace {

/// Over the ordered pairs within a partition's clusters.
struct Within {
    std::vector<std::uint64_t> steps;  ///< The weight of the pairs at each distance.
    std::vector<__uint128_t> sums;     ///< By cluster.
    std::vector<__uint128_t> squares;

    auto fields() { return std::tie(steps, sums, squares); }
};

struct Member {
    std::uint32_t cluster;
    std::uint32_t column;
    std::uint64_t weight;
};

/// Each block's items, by cluster, so that a row meets only its own cluster's columns.
std::vector<Member> members_of(const Labels& labels, const Weights& weights) {
    std::vector<Member> members;
    for (std::size_t item = 0; item < labels.size(); ++item) {
        members.push_back({labels[item], static_cast<std::uint32_t>(item % Tile::side), weights.units[item]});
        if (item + 1 < labels.size() && (item + 1) % Tile::side != 0) continue;
        std::ranges::stable_sort(std::span(members).last(item % Tile::side + 1), {}, &Member::cluster);
    }
    return members;
}

void add_tile(const TilePlace& place, const Tile& tile, std::span<const Member> members, int shift, Within& within) {
    const auto columns = members.subspan(place.first_column, tile.columns());
    std::uint64_t* steps = within.steps.data();
    for (const Member& row : members.subspan(place.first_row, tile.rows())) {
        const Distance* cells = tile[row.column];
        const std::uint64_t weight = row.weight * (place.on_diagonal() ? 1 : 2);
        std::uint64_t sum = 0;
        __uint128_t squares = 0;
        for (const Member column : std::ranges::equal_range(columns, row.cluster, {}, &Member::cluster)) {
            const Distance distance = cells[column.column];
            steps[distance >> shift] += weight * column.weight;
            sum += distance * column.weight;
            squares += __uint128_t{distance * column.weight} * distance;
        }
        within.sums[row.cluster] += __uint128_t{sum} * weight;
        within.squares[row.cluster] += squares * weight;
    }
}

/// Leaves zeros in `from`.
void move_sums(Within& into, Within& from) {
    const auto move = [](auto& to, auto& more) {
        for (std::size_t i = 0; i < to.size(); ++i) to[i] += std::exchange(more[i], 0);
    };
    move(into.steps, from.steps);
    move(into.sums, from.sums);
    move(into.squares, from.squares);
}

/// Only the coordinator gets the sums.
std::vector<Within> sum_within(Tiles& tiles, const Weights& weights, std::span<const Labels> partitions) {
    Executor& executor = tiles.executor();
    const auto shift = static_cast<int>(std::bit_width(tiles.distances().bound() / distance_steps));
    const auto zero = [&](std::size_t clusters) {
        const std::vector<__uint128_t> none(clusters);
        return Within{std::vector<std::uint64_t>((tiles.distances().bound() >> shift) + 1), none, none};
    };
    std::vector<std::vector<Within>> by_thread(executor.threads());
    std::vector<std::vector<Member>> members;
    for (const Labels& labels : partitions) {
        for (std::vector<Within>& own : by_thread) own.push_back(zero(std::ranges::max(labels) + std::size_t{1}));
        members.push_back(members_of(labels, weights));
    }
    std::vector<Within>& totals = by_thread.front();
    const auto add = [&](const TilePlace& place, Tile& tile, std::size_t thread) {
        for (std::size_t p = 0; p < members.size(); ++p) add_tile(place, tile, members[p], shift, by_thread[thread][p]);
    };
    const auto gather = [&] {
        for (std::size_t p = 0; p < totals.size(); ++p) {
            for (std::vector<Within>& own : std::span(by_thread).subspan(1)) move_sums(totals[p], own[p]);
            executor.combine(totals[p], move_sums);
            if (!executor.is_coordinator()) totals[p] = zero(totals[p].sums.size());
        }
    };
    tiles.sweep("Quality indices", add, {{gather, [&](Archive& archive) { archive(totals); }}});
    gather();
    return std::move(totals);
}

/// The sum of the first `weight` of the distances in this order.
double extreme_sum(const std::vector<std::uint64_t>& steps, std::uint64_t weight, bool from_top) {
    double sum = 0;
    for (std::size_t i = 0; weight > 0; ++i) {
        const std::size_t step = from_top ? steps.size() - 1 - i : i;
        const std::uint64_t taken = std::min(weight, steps[step]);
        sum += static_cast<double>(taken) * static_cast<double>(step);
        weight -= taken;
    }
    return sum;
}

void add_rank_indices(const Within& within, const Within& all, PairIndices& indices) {
    double concordant = 0;
    double tied = 0;
    double between = 0;
    std::uint64_t below = 0;
    for (std::size_t step = 0; step < all.steps.size(); ++step) {
        const auto across = static_cast<double>(all.steps[step] - within.steps[step]);
        concordant += across * static_cast<double>(below);
        tied += across * static_cast<double>(within.steps[step]);
        between += across;
        below += within.steps[step];
    }
    const double untied = between * static_cast<double>(below) - tied;
    indices.hg = (2 * concordant - untied) / untied;
    indices.hgsd = (2 * concordant - untied) / (untied + tied / 2);
    const double least = extreme_sum(all.steps, below, false);
    indices.hc = (extreme_sum(within.steps, below, false) - least) / (extreme_sum(all.steps, below, true) - least);
}

PairIndices indices_of(const Within& within, const Within& all, const Labels& labels, const Weights& weights) {
    std::vector<double> sizes(within.sums.size());
    for (std::size_t item = 0; item < labels.size(); ++item) sizes[labels[item]] += weights.units[item];
    const auto units = static_cast<double>(weights.total());
    const auto k = static_cast<double>(sizes.size());
    double share = 0;
    double sum = 0;
    double squares = 0;
    for (std::size_t c = 0; c < sizes.size(); ++c) {
        share += std::pow(sizes[c] / units, 2);
        sum += static_cast<double>(within.sums[c]) / units / units;
        squares += static_cast<double>(within.squares[c]) / sizes[c] / units;
    }
    const double mean = static_cast<double>(all.sums.front()) / units / units;
    const double mean_square = static_cast<double>(all.squares.front()) / units / units;
    const double freedom = units * weights.unit - k;
    PairIndices indices{NAN, NAN, NAN, NAN, NAN, 1 - squares / mean_square};
    if (sizes.size() == 1) return indices;
    indices.pbc = (share * mean - sum) / std::sqrt((mean_square - mean * mean) * share * (1 - share));
    if (freedom > 0) indices.chsq = (mean_square - squares) / (k - 1) / (squares / freedom);
    add_rank_indices(within, all, indices);
    return indices;
}

template <class Key>
double pairs_alike(const std::map<Key, std::uint64_t>& counts) {
    std::uint64_t pairs = 0;
    for (const auto& entry : counts) pairs += pair_count(entry.second);
    return static_cast<double>(pairs);
}

}  // namespace

std::vector<PairIndices> pair_indices(Tiles& tiles, const Weights& weights, std::span<const Labels> partitions) {
    Executor& executor = tiles.executor();
    std::vector<PairIndices> indices;
    executor.repeat("Quality indices", indices, [&] {
        const auto rest = partitions.subspan(indices.size());
        const std::size_t count = std::min(partitions_per_sweep, rest.size());
        std::vector<Labels> batch(rest.begin(), rest.begin() + static_cast<std::ptrdiff_t>(count));
        batch.emplace_back(tiles.size(), 0);  // One cluster, for the sums over all pairs.
        const std::vector<Within> within = sum_within(tiles, weights, batch);
        indices = executor.from_coordinator([&] {
            for (std::size_t p = 0; p < count; ++p)
                indices.push_back(indices_of(within[p], within.back(), batch[p], weights));
            return indices;
        });
        return indices.size() < partitions.size();
    });
    return indices;
}

double adjusted_rand(std::span<const std::uint32_t> first, std::span<const std::uint32_t> second) {
    std::map<std::uint32_t, std::uint64_t> rows;
    std::map<std::uint32_t, std::uint64_t> columns;
    std::map<std::pair<std::uint32_t, std::uint32_t>, std::uint64_t> cells;
    for (std::size_t i = 0; i < first.size(); ++i) {
        ++rows[first[i]];
        ++columns[second[i]];
        ++cells[{first[i], second[i]}];
    }
    if (first.empty()) return NAN;
    if (cells.size() == rows.size() && cells.size() == columns.size()) return 1;
    const double chance = pairs_alike(rows) * pairs_alike(columns) / static_cast<double>(pair_count(first.size()));
    return (pairs_alike(cells) - chance) / ((pairs_alike(rows) + pairs_alike(columns)) / 2 - chance);
}

}  // namespace pathmine
