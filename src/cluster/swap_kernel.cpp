#include "cluster/swap_kernel.hpp"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cluster/swap_kernel.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace pathmine::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// Sums over one medoid's items, for four vectors of candidates, in registers.
template <class Sum>
HWY_INLINE void add_group(const Tile& tile, std::span<const Served> items, std::uint64_t* HWY_RESTRICT totals,
                          std::uint64_t* HWY_RESTRICT losses) {
    using Tag = hn::CappedTag<Sum, 64 / sizeof(Sum)>;
    constexpr Tag d;
    constexpr hn::Rebind<Distance, Tag> cells;
    constexpr std::size_t lanes = hn::MaxLanes(d);
    const auto weighted = [&](auto distances, std::uint32_t weight) {
        if constexpr (sizeof(Sum) == sizeof(Distance)) {
            return hn::Mul(distances, hn::Set(d, weight));
        } else {
#if HWY_TARGET == HWY_SCALAR
            return hn::MulEven(distances, hn::Set(cells, weight));
#else
            const hn::Repartition<Distance, Tag> pairs;
            return hn::MulEven(hn::BitCast(pairs, hn::PromoteTo(d, distances)), hn::Set(pairs, weight));
#endif
        }
    };
    for (std::size_t first = 0; first < tile.columns(); first += 4 * lanes) {
        hn::Vec<Tag> kept[4];
        hn::Vec<Tag> removed[4];
        for (std::size_t v = 0; v < 4; ++v) kept[v] = removed[v] = hn::Zero(d);
        for (const Served& item : items) {
            const Distance* row = tile[item.row] + first;
#pragma GCC unroll 4
            for (std::size_t v = 0; v < 4; ++v) {
                const auto found = hn::LoadU(cells, row + v * lanes);
                kept[v] = hn::Add(kept[v], weighted(hn::Min(found, hn::Set(cells, item.nearest)), item.weight));
                removed[v] = hn::Add(removed[v], weighted(hn::Min(found, hn::Set(cells, item.second)), item.weight));
            }
        }
        Sum both[8 * lanes];
#pragma GCC unroll 4
        for (std::size_t v = 0; v < 4; ++v) {
            hn::StoreU(kept[v], d, both + v * lanes);
            hn::StoreU(hn::Sub(removed[v], kept[v]), d, both + (4 + v) * lanes);
        }
        for (std::size_t c = 0; c < 4 * lanes; ++c) totals[first + c] += both[c];
        for (std::size_t c = 0; c < 4 * lanes; ++c) losses[first + c] += both[4 * lanes + c];
    }
}

void swap_costs(const Tile& tile, std::span<const Served> items, bool narrow, std::uint64_t* sums) {
    for (auto first = items.begin(), end = first; first != items.end(); first = end) {
        end = std::ranges::upper_bound(first, items.end(), first->medoid, {}, &Served::medoid);
        std::uint64_t* losses = sums + (first->medoid + std::size_t{1}) * Tile::side;
        if (narrow) {
            add_group<std::uint32_t>(tile, {first, end}, sums, losses);
        } else {
            add_group<std::uint64_t>(tile, {first, end}, sums, losses);
        }
    }
}

}  // namespace pathmine::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pathmine {

HWY_EXPORT(swap_costs);

void add_swap_costs(const Tile& tile, std::span<const Served> items, bool narrow, std::uint64_t* sums) {
    HWY_DYNAMIC_DISPATCH(swap_costs)(tile, items, narrow, sums);
}

}  // namespace pathmine
#endif
