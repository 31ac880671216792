#include "pathmine/cluster/typology.hpp"

#include <algorithm>
#include <cmath>

#include "cluster/kept_stripes.hpp"
#include "cluster/products.hpp"
#include "pathmine/cluster/medoids.hpp"

namespace pathmine {
namespace {

constexpr std::size_t columns_per_batch = 64;

std::size_t k_count(const TypologyOptions& options) {
    return options.most_k - options.least_k + 1;
}

std::size_t k_total(const TypologyOptions& options) {
    return k_count(options) * (options.least_k + options.most_k) / 2;
}

LinkageOptions linkage_options(const Tiles& tiles, const TypologyOptions& options) {
    const Executor& executor = tiles.executor();
    const std::size_t threads = divide_up(executor.workers(), executor.ranks());
    LinkageOptions linkage{
        .method = options.method, .later_sweeps = 1, .later_bytes = tiles.size() * (8 * options.most_k + 40 * threads)};
    if (options.pam_starts > 0) {
        const std::size_t columns = std::min(k_total(options), columns_per_batch + options.most_k);
        linkage.later_sweeps += 1;
        linkage.later_bytes += column_bytes(tiles.size()) * (columns + 3) + 12 * tiles.size() * k_count(options) +
                               swap_bytes(tiles.size(), options.pam_starts * k_count(options),
                                          options.pam_starts * k_total(options), executor);
    }
    if (options.all_indices) {
        const std::size_t steps = std::min<std::size_t>(distance_steps, tiles.distances().bound());
        linkage.later_sweeps += 1;
        const std::size_t at_once = std::min(partitions_per_sweep, k_count(options)) + 1;
        linkage.later_bytes +=
            (at_once * threads + 4) * 8 * steps + tiles.size() * (36 * at_once + 4 * k_count(options));
    }
    return linkage;
}

CutQuality summary_of(const PartitionQuality& quality) {
    return {quality.medoids.size(), quality.asw, quality.r2, quality.ch, quality.asww, quality.total_distance};
}

/// What each rank may keep of the distances for PAM. Collective.
std::uint64_t room_for_stripes(Tiles& tiles, const TypologyOptions& options) {
    if (!is_costly(tiles)) return 0;
    const std::uint64_t free = tiles.executor().free_bytes();
    const std::uint64_t spare = free - std::min(free, linkage_options(tiles, options).later_bytes);
    return tiles.executor().memory_is_reserved() ? spare / 4 * 3 : std::min<std::uint64_t>(spare / 2, 4ULL << 30U);
}

/// The best medoids for each k, given those of the tree's cuts.
std::vector<Medoids> best_medoids(Tiles& tiles, const Weights& weights, std::span<const std::vector<Item>> of_cuts,
                                  const TypologyOptions& options) {
    Executor& executor = tiles.executor();
    const Phase phase = executor.phase("swap medoids");
    const KeptStripes distances(tiles.distances(), room_for_stripes(tiles, options), executor);
    std::vector<Item> built;
    if (options.pam_starts > 2) {
        const Phase inner = executor.phase("build medoids");
        built = build_medoids(distances, weights, options.most_k, executor);
    }
    std::vector<std::vector<Item>> starts;
    for (std::size_t k = options.least_k; k <= options.most_k; ++k) {
        for (std::size_t start = 0; start < options.pam_starts; ++start) {
            starts.push_back(start == 1   ? of_cuts[k - options.least_k]
                             : start == 2 ? std::vector(built.data(), built.data() + k)
                                          : random_medoids(weights, k, options.seed, start));
        }
    }
    const std::vector<Medoids> ends = swap_medoids(distances, weights, starts, executor);
    std::vector<Medoids> best;
    for (std::size_t first = 0; first < ends.size(); first += options.pam_starts)
        best.push_back(std::ranges::min(std::span(ends).subspan(first, options.pam_starts), {}, &Medoids::total));
    return best;
}

/// Judges partitions that are not nested, several from one sweep, and keeps the best.
void judge_each(Tiles& tiles, const Weights& weights, std::span<const Labels> partitions, std::size_t least_k,
                Typology& result) {
    const std::size_t items = tiles.size();
    auto state = std::tie(result.cuts, result.k, result.quality);
    tiles.executor().repeat("Silhouettes", state, [&] {
        const std::size_t first = result.cuts.size();
        std::size_t end = first;
        std::vector<std::uint32_t> columns;
        for (; end < partitions.size() && columns.size() < columns_per_batch * items; ++end) {
            const std::size_t start = columns.size();
            columns.resize(start + (least_k + end) * items);
            for (std::size_t i = 0; i < items; ++i) columns[start + partitions[end][i] * items + i] = weights.units[i];
        }
        const std::vector<std::uint64_t> products = multiply(tiles, columns, Pairs::ordered, "Silhouettes");
        const std::uint64_t* next = products.data();
        for (std::size_t p = first; p < end; next += (least_k + p++) * items) {
            const std::size_t k = least_k + p;
            const GroupSums sums{partitions[p], k, {next, next + k * items}, tiles.distances().unit()};
            PartitionQuality quality = judge_partition(sums, weights, partitions[p]);
            result.cuts.push_back(summary_of(quality));
            if (p > 0 && quality.asw <= result.quality.asw) continue;
            result.k = k;
            result.quality = std::move(quality);
        }
        return end < partitions.size();
    });
}

/// Returns the partition for each k.
std::vector<Labels> use_medoids(Tiles& tiles, const Weights& weights, std::span<const Medoids> best, Typology& result) {
    std::vector<Labels> partitions;
    for (const Medoids& medoids : best)
        partitions.push_back(
            number_by_weight(nearest_medoids(tiles.distances(), medoids.items, tiles.executor()).medoid, weights));
    const std::size_t least_k = best.front().items.size();
    judge_each(tiles, weights, partitions, least_k, result);
    result.cluster_of = partitions[result.k - least_k];
    // Of two equally central members, only PAM's own is sure to be the nearest medoid of all its cluster.
    for (const Item medoid : best[result.k - least_k].items) result.quality.medoids[result.cluster_of[medoid]] = medoid;
    result.follows_tree = false;
    return partitions;
}

}  // namespace

Typology find_typology(Tiles& tiles, const Weights& weights, const TypologyOptions& options) {
    Executor& executor = tiles.executor();
    Typology result;
    const LinkageOptions linkage = linkage_options(tiles, options);
    if (options.pam_starts == 1) {
        executor.require_memory(linkage.later_bytes);
    } else {
        result.tree = build_tree(tiles, weights, linkage).tree;
    }

    const Phase phase = executor.phase("quality");
    const auto sum_finest_cut = [&] {
        return sum_by_group(tiles, weights, cut_tree(result.tree, options.most_k, weights));
    };
    const auto for_each_cut = [&](const auto& describe) {
        return executor.map({"Judging cuts", k_count(options)}, [&](std::size_t task) {
            return describe(cut_tree(result.tree, options.least_k + task, weights));
        });
    };
    std::vector<Labels> partitions;
    if (options.pam_starts > 0) {
        const auto starts = executor.remember("Medoids of the cuts", [&] {
            if (options.pam_starts == 1) return std::vector<std::vector<Item>>{};
            const GroupSums sums = sum_finest_cut();
            return for_each_cut([&](const Labels& cut) { return judge_partition(sums, weights, cut).medoids; });
        });
        partitions = use_medoids(tiles, weights, best_medoids(tiles, weights, starts, options), result);
    } else {
        const GroupSums sums = sum_finest_cut();
        result.cuts = for_each_cut([&](const Labels& cut) { return summary_of(judge_partition(sums, weights, cut)); });
        result.k = std::ranges::max_element(result.cuts, {}, &CutQuality::asw)->k;
        result.cluster_of = cut_tree(result.tree, result.k, weights);
        result.quality = judge_partition(sums, weights, result.cluster_of);
        for (std::size_t k = options.least_k; options.all_indices && k <= options.most_k; ++k)
            partitions.push_back(cut_tree(result.tree, k, weights));
    }
    if (options.all_indices) result.indices = pair_indices(tiles, weights, partitions);
    return result;
}

LinkageCost estimate_typology(Tiles& tiles, const Weights& weights, const TypologyOptions& options) {
    const LinkageOptions linkage = linkage_options(tiles, options);
    LinkageCost cost = options.pam_starts == 1 ? LinkageCost{0, linkage.later_bytes, linkage.later_bytes}
                                               : estimate_tree(tiles, weights, linkage);
    const auto workers = static_cast<double>(tiles.executor().workers());
    const auto items = static_cast<double>(tiles.size());
    cost.seconds += 5e-9 * items * static_cast<double>((k_count(options) + 1) * (10 + options.most_k)) / workers;
    if (options.pam_starts > 0) {
        // In passes over all ordered pairs. The slowest start sets the number for the swaps.
        const auto descents = static_cast<double>(options.pam_starts * k_count(options));
        const double passes = (options.pam_starts > 2 ? 3 : 0) + 2.5 + std::log2(descents) / 2;
        const std::uint64_t whole =
            divide_up(tiles.blocks(), tiles.executor().ranks()) * KeptStripes::stripe_bytes(tiles.size());
        const std::uint64_t kept = std::min(whole, room_for_stripes(tiles, options));
        const double computed = passes - (passes - 1) * static_cast<double>(kept) / static_cast<double>(whole);
        cost.seconds += items * items * (computed * tiles.seconds_per_pair() + descents * 0.15e-9) / workers;
        cost.bytes += kept;
    }
    if (options.all_indices) cost.seconds += items * items * 2e-9 / workers;
    return cost;
}

}  // namespace pathmine
