#pragma once

#include <cstddef>
#include <vector>

#include "pathmine/cluster/linkage.hpp"
#include "pathmine/cluster/quality.hpp"

namespace pathmine {

struct TypologyOptions {
    Linkage method = Linkage::ward;
    std::size_t least_k = 2;  ///< At least 1.
    std::size_t most_k = 10;  ///< At most the number of items.
};

struct CutQuality {
    std::size_t k;
    double asw;
    double r2;
    double ch;
};

struct Typology {
    Tree tree;
    std::vector<CutQuality> cuts;  ///< For each k that was tried.
    std::size_t k = 0;             ///< The best mean silhouette; the least k of any tie.
    Labels cluster_of;
    PartitionQuality quality;  ///< Of that cut.
};

/// Builds the tree, and judges all its cuts from one more sweep. Collective: every rank gets the result.
[[nodiscard]] Typology find_typology(Tiles& tiles, const Weights& weights, const TypologyOptions& options);

/// What that is expected to take. Collective.
[[nodiscard]] LinkageCost estimate_typology(Tiles& tiles, const Weights& weights, const TypologyOptions& options);

}  // namespace pathmine
