#include "pathmine/cluster/quality.hpp"

#include <algorithm>
#include <limits>
#include <mutex>

#include "cluster/products.hpp"
#include "cluster/tile_kernels.hpp"

namespace pathmine {
namespace {

struct ClusterTotals {
    std::uint64_t units = 0;
    std::uint64_t rows = 0;
    __uint128_t within = 0;  ///< Over ordered pairs.
    std::uint64_t least_sum = std::numeric_limits<std::uint64_t>::max();
};

double silhouette(double inside, double outside) {
    return inside == outside ? 0 : (outside - inside) / std::max(inside, outside);
}

/// The width that the weights call for, and the one that counts the patient in its own cluster.
std::pair<double, double> silhouettes(std::span<const std::uint64_t> sums, std::span<const ClusterTotals> clusters,
                                      std::size_t own, const Weights& weights) {
    // A frequency weight counts patients, one of whom is this one.
    const auto units = static_cast<double>(clusters[own].units);
    const double others = units - (weights.sampling ? 0 : 1 / weights.unit);
    if (clusters.size() == 1 || others <= 1e-6 || (weights.sampling && clusters[own].rows == 1)) return {0, 0};
    double outside = std::numeric_limits<double>::infinity();
    for (std::size_t c = 0; c < clusters.size(); ++c) {
        if (c != own)
            outside = std::min(outside, static_cast<double>(sums[c]) / static_cast<double>(clusters[c].units));
    }
    const auto inside = static_cast<double>(sums[own]);
    return {silhouette(inside / others, outside), silhouette(inside / units, outside)};
}

}  // namespace

GroupSums sum_by_group(Tiles& tiles, const Weights& weights, Labels group_of) {
    Executor& executor = tiles.executor();
    const std::size_t items = tiles.size();
    const std::size_t groups = std::ranges::max(group_of) + std::size_t{1};
    GroupSums result{std::move(group_of), groups, std::vector<std::uint64_t>(groups * items), tiles.distances().unit()};
    std::vector<std::mutex> locks(tiles.blocks());
    const auto add_rows = [&](const Tile& tile, std::size_t first_row, std::size_t first_column) {
        const std::scoped_lock lock(locks[first_column / Tile::side]);
        for (std::size_t r = 0; r < tile.rows(); ++r) {
            add_weighted_row(tile[r], tile.columns(), weights.units[first_row + r], false,
                             &result.sums[result.group_of[first_row + r] * items + first_column]);
        }
    };
    std::vector<Tile> mirrors(executor.threads());
    const auto add_tile = [&](const TilePlace& place, Tile& tile, std::size_t thread) {
        add_rows(tile, place.first_row, place.first_column);
        if (place.on_diagonal()) return;
        transpose_tile(tile, mirrors[thread]);
        add_rows(mirrors[thread], place.first_column, place.first_row);
    };
    tiles.sweep("Silhouettes", add_tile, partial_sums(executor, result.sums));
    sum_in_parts(executor, result.sums);
    return result;
}

PartitionQuality judge_partition(const GroupSums& sums, const Weights& weights,
                                 std::span<const std::uint32_t> cluster_of) {
    std::vector<ClusterTotals> clusters(std::ranges::max(cluster_of) + std::size_t{1});
    std::vector<std::uint32_t> cluster_of_group(sums.groups);
    for (std::size_t item = 0; item < cluster_of.size(); ++item) {
        cluster_of_group[sums.group_of[item]] = cluster_of[item];
        clusters[cluster_of[item]].units += weights.units[item];
        clusters[cluster_of[item]].rows += weights.rows[item];
    }

    PartitionQuality quality{.silhouettes = {}, .medoids = std::vector<Item>(clusters.size())};
    __uint128_t overall = 0;
    std::vector<std::uint64_t> to_cluster(clusters.size());
    for (Item item = 0; item < cluster_of.size(); ++item) {
        std::ranges::fill(to_cluster, 0);
        std::uint64_t to_all = 0;
        for (std::size_t group = 0; group < sums.groups; ++group) {
            to_cluster[cluster_of_group[group]] += sums.at(item, group);
            to_all += sums.at(item, group);
        }
        const std::uint32_t own = cluster_of[item];
        overall += __uint128_t{to_all} * weights.units[item];
        clusters[own].within += __uint128_t{to_cluster[own]} * weights.units[item];
        if (to_cluster[own] < clusters[own].least_sum) {
            clusters[own].least_sum = to_cluster[own];
            quality.medoids[own] = item;
        }
        const auto [width, with_itself] = silhouettes(to_cluster, clusters, own, weights);
        quality.silhouettes.push_back(width);
        quality.asw += width * weights.units[item];
        quality.asww += with_itself * weights.units[item];
    }

    const auto units = static_cast<double>(weights.total());
    const auto k = static_cast<double>(clusters.size());
    const double total = static_cast<double>(overall) / units;
    double within = 0;
    for (const ClusterTotals& cluster : clusters) {
        within += static_cast<double>(cluster.within) / static_cast<double>(cluster.units);
        quality.total_distance += static_cast<double>(cluster.least_sum);
    }
    quality.total_distance *= weights.unit * sums.distance_unit;
    quality.asww /= units;
    const double freedom = units * weights.unit - k;
    quality.asw /= units;
    quality.r2 = 1 - within / total;
    quality.ch =
        freedom > 0 ? (total - within) / (k - 1) / (within / freedom) : std::numeric_limits<double>::quiet_NaN();
    return quality;
}

}  // namespace pathmine
