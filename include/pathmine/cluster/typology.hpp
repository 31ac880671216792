#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "pathmine/cluster/indices.hpp"
#include "pathmine/cluster/linkage.hpp"
#include "pathmine/cluster/quality.hpp"

namespace pathmine {

struct TypologyOptions {
    Linkage method = Linkage::ward;
    std::size_t least_k = 2;  ///< At least 1.
    std::size_t most_k = 10;  ///< At most the number of items.
    /// If not 0, the clusters are those of PAM, the best of so many starts: a random one, the tree's cut, BUILD, then
    /// more random ones. With one start, no tree is built.
    std::size_t pam_starts = 0;
    std::uint64_t seed = 1;
    bool all_indices = false;  ///< Costs one more sweep, which is several times slower.
};

struct CutQuality {
    std::size_t k;
    double asw;
    double r2;
    double ch;
    double asww;
    double total_distance;  ///< Of the patients to their medoids.
};

struct Typology {
    Tree tree;
    std::vector<CutQuality> cuts;      ///< For each k that was tried.
    std::vector<PairIndices> indices;  ///< Likewise, on request.
    std::size_t k = 0;                 ///< The best mean silhouette; the least k of any tie.
    Labels cluster_of;
    PartitionQuality quality;  ///< Of that k.
    bool follows_tree = true;  ///< Whether the clusters are a cut of the tree.

    auto fields() { return std::tie(tree, cuts, indices, k, cluster_of, quality, follows_tree); }
};

/// Builds the tree, and judges all its cuts from one more sweep. Collective: every rank gets the result.
[[nodiscard]] Typology find_typology(Tiles& tiles, const Weights& weights, const TypologyOptions& options);

/// What that is expected to take. Collective.
[[nodiscard]] LinkageCost estimate_typology(Tiles& tiles, const Weights& weights, const TypologyOptions& options);

}  // namespace pathmine
