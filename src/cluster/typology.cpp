#include "pathmine/cluster/typology.hpp"

#include <algorithm>

namespace pathmine {
namespace {

LinkageOptions linkage_options(const Tiles& tiles, const TypologyOptions& options) {
    const Executor& executor = tiles.executor();
    const std::size_t threads = divide_up(executor.workers(), executor.ranks());
    return {
        .method = options.method, .later_sweeps = 1, .later_bytes = tiles.size() * (8 * options.most_k + 40 * threads)};
}

}  // namespace

Typology find_typology(Tiles& tiles, const Weights& weights, const TypologyOptions& options) {
    Executor& executor = tiles.executor();
    Typology result;
    result.tree = build_tree(tiles, weights, linkage_options(tiles, options)).tree;

    const Phase phase = executor.phase("quality");
    const GroupSums sums = sum_by_group(tiles, weights, cut_tree(result.tree, options.most_k, weights));
    result.cuts = executor.map({"Judging cuts", options.most_k - options.least_k + 1}, [&](std::size_t task) {
        const std::size_t k = options.least_k + task;
        const PartitionQuality quality = judge_partition(sums, weights, cut_tree(result.tree, k, weights));
        return CutQuality{k, quality.asw, quality.r2, quality.ch};
    });
    result.k = std::ranges::max_element(result.cuts, {}, &CutQuality::asw)->k;
    result.cluster_of = cut_tree(result.tree, result.k, weights);
    result.quality = judge_partition(sums, weights, result.cluster_of);
    return result;
}

LinkageCost estimate_typology(Tiles& tiles, const Weights& weights, const TypologyOptions& options) {
    LinkageCost cost = estimate_tree(tiles, weights, linkage_options(tiles, options));
    const auto judged =
        static_cast<double>(tiles.size() * (options.most_k - options.least_k + 2) * (10 + options.most_k));
    cost.seconds += 5e-9 * judged / static_cast<double>(tiles.executor().workers());
    return cost;
}

}  // namespace pathmine
