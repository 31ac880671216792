#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

#include "pathmine/cluster/cases.hpp"
#include "pathmine/cluster/typology.hpp"

namespace pathmine {

struct Replicates {
    std::size_t count = 0;
    /// Whether all ranks work on each in turn, with checkpoints inside it. If not, each rank takes its own, which costs
    /// fewer messages, but a stop has to wait for them. It never changes the result.
    bool together = false;
};

/// `compute(r, executor)` for each replicate r, in order, where `executor` has the ranks that work on it. Collective.
[[nodiscard]] std::vector<std::vector<double>> map_replicates(
    Replicates replicates, Executor& executor,
    const std::function<std::vector<double>(std::size_t, Executor&)>& compute);

struct ClusterStability {
    double jaccard = 0;    ///< The mean over the replicates.
    double dissolved = 0;  ///< The share of replicates at or below 0.5.
    double recovered = 0;  ///< The share above 0.75.
};

/// Hennig's (2007) bootstrap: draws the cases with replacement, makes as many clusters again, and finds each original
/// cluster's best Jaccard similarity among the drawn cases. A replicate that draws none of a cluster does not count for
/// it. Costs one typology for each replicate. Collective.
[[nodiscard]] std::vector<ClusterStability> bootstrap_clusters(const Dissimilarity& distances, const Cases& cases,
                                                               const Labels& cluster_of, TypologyOptions options,
                                                               Replicates replicates, Executor& executor);

}  // namespace pathmine
