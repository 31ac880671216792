#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "pathmine/cluster/tiles.hpp"
#include "pathmine/cluster/tree.hpp"

namespace pathmine {

/// The indices of Studer (2013) that need more than sums of distances. As in WeightedCluster, pairs are ordered and
/// include each patient with itself, so whole weights give what repeated rows would.
struct PairIndices {
    double pbc;   ///< The correlation of the distance with lying in different clusters.
    double hg;    ///< Hubert's gamma.
    double hgsd;  ///< Somers' D, with half of the ties in its divisor.
    double hc;    ///< Hubert's C; lower is better.
    double chsq;  ///< The pseudo-F on squared distances.
    double r2sq;
};

/// `hg`, `hgsd` and `hc` rank the distances in at most this many equal steps, which is exact for fewer values.
inline constexpr std::size_t distance_steps = 1U << 18U;
/// So many partitions share a sweep.
inline constexpr std::size_t partitions_per_sweep = 12;

/// Collective.
[[nodiscard]] std::vector<PairIndices> pair_indices(Tiles& tiles, const Weights& weights,
                                                    std::span<const Labels> partitions);

/// The adjusted Rand index (Hubert and Arabie 1985) of two labellings of the same patients: 1 if they agree, and about
/// 0 by chance.
[[nodiscard]] double adjusted_rand(std::span<const std::uint32_t> first, std::span<const std::uint32_t> second);

}  // namespace pathmine
