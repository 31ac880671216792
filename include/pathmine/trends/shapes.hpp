#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <tuple>
#include <vector>

#include "pathmine/cluster/tree.hpp"
#include "pathmine/data/series.hpp"
#include "pathmine/parallel/executor.hpp"

namespace pathmine {

enum class Correlation : std::uint8_t {
    spearman,  ///< Sees order alone: all rising curves are alike.
    pearson,
};

enum class Curves : std::uint8_t { smoothed, raw };

struct ShapeOptions {
    Correlation correlation = Correlation::spearman;
    Curves curves = Curves::smoothed;
    double threshold = 0.75;  ///< From 0 to below 1.
    std::size_t basis = 0;    ///< Of the smoother, as in `ChangeOptions`.
    std::uint64_t most_iterations = 100;
};

enum class ShapeStatus : std::uint8_t {
    converged,  ///< No two centres correlate above the threshold.
    cycle,      ///< Pruning undid the merges, and an earlier partition came back.
    limit,
};

struct Shapes {
    Labels cluster_of;                         ///< For each of the given areas; numbered by falling size.
    std::vector<double> correlation;           ///< Of each area's curve with its centre. Above the threshold.
    std::vector<std::vector<double>> centres;  ///< The mean of each cluster's centred curves, at all periods.
    ShapeStatus status = ShapeStatus::converged;
    std::size_t iterations = 0;
    std::size_t close_pairs = 0;  ///< Of centres that still correlate above the threshold.

    auto fields() { return std::tie(cluster_of, correlation, centres, status, iterations, close_pairs); }
};

/// Groups testable areas by the shape of their change, by iterative hierarchical clustering: it cuts a
/// complete-linkage tree at the best silhouette, then merges close centres and prunes poor members in turn.
/// A missing period takes the straight line between its neighbours, or the nearest value at either end.
/// Time is quadratic in the areas, and memory linear. Collective: every rank gets the result.
[[nodiscard]] Shapes cluster_shapes(const Series& series, std::span<const std::size_t> areas,
                                    const ShapeOptions& options, Executor& executor);

}  // namespace pathmine
