#include "cluster/tile_kernels.hpp"

#include <algorithm>
#include <bit>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cluster/tile_kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace pathmine::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// The compiler vectorises these three for each target.
template <class Cell>
void narrow_as(const Distance* HWY_RESTRICT row, std::size_t count, Cell* HWY_RESTRICT cells) {
    for (std::size_t c = 0; c < count; ++c) cells[c] = static_cast<Cell>(row[c]);
}

void scale(const Distance* HWY_RESTRICT row, std::size_t count, double unit, float* HWY_RESTRICT cells) {
    for (std::size_t c = 0; c < count; ++c) cells[c] = static_cast<float>(static_cast<std::int32_t>(row[c]) * unit);
}

template <class Cell>
void unpack_as(const Cell* HWY_RESTRICT cells, Tile& tile) {
    const std::size_t columns = tile.columns();
    for (std::size_t r = 0; r < tile.rows(); ++r, cells += columns) {
        Distance* HWY_RESTRICT row = tile[r];
        for (std::size_t c = 0; c < columns; ++c) row[c] = cells[c];
    }
}

void narrow(const Distance* row, std::size_t count, std::size_t cell_bytes, std::byte* cells) {
    if (cell_bytes == 1) narrow_as(row, count, reinterpret_cast<std::uint8_t*>(cells));
    if (cell_bytes == 2) narrow_as(row, count, reinterpret_cast<std::uint16_t*>(cells));
    if (cell_bytes == 4) narrow_as(row, count, reinterpret_cast<std::uint32_t*>(cells));
}

void unpack(const std::byte* cells, std::size_t cell_bytes, Tile& tile) {
    if (cell_bytes == 1) unpack_as(reinterpret_cast<const std::uint8_t*>(cells), tile);
    if (cell_bytes == 2) unpack_as(reinterpret_cast<const std::uint16_t*>(cells), tile);
    if (cell_bytes == 4) unpack_as(reinterpret_cast<const std::uint32_t*>(cells), tile);
}

void transpose(const Tile& tile, Tile& transposed) {
    const std::size_t rows = tile.rows();
    const std::size_t columns = tile.columns();
    const Distance* from = tile[0];
    Distance* to = transposed[0];
    const std::ptrdiff_t from_stride = tile[1] - from;
    const std::ptrdiff_t to_stride = transposed[1] - to;
    for (std::size_t c = 0; c < columns; c += 4) {
        for (std::size_t r = 0; r < rows; r += 4) {
            const Distance* in = from + r * from_stride + c;
            Distance* out = to + c * to_stride + r;
#if HWY_TARGET == HWY_SCALAR
            for (std::ptrdiff_t i = 0; i < 16; ++i) out[i % 4 * to_stride + i / 4] = in[i / 4 * from_stride + i % 4];
#else
            const hn::Full128<Distance> d;
            const auto first = hn::LoadU(d, in);
            const auto second = hn::LoadU(d, in + from_stride);
            const auto third = hn::LoadU(d, in + 2 * from_stride);
            const auto fourth = hn::LoadU(d, in + 3 * from_stride);
            const auto even_low = hn::InterleaveLower(d, first, third);
            const auto odd_low = hn::InterleaveLower(d, second, fourth);
            const auto even_high = hn::InterleaveUpper(d, first, third);
            const auto odd_high = hn::InterleaveUpper(d, second, fourth);
            hn::StoreU(hn::InterleaveLower(d, even_low, odd_low), d, out);
            hn::StoreU(hn::InterleaveUpper(d, even_low, odd_low), d, out + to_stride);
            hn::StoreU(hn::InterleaveLower(d, even_high, odd_high), d, out + 2 * to_stride);
            hn::StoreU(hn::InterleaveUpper(d, even_high, odd_high), d, out + 3 * to_stride);
#endif
        }
    }
}

