// Distances and columns are cut into digits that fit 16-bit lanes, where one instruction multiplies and adds two pairs.
// A digit of each, summed over the side of a tile, stays below 2^31.
#include "cluster/products.hpp"

#include <hwy/aligned_allocator.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <mutex>

#include "cluster/tile_kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cluster/products.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace pathmine::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using Words = hn::CappedTag<std::int32_t, 16>;
constexpr std::size_t lanes = hn::MaxLanes(Words{});
constexpr std::size_t strip = 2 * lanes;
constexpr std::size_t row_pairs = Tile::side / 2;

/// Puts one digit of each two rows side by side, a strip of the tile after another.
void pair_rows(const Tile& tile, int shift, std::int32_t* HWY_RESTRICT paired) {
    const Words d;
    const auto digit = [&](std::size_t r, std::size_t c) {
        if (r == tile.rows()) return hn::Zero(d);
        const auto whole = hn::LoadU(d, reinterpret_cast<const std::int32_t*>(tile[r] + c));
        return hn::And(hn::ShiftRightSame(whole, shift), hn::Set(d, INT16_MAX));
    };
    for (std::size_t r = 0; r < tile.rows(); r += 2) {
        for (std::size_t c = 0; c < round_up(tile.columns(), strip); c += lanes) {
            hn::Store(hn::Or(digit(r, c), hn::ShiftLeft<16>(digit(r + 1, c))), d,
                      paired + (c / strip * row_pairs + r / 2) * strip + c % strip);
        }
    }
}

/// The products of a strip with four columns of digits.
HWY_INLINE void multiply_strip(const std::int32_t* paired, std::size_t pairs, const std::int16_t* digits,
                               std::int32_t* HWY_RESTRICT products) {
#if HWY_TARGET == HWY_SCALAR
    for (std::size_t i = 0; i < 4 * strip; ++i) {
        products[i] = 0;
        for (std::size_t r = 0; r < 2 * pairs; ++r) {
            products[i] +=
                (paired[r / 2 * strip + i % strip] >> (r % 2 * 16) & INT16_MAX) * digits[i / strip * Tile::side + r];
        }
    }
#else
    const Words d;
    const hn::Repartition<std::int16_t, Words> halves;
    hn::Vec<Words> sums[8];
    hn::Vec<Words> more[8];
    for (std::size_t v = 0; v < 8; ++v) sums[v] = more[v] = hn::Zero(d);
    for (std::size_t p = 0; p < pairs; ++p) {
#pragma GCC unroll 8
        for (std::size_t v = 0; v < 8; ++v) {
            std::int32_t both = 0;
            std::memcpy(&both, digits + v / 2 * Tile::side + 2 * p, sizeof both);
            const auto cells = hn::BitCast(halves, hn::Load(d, paired + p * strip + v % 2 * lanes));
            sums[v] = hn::ReorderWidenMulAccumulate(d, cells, hn::BitCast(halves, hn::Set(d, both)), sums[v], more[v]);
        }
    }
#pragma GCC unroll 8
    for (std::size_t v = 0; v < 8; ++v)
        hn::StoreU(hn::RearrangeToOddPlusEven(sums[v], more[v]), d, products + v * lanes);
#endif
}

/// Adds the tile's rows, weighted by each column of digits, to that column's sums.
void add_products(const Tile& tile, const std::int32_t* paired, const std::int16_t* digits, std::size_t columns,
                  int shift, std::uint64_t* HWY_RESTRICT sums, std::size_t stride) {
    std::int32_t products[4 * Tile::side];
    std::int32_t of_strip[4 * strip];
    for (std::size_t first = 0; first < columns; first += 4) {
        for (std::size_t c = 0; c < tile.columns(); c += strip) {
            multiply_strip(paired + c * row_pairs, divide_up(tile.rows(), 2), digits + first * Tile::side, of_strip);
            for (std::size_t j = 0; j < 4; ++j) std::copy_n(of_strip + j * strip, strip, products + j * Tile::side + c);
        }
        for (std::size_t j = 0; j < std::min<std::size_t>(4, columns - first); ++j) {
            std::uint64_t* HWY_RESTRICT to = sums + (first + j) * stride;
            for (std::size_t c = 0, count = tile.columns(); c < count; ++c)
                to[c] += std::uint64_t{static_cast<std::uint32_t>(products[j * Tile::side + c])} << shift;
        }
    }
}

}  // namespace pathmine::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pathmine {

HWY_EXPORT(pair_rows);
HWY_EXPORT(add_products);

