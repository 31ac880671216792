#include "trends/share_kernel.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "trends/share_kernel.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace pathmine::trends::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Floats = hn::ScalableTag<float>;

std::size_t float_lanes() {
    return hn::Lanes(Floats());
}

// Four orders by three columns make twelve running sums, which with their operands fill AVX2's registers.
HWY_INLINE void add_pass(const LaneBlock& block, std::size_t pass, const std::uint32_t* order, float* shares) {
    const Floats d;
    const std::size_t lanes = hn::Lanes(d);
    const float* columns = block.columns + pass * block.periods * columns_per_pass * lanes;
    hn::Vec<Floats> sums[orders_per_pass][columns_per_pass];
    for (auto& of_order : sums) {
        for (auto& sum : of_order) sum = hn::Zero(d);
    }
    // A period and its mirror image share their products, which halves them. That leaves at most the middle one.
    std::size_t t = 0;
    const std::size_t pairs = block.mirrored ? block.periods / 2 : 0;
    for (const std::uint32_t* mirror = order + block.periods * orders_per_pass; t < pairs;
         ++t, order += orders_per_pass, columns += columns_per_pass * lanes) {
        mirror -= orders_per_pass;
        for (std::size_t o = 0; o < orders_per_pass; ++o) {
            const auto early = hn::Load(d, block.values + order[o]);
            const auto late = hn::Load(d, block.values + mirror[o]);
            const hn::Vec<Floats> folded[2] = {hn::Sub(early, late), hn::Add(early, late)};
            for (std::size_t c = 0; c < columns_per_pass; ++c)
                sums[o][c] = hn::MulAdd(folded[c % 2], hn::Load(d, columns + c * lanes), sums[o][c]);
        }
    }
    for (; t < block.periods - pairs; ++t, order += orders_per_pass, columns += columns_per_pass * lanes) {
        for (std::size_t o = 0; o < orders_per_pass; ++o) {
            const auto value = hn::Load(d, block.values + order[o]);
            for (std::size_t c = 0; c < columns_per_pass; ++c)
                sums[o][c] = hn::MulAdd(value, hn::Load(d, columns + c * lanes), sums[o][c]);
        }
    }
    for (std::size_t o = 0; o < orders_per_pass; ++o) {
        auto share = pass == 0 ? hn::Zero(d) : hn::Load(d, shares + o * lanes);
        for (std::size_t c = 0; c < columns_per_pass; ++c) share = hn::MulAdd(sums[o][c], sums[o][c], share);
        hn::Store(share, d, shares + o * lanes);
    }
}

void bin_lanes(const LaneBlock& block, std::span<const std::uint32_t> orders, std::int32_t* bins) {
    const Floats d;
    const hn::RebindToSigned<Floats> whole;
    const std::size_t lanes = hn::Lanes(d);
    HWY_ALIGN float shares[orders_per_pass * hn::MaxLanes(d)] = {};
    for (std::size_t at = 0; at < orders.size(); at += orders_per_pass * block.periods) {
        for (std::size_t pass = 0; pass < block.passes; ++pass) add_pass(block, pass, &orders[at], shares);
        for (std::size_t o = 0; o < orders_per_pass; ++o, bins += lanes) {
            const auto scaled = hn::Mul(hn::Load(d, shares + o * lanes), hn::Set(d, share_bins));
            hn::StoreU(hn::Min(hn::ConvertTo(whole, scaled), hn::Set(whole, share_bins - 1)), whole, bins);
        }
    }
}

}  // namespace pathmine::trends::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pathmine::trends {

HWY_EXPORT(float_lanes);
HWY_EXPORT(bin_lanes);

std::size_t kernel_lanes() {
    return HWY_DYNAMIC_DISPATCH(float_lanes)();
}

void bin_shares(const LaneBlock& block, std::span<const std::uint32_t> orders, std::int32_t* bins) {
    HWY_DYNAMIC_DISPATCH(bin_lanes)(block, orders, bins);
}

}  // namespace pathmine::trends
#endif
