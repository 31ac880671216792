#include "pathmine/cluster/stability.hpp"

#include <algorithm>
#include <cmath>

#include "cluster/subset.hpp"
#include "pathmine/core/random.hpp"

namespace pathmine {
namespace {

constexpr std::uint64_t bootstrap_stream = 1U << 20U;  ///< Beyond those of the starts of PAM.

std::vector<double> best_jaccards(const CaseSubset& drawn, const Weights& weights, const Labels& before,
                                  const Labels& after, std::size_t k) {
    std::vector<double> both(k * k);
    std::vector<double> old_sizes(k);
    std::vector<double> new_sizes(k);
    for (std::size_t item = 0; item < after.size(); ++item) {
        const std::size_t old = before[drawn.members[item]];
        both[old * k + after[item]] += weights.units[item];
        old_sizes[old] += weights.units[item];
        new_sizes[after[item]] += weights.units[item];
    }
    std::vector<double> best(k, NAN);
    for (std::size_t cell = 0; cell < both.size(); ++cell) {
        if (both[cell] == 0) continue;
        best[cell / k] =
            std::fmax(best[cell / k], both[cell] / (old_sizes[cell / k] + new_sizes[cell % k] - both[cell]));
    }
    return best;
}

}  // namespace

std::vector<std::vector<double>> map_replicates(
    Replicates replicates, Executor& executor,
    const std::function<std::vector<double>(std::size_t, Executor&)>& compute) {
    // A budget that nobody set stays unset, so that the work remains frugal; but then ranks must not each take it all.
    const bool shared = executor.memory_is_reserved() || executor.ranks() > 1;
    const std::size_t count = replicates.count;
    std::vector<std::vector<double>> results;
    executor.repeat("Replicates", results, [&] {
        if (replicates.together) {
            results.push_back(compute(results.size(), executor));
            return results.size() < count;
        }
        std::vector<double> mine;
        executor.on_every_rank([&] {
            if (results.size() + executor.rank() >= count) return;
            Executor alone(
                {.threads = executor.threads(), .memory_bytes = shared ? executor.memory_bytes() : 0, .alone = true});
            mine = compute(results.size() + executor.rank(), alone);
        });
        for (std::vector<double>& of_rank : executor.all_gather(std::move(mine))) {
            if (results.size() < count) results.push_back(std::move(of_rank));
        }
        return results.size() < count;
    });
    return results;
}

std::vector<ClusterStability> bootstrap_clusters(const Dissimilarity& distances, const Cases& cases,
                                                 const Labels& cluster_of, TypologyOptions options,
                                                 Replicates replicates, Executor& executor) {
    const std::size_t k = std::ranges::max(cluster_of) + std::size_t{1};
    options.all_indices = false;
    const auto jaccards = map_replicates(replicates, executor, [&](std::size_t replicate, Executor& own) {
        RandomStream random(options.seed, replicate, bootstrap_stream);
        std::vector<std::uint32_t> chosen(cases.size());
        for (std::uint32_t& i : chosen) i = static_cast<std::uint32_t>(random.below(cases.size()));
        std::ranges::sort(chosen);
        const CaseSubset drawn(cases, chosen);
        const std::vector<double> units(drawn.cases.units.begin(), drawn.cases.units.end());
        const Weights weights = pool_weights(drawn.cases.items, units, drawn.members.size());
        const SubsetDistances within(distances, drawn.members);
        Tiles tiles(within, own);
        options.least_k = options.most_k = std::min(k, within.size());
        const Labels again = within.size() == 1 ? Labels{0} : find_typology(tiles, weights, options).cluster_of;
        return best_jaccards(drawn, weights, cluster_of, again, k);
    });
    std::vector<ClusterStability> stability;
    for (std::size_t c = 0; c < k; ++c) {
        ClusterStability sums;
        double count = 0;
        for (const std::vector<double>& replicate : jaccards) {
            if (std::isnan(replicate[c])) continue;
            count += 1;
            sums.jaccard += replicate[c];
            sums.dissolved += replicate[c] <= 0.5 ? 1 : 0;
            sums.recovered += replicate[c] > 0.75 ? 1 : 0;
        }
        stability.push_back({sums.jaccard / count, sums.dissolved / count, sums.recovered / count});
    }
    return stability;
}

}  // namespace pathmine