namespace {

constexpr int lane_bits = 15;
constexpr int product_bits = 31 - std::countr_zero(Tile::side);

/// One block of items of all columns, by digit from the lowest. Most blocks need one digit.
std::vector<std::vector<std::int16_t>> block_digits(std::span<const std::uint32_t> columns, std::size_t items,
                                                    std::size_t first, int bits) {
    const std::size_t width = columns.size() / items;
    const std::size_t count = std::min(Tile::side, items - first);
    std::vector<std::vector<std::int16_t>> digits;
    for (std::uint32_t left = 1, shift = 0; left != 0; shift += bits) {
        std::vector<std::int16_t>& digit = digits.emplace_back(round_up(width, 4) * Tile::side);
        left = 0;
        for (std::size_t j = 0; j < width; ++j) {
            for (std::size_t i = 0; i < count; ++i) {
                const std::uint32_t value = columns[j * items + first + i] >> shift;
                digit[j * Tile::side + i] = static_cast<std::int16_t>(value & ((1U << bits) - 1));
                left |= value >> bits;
            }
        }
    }
    return digits;
}

struct Scratch {
    Tile mirror;
    hwy::AlignedFreeUniquePtr<std::int32_t[]> paired = hwy::AllocateAligned<std::int32_t>(Tile::side * Tile::side / 2);
};

}  // namespace

std::vector<std::uint64_t> multiply(Tiles& tiles, std::span<const std::uint32_t> columns, Pairs pairs,
                                    const std::string& name) {
    Executor& executor = tiles.executor();
    const std::size_t items = tiles.size();
    const auto distance_bits = static_cast<int>(std::bit_width(tiles.distances().bound()));
    const int bits = std::min(lane_bits, product_bits - std::min(lane_bits, distance_bits));
    std::vector<std::vector<std::vector<std::int16_t>>> digits(tiles.blocks());
    executor.for_each_here(digits.size(), [&](std::size_t block, std::size_t) {
        digits[block] = block_digits(columns, items, block * Tile::side, bits);
    });

    std::vector<std::uint64_t> products(columns.size());
    std::vector<std::mutex> locks(tiles.blocks());
    std::vector<Scratch> scratch(executor.threads());
    const auto add = [&](const Tile& tile, std::size_t first_row, std::size_t first_column, std::int32_t* paired) {
        const std::scoped_lock lock(locks[first_column / Tile::side]);
        for (int low = 0; low < distance_bits; low += lane_bits) {
            HWY_DYNAMIC_DISPATCH(pair_rows)(tile, low, paired);
            int shift = low;
            for (const std::vector<std::int16_t>& digit : digits[first_row / Tile::side]) {
                const auto kernel = HWY_DYNAMIC_DISPATCH(add_products);
                kernel(tile, paired, digit.data(), columns.size() / items, shift, &products[first_column], items);
                shift += bits;
            }
        }
    };
    const auto add_both_ways = [&](const TilePlace& place, Tile& tile, std::size_t thread) {
        Scratch& own = scratch[thread];
        if (pairs == Pairs::unordered && place.on_diagonal()) {
            for (std::size_t r = 0; r < tile.rows(); ++r) std::fill_n(tile[r], r, 0);
        }
        add(tile, place.first_row, place.first_column, own.paired.get());
        if (pairs == Pairs::unordered || place.on_diagonal()) return;
        transpose_tile(tile, own.mirror);
        add(own.mirror, place.first_column, place.first_row, own.paired.get());
    };
    tiles.sweep(name, add_both_ways, partial_sums(executor, products));
    sum_in_parts(executor, products);
    return products;
}

std::size_t columns_per_sweep(Tiles& tiles, std::size_t least) {
    Executor& executor = tiles.executor();
    const std::uint64_t bytes = column_bytes(tiles.size());
    const std::uint64_t buffers = (std::uint64_t{2} << 20U) * (4 + divide_up(executor.workers(), executor.ranks()));
    executor.require_memory((least + 3) * bytes + buffers);
    const std::uint64_t share = std::min<std::uint64_t>(executor.free_bytes() / 2, 1U << 30U);
    return std::max<std::size_t>(least, std::min<std::uint64_t>(share / bytes, 512));
}

void sum_in_parts(Executor& executor, std::span<std::uint64_t> sums) {
    constexpr std::size_t part = 1U << 19U;
    for (std::size_t first = 0; first < sums.size(); first += part)
        executor.sum(sums.subspan(first, std::min(part, sums.size() - first)));
}

PartialResult partial_sums(Executor& executor, std::span<std::uint64_t> sums) {
    const auto gather = [&executor, sums] {
        sum_in_parts(executor, sums);
        if (!executor.is_coordinator()) std::ranges::fill(sums, 0);
    };
    return {gather, [sums](Archive& archive) { archive.copy(sums.data(), sums.size_bytes()); }};
}

}  // namespace pathmine
#endif
