#include "pathmine/cluster/pairs.hpp"

#include <algorithm>
#include <boost/core/noinit_adaptor.hpp>
#include <cmath>
#include <type_traits>
#include <vector>

#include "cluster/tile_kernels.hpp"

namespace pathmine {
namespace {

/// Every cell of a stripe is about to be written, so clearing it would be wasted.
template <class Cell>
using Stripe = std::vector<Cell, boost::noinit_adaptor<std::allocator<Cell>>>;

// A stripe, its repeats and their copies on the way to the coordinator.
std::uint64_t bytes_per_stripe_row(const Dissimilarity& distances, std::size_t rows, const Executor& executor) {
    return 3 * rows * pair_format(distances).bytes * executor.workers();
}

// Tall stripes share more work between their rows, but there must be enough of them to keep all workers busy.
std::size_t stripe_height(const Dissimilarity& distances, std::size_t rows, Executor& executor) {
    const std::uint64_t room = std::min<std::uint64_t>(executor.free_bytes() / 2, executor.workers() * (96U << 20U));
    const std::uint64_t fitting = room / bytes_per_stripe_row(distances, rows, executor);
    return std::max<std::size_t>(8, std::min<std::size_t>({1024, rows / (12 * executor.workers()), fitting}));
}

template <class Cell>
void convert(const Distance* from, std::size_t count, double unit, Cell* to) {
    if constexpr (std::is_floating_point_v<Cell>) {
        scale_row(from, count, unit, to);
    } else {
        narrow_row(from, count, sizeof(Cell), reinterpret_cast<std::byte*>(to));
    }
}

/// Writes each row's distances to the columns end to end; in a `triangle`, row r starts at column r.
template <class Cell>
Stripe<Cell> fill_rows(const Dissimilarity& distances, std::span<const Item> rows, std::span<const Item> columns,
                       bool triangle) {
    const std::size_t count = columns.size();
    const auto start = [&](std::size_t r) { return r * count - (triangle ? pair_count(r) : 0); };
    Stripe<Cell> cells(start(rows.size()));
    std::vector<std::uint32_t> order = item_range(0, rows.size());
    std::ranges::sort(order, {}, [&](std::uint32_t r) { return rows[r]; });
    std::vector<Item> sorted(rows.size());
    std::ranges::transform(order, sorted.begin(), [&](std::uint32_t r) { return rows[r]; });

    Tile tile;
    for (std::size_t first = 0; first < count; first += 2 * Tile::side) {
        const std::size_t end = std::min(count, first + 2 * Tile::side);
        distances.fill(sorted, columns.subspan(first, end - first), tile);
        for (std::size_t i = 0; i < order.size(); ++i) {
            const std::size_t skipped = triangle ? order[i] : 0;
            const std::size_t from = std::max(first, skipped);
            if (from < end)
                convert(tile[i] + (from - first), end - from, distances.unit(),
                        &cells[start(order[i]) + from - skipped]);
        }
    }
    return cells;
}

template <class Cell>
Stripe<Cell> fill_stripe(const Dissimilarity& distances, std::span<const Item> rows, std::span<const Item> columns) {
    std::vector<std::uint32_t> slot_of(distances.size(), UINT32_MAX);
    std::vector<Item> distinct;
    std::vector<std::uint32_t> slots;
    for (const Item item : columns) {
        if (slot_of[item] == UINT32_MAX) {
            slot_of[item] = static_cast<std::uint32_t>(distinct.size());
            distinct.push_back(item);
        }
        slots.push_back(slot_of[item]);
    }
    if (10 * distinct.size() > 8 * columns.size()) return fill_rows<Cell>(distances, rows, columns, true);

    // Repeats are common enough to compute once and copy.
    const Stripe<Cell> once = fill_rows<Cell>(distances, rows, distinct, false);
    Stripe<Cell> cells(rows.size() * columns.size() - pair_count(rows.size()));
    Cell* __restrict to = cells.data();
    for (std::size_t r = 0; r < rows.size(); ++r) {
        const Cell* row = &once[r * distinct.size()];
        for (const std::uint32_t slot : std::span(slots).subspan(r)) *to++ = row[slot];
    }
    return cells;
}

template <class Cell>
void stream_as(const Dissimilarity& distances, std::span<const Item> items, Executor& executor,
               const std::function<void(std::span<const std::byte>)>& sink, const Transfer& sunk) {
    const std::size_t height =
        executor.remember("stripe height", [&] { return stripe_height(distances, items.size(), executor); });
    const std::size_t rows = items.size() - 1;  // The last has no later partner.
    executor.stream(
        {"Distances", divide_up(rows, height)},
        [&](std::size_t stripe) {
            const std::size_t first = stripe * height;
            return fill_stripe<Cell>(distances, items.subspan(first, std::min(height, rows - first)),
                                     items.subspan(first + 1));
        },
        [&](std::size_t, const Stripe<Cell>& cells) { sink(std::as_bytes(std::span(cells))); }, sunk);
}

}  // namespace

PairFormat pair_format(const Dissimilarity& distances) {
    if (distances.unit() != 1) return {false, sizeof(float)};
    return {true, cell_bytes(distances)};
}

std::uint64_t stream_pairs_bytes(const Dissimilarity& distances, std::size_t rows, Executor& executor) {
    return stripe_height(distances, rows, executor) *
           (bytes_per_stripe_row(distances, rows, executor) + 4096 * executor.threads());
}

void stream_pairs(const Dissimilarity& distances, std::span<const Item> item_of_row, Executor& executor,
                  const std::function<void(std::span<const std::byte>)>& sink, const Transfer& sunk) {
    if (item_of_row.size() < 2) return;
    const PairFormat format = pair_format(distances);
    if (!format.whole) return stream_as<float>(distances, item_of_row, executor, sink, sunk);
    if (format.bytes == 1) return stream_as<std::uint8_t>(distances, item_of_row, executor, sink, sunk);
    (format.bytes == 2 ? stream_as<std::uint16_t> : stream_as<std::uint32_t>)(distances, item_of_row, executor, sink,
                                                                              sunk);
}

}  // namespace pathmine
