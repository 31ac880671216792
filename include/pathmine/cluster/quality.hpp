#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <tuple>
#include <vector>

#include "pathmine/cluster/tiles.hpp"
#include "pathmine/cluster/tree.hpp"

namespace pathmine {

/// For each item and group, the exact weighted sum of the item's distances to the group's members.
struct GroupSums {
    Labels group_of;
    std::size_t groups = 0;
    std::vector<std::uint64_t> sums;  ///< One group after another.
    double distance_unit = 1;

    [[nodiscard]] std::uint64_t at(std::size_t item, std::size_t group) const {
        return sums[group * group_of.size() + item];
    }
};

/// Costs one sweep of the tiles, and 8 bytes for each item and group on every rank. Collective.
[[nodiscard]] GroupSums sum_by_group(Tiles& tiles, const Weights& weights, Labels group_of);

struct PartitionQuality {
    /// The mean silhouette width; a cluster of one patient scores 0. Under sampling weights it is ASWw (Studer 2013).
    double asw = 0;
    double r2 = 0;  ///< The share of the discrepancy that the clusters explain, on unsquared distances.
    double ch = 0;  ///< Calinski and Harabasz's pseudo-F, likewise.
    std::vector<double> silhouettes;  ///< By item.
    std::vector<Item> medoids;  ///< By cluster: the least sum of distances to the others; ties go to the least item.
    double asww = 0;            ///< ASWw, under any weights.
    double total_distance = 0;  ///< The weighted sum of the items' distances to their clusters' medoids.

    auto fields() { return std::tie(asw, r2, ch, silhouettes, medoids, asww, total_distance); }
};

/// Judges a partition whose clusters are unions of the groups, so one sweep serves every cut of a tree.
[[nodiscard]] PartitionQuality judge_partition(const GroupSums& sums, const Weights& weights,
                                               std::span<const std::uint32_t> cluster_of);

}  // namespace pathmine