void add_weighted(const Distance* row, std::size_t count, std::uint32_t weight, bool squared, std::uint64_t* sums) {
    std::size_t c = 0;
#if HWY_TARGET != HWY_SCALAR
    const hn::ScalableTag<std::uint64_t> wide;
    const hn::Rebind<Distance, decltype(wide)> half;
    const hn::Repartition<Distance, decltype(wide)> pairs;
    for (; c + hn::Lanes(wide) <= count; c += hn::Lanes(wide)) {
        auto value = hn::BitCast(pairs, hn::PromoteTo(wide, hn::LoadU(half, row + c)));
        if (squared) value = hn::BitCast(pairs, hn::MulEven(value, value));
        hn::StoreU(hn::Add(hn::LoadU(wide, sums + c), hn::MulEven(value, hn::Set(pairs, weight))), wide, sums + c);
    }
#endif
    for (; c < count; ++c) sums[c] += std::uint64_t{weight} * row[c] * (squared ? row[c] : 1);
}

std::size_t screen(const Distance* row, std::size_t count, bool squared, float limit, float spread, const float* limits,
                   const float* spreads, std::uint32_t* found) {
    const hn::ScalableTag<float> d;
    const hn::RebindToSigned<decltype(d)> whole;
    std::size_t total = 0;
    // Hits are rare, so they are collected as bits, with one branch for 64 columns.
    for (std::size_t first = 0; first < count; first += 64) {
        std::uint64_t hits = 0;
        for (std::size_t offset = 0; offset < 64; offset += hn::Lanes(d)) {
            const std::size_t c = first + offset;
            auto value = hn::ConvertTo(d, hn::LoadU(whole, reinterpret_cast<const std::int32_t*>(row + c)));
            if (squared) value = hn::Mul(value, value);
            const auto allowed = hn::Mul(hn::Max(hn::Set(d, limit), hn::LoadU(d, limits + c)),
                                         hn::Add(hn::Set(d, spread), hn::LoadU(d, spreads + c)));
            std::uint64_t bits = 0;
            hn::StoreMaskBits(d, hn::Le(value, allowed), reinterpret_cast<std::uint8_t*>(&bits));
            hits |= bits << offset;
        }
        if (count - first < 64) hits &= (std::uint64_t{1} << (count - first)) - 1;
        for (; hits != 0; hits &= hits - 1) found[total++] = static_cast<std::uint32_t>(first + std::countr_zero(hits));
    }
    return total;
}

}  // namespace pathmine::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pathmine {

HWY_EXPORT(narrow);
HWY_EXPORT(scale);
HWY_EXPORT(unpack);
HWY_EXPORT(transpose);
HWY_EXPORT(add_weighted);
HWY_EXPORT(screen);

void narrow_row(const Distance* row, std::size_t count, std::size_t cell_bytes, std::byte* cells) {
    HWY_DYNAMIC_DISPATCH(narrow)(row, count, cell_bytes, cells);
}

void scale_row(const Distance* row, std::size_t count, double unit, float* cells) {
    HWY_DYNAMIC_DISPATCH(scale)(row, count, unit, cells);
}

void pack_tile(const Tile& tile, std::size_t cell_bytes, std::byte* cells) {
    for (std::size_t r = 0; r < tile.rows(); ++r)
        narrow_row(tile[r], tile.columns(), cell_bytes, cells + r * tile.columns() * cell_bytes);
}

void unpack_tile(const std::byte* cells, std::size_t cell_bytes, Tile& tile) {
    HWY_DYNAMIC_DISPATCH(unpack)(cells, cell_bytes, tile);
}

void transpose_tile(const Tile& tile, Tile& transposed) {
    transposed.resize(tile.columns(), tile.rows());
    HWY_DYNAMIC_DISPATCH(transpose)(tile, transposed);
}

void add_weighted_row(const Distance* row, std::size_t count, std::uint32_t weight, bool squared, std::uint64_t* sums) {
    HWY_DYNAMIC_DISPATCH(add_weighted)(row, count, weight, squared, sums);
}

std::size_t screen_row(const Distance* row, std::size_t count, bool squared, float limit, float spread,
                       const float* limits, const float* spreads, std::uint32_t* found) {
    return HWY_DYNAMIC_DISPATCH(screen)(row, count, squared, limit, spread, limits, spreads, found);
}

}  // namespace pathmine
#endif
