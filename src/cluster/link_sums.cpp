#include "cluster/link_sums.hpp"

#include <algorithm>
#include <array>

#include "cluster/tile_kernels.hpp"

namespace pathmine {
namespace {

// Rows of one cluster are reduced first, down the columns, which vectorises. Only then are columns scattered.
// `add_row(r, partial)` takes in row r, and `join(sum, c, partial[c])` adds column c to its cluster's sum.
template <class Partial, class Number, class AddRow, class Join>
void fold(TileSide rows, TileSide columns, SumMatrix<Number> sums, Partial start, const AddRow& add_row,
          const Join& join) {
    std::vector<std::uint64_t> order(rows.items.size());
    for (std::size_t r = 0; r < order.size(); ++r) order[r] = std::uint64_t{rows.groups[r]} << 32U | r;
    if (!std::ranges::is_sorted(order)) std::ranges::sort(order);
    std::vector<Partial> partial(columns.items.size());
    for (std::size_t next = 0; next < order.size();) {
        const std::uint64_t group = order[next] >> 32U;
        std::ranges::fill(partial, start);
        for (; next < order.size() && order[next] >> 32U == group; ++next) {
            add_row(order[next] & UINT32_MAX, partial.data());
        }
        std::unique_lock<std::mutex> lock;
        if (!sums.locks.empty()) lock = std::unique_lock(sums.locks[group % sums.locks.size()]);
        Number* row = sums.cells + group * sums.stride;
        for (std::size_t c = 0; c < partial.size(); ++c) join(row[columns.groups[c]], c, partial[c]);
    }
}

template <class Number>
void fold_weighted(const Forest& forest, const Tile& tile, TileSide rows, TileSide columns, SumMatrix<Number> sums) {
    const std::vector<std::uint32_t>& units = forest.weights().units;
    const std::size_t count = tile.columns();
    const bool squared = forest.squared();
    std::vector<std::uint32_t> column_weights(count);
    for (std::size_t c = 0; c < count; ++c) column_weights[c] = units[columns.items[c]];
    const auto join = [weight = column_weights.data()](Number& sum, std::size_t c, auto partial) {
        sum += static_cast<Number>(partial) * weight[c];
    };
    if (forest.small_terms()) {
        const auto add_row = [&](std::size_t r, std::uint64_t* partial) {
            add_weighted_row(tile[r], count, units[rows.items[r]], squared, partial);
        };
        fold(rows, columns, sums, std::uint64_t{0}, add_row, join);
    } else {
        const auto add_row = [&](std::size_t r, Sum* partial) {
            const Distance* row = tile[r];
            const std::uint64_t weight = units[rows.items[r]];
            for (std::size_t c = 0; c < count; ++c) partial[c] += Sum{weight * row[c]} * row[c];
        };
        fold(rows, columns, sums, Sum{0}, add_row, join);
    }
}

TileSide part_of(const Members& members, std::size_t first, std::size_t most) {
    const std::size_t count = std::min(most, members.items.size() - first);
    return {std::span(members.items).subspan(first, count), std::span(members.groups).subspan(first, count)};
}

}  // namespace

template <class Number>
void fold_tile(const Forest& forest, const Tile& tile, TileSide rows, TileSide columns, SumMatrix<Number> sums) {
    const std::size_t count = tile.columns();
    if (forest.additive()) {
        fold_weighted(forest, tile, rows, columns, sums);
    } else if (forest.method() == Linkage::complete) {
        const auto add_row = [&](std::size_t r, std::int32_t* largest) {
            const auto* row = reinterpret_cast<const std::int32_t*>(tile[r]);
            for (std::size_t c = 0; c < count; ++c) largest[c] = std::max(largest[c], row[c]);
        };
        fold(rows, columns, sums, 0, add_row,
             [](Number& sum, std::size_t, std::int32_t largest) { sum = std::max<Number>(sum, largest); });
    } else {
        // Within a column, the least row item also gives the least pair of items.
        const auto add_row = [&](std::size_t r, std::uint64_t* least) {
            const Distance* row = tile[r];
            const Item item = rows.items[r];
            for (std::size_t c = 0; c < count; ++c) least[c] = std::min(least[c], std::uint64_t{row[c]} << 32U | item);
        };
        fold(rows, columns, sums, ~std::uint64_t{0}, add_row, [&](Number& sum, std::size_t c, std::uint64_t least) {
            const Sum pair = forest.pair_sum(least & UINT32_MAX, columns.items[c], least >> 32U);
            sum = std::min(sum, static_cast<Number>(pair));
        });
    }
}

Members::Members(const Forest& forest, std::span<const Node> nodes) : clusters(nodes.size()) {
    for (std::uint32_t group = 0; group < nodes.size(); ++group) {
        forest.append_items(nodes[group], items);
        groups.resize(items.size(), group);
        starts.push_back(static_cast<std::uint32_t>(items.size()));
    }
}

Members::Members(const Members& all, std::span<const std::uint32_t> chosen) : clusters(chosen.size()) {
    starts.reserve(clusters + 1);
    for (const std::uint32_t cluster : chosen)
        starts.push_back(starts.back() + all.starts[cluster + 1] - all.starts[cluster]);
    items.resize(starts.back());
    groups.resize(starts.back());
    for (std::uint32_t group = 0; group < clusters; ++group) {
        const Item* from = &all.items[all.starts[chosen[group]]];
        for (std::uint32_t at = starts[group]; at < starts[group + 1]; ++at) {
            items[at] = *from++;
            groups[at] = group;
        }
    }
}

template <class Number>
void link_sums(const Forest& forest, const Dissimilarity& distances, const Members& rows, const Members& columns,
               Tile& tile, std::vector<Number>& sums) {
    sums.assign(rows.clusters * columns.clusters, forest.empty<Number>());
    // Tall tiles, because the more rows there are, the more work they share.
    constexpr std::size_t height = 2 * Tile::side;
    for (std::size_t r = 0; r < rows.items.size(); r += height) {
        for (std::size_t c = 0; c < columns.items.size(); c += Tile::side) {
            const TileSide some_rows = part_of(rows, r, height);
            const TileSide some_columns = part_of(columns, c, Tile::side);
            distances.fill(some_rows.items, some_columns.items, tile);
            fold_tile<Number>(forest, tile, some_rows, some_columns, {sums.data(), columns.clusters});
        }
    }
}

template void fold_tile(const Forest&, const Tile&, TileSide, TileSide, SumMatrix<std::uint64_t>);
template void fold_tile(const Forest&, const Tile&, TileSide, TileSide, SumMatrix<Sum>);
template void link_sums(const Forest&, const Dissimilarity&, const Members&, const Members&, Tile&,
                        std::vector<std::uint64_t>&);
template void link_sums(const Forest&, const Dissimilarity&, const Members&, const Members&, Tile&, std::vector<Sum>&);

}  // namespace pathmine
