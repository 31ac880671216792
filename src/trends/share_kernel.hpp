#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace pathmine::trends {

/// A permutation's R² is rounded down to a multiple of 1 / share_bins.
inline constexpr std::int32_t share_bins = 1 << 16;
inline constexpr std::size_t columns_per_pass = 3;
inline constexpr std::size_t orders_per_pass = 4;

/// How many series the kernel takes at once on this processor.
[[nodiscard]] std::size_t kernel_lanes();

/// Series of one length, one in each lane, each with its own basis. Series and columns have length one.
struct LaneBlock {
    const float* values;   ///< By period, then lane.
    const float* columns;  ///< By pass, period, column of the pass, then lane. The last pass is padded with zeros.
    std::size_t periods;
    std::size_t passes;
    bool mirrored;  ///< Each pass has an odd, an even and an odd column: read backwards, they change sign or stay.
};

/// Writes the bin of each reordered series' R², by order and then lane. `orders` holds groups of `orders_per_pass`,
/// by period and then order; an entry is the period to take, times the lanes.
void bin_shares(const LaneBlock& block, std::span<const std::uint32_t> orders, std::int32_t* bins);

}  // namespace pathmine::trends
