#include "pathmine/cluster/linkage.hpp"

#include <fmt/format.h>
#include <malloc.h>

#include <algorithm>
#include <optional>

#include "cluster/dense.hpp"
#include "cluster/link_sums.hpp"
#include "cluster/merger.hpp"
#include "cluster/planner.hpp"
#include "cluster/spanning.hpp"
#include "pathmine/core/text.hpp"

namespace pathmine {
namespace {

/// What the forest, the tree and each thread's tiles take under any plan.
std::uint64_t fixed_bytes(const Tiles& tiles) {
    const Executor& executor = tiles.executor();
    const std::uint64_t messages = executor.ranks() > 1 ? 24U << 20U : 0;
    return 350 * tiles.size() + (4U << 20U) * divide_up(executor.workers(), executor.ranks()) + messages;
}

Workload workload(Tiles& tiles, const Forest& forest, const LinkageOptions& options) {
    Executor& executor = tiles.executor();
    const double seconds_per_pair = tiles.seconds_per_pair();
    return {.items = static_cast<double>(tiles.size()),
            .seconds_per_pair = seconds_per_pair,
            .sketched = tiles.distances().sketches() != nullptr && options.method != Linkage::single,
            .sum_bytes = forest.narrow() ? 8.0 : 16.0,
            .cell_bytes = static_cast<double>(cell_bytes(tiles.distances())),
            .all_tiles_bytes = static_cast<double>(tiles.bytes_to_keep_all()),
            .later_sweeps = static_cast<double>(options.later_sweeps),
            .later_bytes = static_cast<double>(options.later_bytes),
            .ranks = static_cast<double>(executor.ranks()),
            .workers = static_cast<double>(executor.workers()),
            .budget_bytes = static_cast<double>(executor.free_bytes()) - static_cast<double>(fixed_bytes(tiles)),
            .frugal = !executor.memory_is_reserved()};
}

/// Computes the sums that the lists lack, as tasks on all ranks.
std::vector<Sum> fill_gaps(const Forest& forest, std::span<const Gap> gaps, Tiles& tiles) {
    // The gaps of one node make one tile, and a task takes tiles until it is worth its overhead.
    std::vector<std::size_t> starts;
    std::uint64_t pairs = UINT32_MAX;
    for (std::size_t i = 0; i < gaps.size(); ++i) {
        if (pairs > 20'000 && (i == 0 || gaps[i].own != gaps[i - 1].own || pairs > 500'000)) {
            starts.push_back(i);
            pairs = 0;
        }
        pairs += forest.size(gaps[i].own) * forest.size(gaps[i].other) + 16;
    }
    starts.push_back(gaps.size());

    const auto parts = tiles.executor().map({"Merging", starts.size() - 1, Placement::owner}, [&](std::size_t task) {
        thread_local Tile tile;
        std::vector<Sum> all;
        std::vector<Sum> sums;
        std::vector<Node> others;
        for (std::size_t next = starts[task]; next < starts[task + 1];) {
            const Node node = gaps[next].own;
            for (others.clear(); next < starts[task + 1] && gaps[next].own == node; ++next)
                others.push_back(gaps[next].other);
            const Members one(forest, {&node, 1});
            const Members many(forest, others);
            const bool one_is_wider = one.items.size() > many.items.size();  // Columns fill the SIMD lanes.
            link_sums(forest, tiles.distances(), one_is_wider ? many : one, one_is_wider ? one : many, tile, sums);
            all.insert(all.end(), sums.begin(), sums.end());
        }
        return all;
    });
    std::vector<Sum> sums;
    for (const std::vector<Sum>& part : parts) sums.insert(sums.end(), part.begin(), part.end());
    return sums;
}

/// The coordinator merges; the other ranks follow its merges, and help with the gaps.
void merge_from_lists(Forest& forest, std::vector<Neighbours> lists, Tiles& tiles) {
    Executor& executor = tiles.executor();
    std::optional<Merger> merger;
    if (executor.is_coordinator()) merger.emplace(forest, std::move(lists), executor);
    // Once clusters are large, their gaps cost more than the next pass, which brings fresh lists for all.
    std::uint64_t pairs_left = pair_count(forest.items()) / 4 + 100'000;
    std::vector<Sum> sums;
    while (true) {
        const std::size_t known = forest.merges().size();
        const auto [merges, gaps] = executor.from_coordinator([&] {
            if (!sums.empty()) merger->supply(sums);
            std::vector<Gap> wanted = merger->advance();
            std::uint64_t pairs = 0;
            for (const Gap& gap : wanted) pairs += forest.size(gap.own) * forest.size(gap.other);
            if (pairs > pairs_left) wanted.clear();
            pairs_left -= std::min(pairs, pairs_left);
            return std::pair(forest.merges_after(known), std::move(wanted));
        });
        if (!executor.is_coordinator()) {
            for (const Link& link : merges) forest.merge(link);
        }
        if (gaps.empty()) return;
        const Phase phase = executor.phase("sums on demand");
        sums = fill_gaps(forest, gaps, tiles);
    }
}

void make_pass(Forest& forest, Tiles& tiles, const PassPlan& plan, std::size_t number) {
    Executor& executor = tiles.executor();
    const Phase listing = executor.phase(fmt::format("pass {}", number));
    const std::string name = fmt::format("Tree, pass {} ({} clusters)", number, format_count(forest.root_count()));
    std::vector<Neighbours> lists = find_neighbours(forest, tiles, plan, name);
    const Phase merging = executor.phase("merge from lists");
    if (forest.method() == Linkage::single) {
        grow_spanning_forest(forest, std::move(lists), executor);
    } else {
        merge_from_lists(forest, std::move(lists), tiles);
    }
    malloc_trim(0);  // The lists were many small blocks, which the allocator would keep from the next step.
}

PassPlan next_pass(const Workload& work, const Forest& forest, const LinkageOptions& options,
                   std::uint64_t kept_bytes) {
    const Plan plan = next_plan(work, forest.root_count(), kept_bytes);
    const bool dense = options.dense_limit ? forest.root_count() <= *options.dense_limit : plan.neighbours == 0;
    const bool sweeps = options.sweeps.value_or(plan.sweeps);
    if (dense || forest.root_count() == 1) return {0, sweeps};
    return {options.neighbours.value_or(plan.neighbours > 0 ? plan.neighbours : 32), sweeps};
}

}  // namespace

LinkageCost estimate_tree(Tiles& tiles, const Weights& weights, const LinkageOptions& options) {
    if (tiles.size() < 2) return {0, options.later_bytes, options.later_bytes};
    const Workload work = workload(tiles, Forest(options.method, weights, tiles.distances().bound()), options);
    const Plan plan = first_plan(work);
    const std::uint64_t fixed = fixed_bytes(tiles);
    return {.seconds = plan.seconds, .bytes = fixed + plan.bytes, .least_bytes = fixed + least_plan_bytes(work)};
}

LinkageResult build_tree(Tiles& tiles, const Weights& weights, const LinkageOptions& options) {
    if (tiles.size() < 2) return {};
    Executor& executor = tiles.executor();
    Forest forest(options.method, weights, tiles.distances().bound());
    executor.require_memory(fixed_bytes(tiles) + least_plan_bytes(workload(tiles, forest, options)));
    const Workload work = workload(tiles, forest, options);
    const std::uint64_t kept_bytes =
        executor.from_coordinator([&] { return options.kept_bytes.value_or(first_plan(work).kept_bytes); });
    tiles.keep(kept_bytes);

    // A pass leaves its merges; the dense finish leaves the tree.
    std::tuple<std::vector<Link>, std::size_t, Tree> state;
    executor.repeat("tree", state, [&] {
        auto& [merges, passes, tree] = state;
        for (const Link& link : std::span(merges).subspan(forest.merges().size())) forest.merge(link);
        // Ranks may round the plan differently, so the coordinator's holds.
        PassPlan pass = executor.from_coordinator([&] { return next_pass(work, forest, options, kept_bytes); });
        // Either way fits any budget, and only the way already begun can use what was saved of it.
        pass.sweeps = executor.remember(pass.neighbours == 0 ? "finish" : "pass", [&] { return pass.sweeps; });
        merges = {};
        if (pass.neighbours == 0) {
            finish_densely(forest, tiles, pass.sweeps);
            tree = executor.from_coordinator([&] { return forest.tree(tiles.distances().unit()); });
            return false;
        }
        make_pass(forest, tiles, pass, ++passes);
        merges = forest.merges_after(0);
        return true;
    });
    return {std::move(std::get<Tree>(state)), std::get<std::size_t>(state)};
}

}  // namespace pathmine
