#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "pathmine/cluster/tiles.hpp"
#include "pathmine/cluster/tree.hpp"
#include "pathmine/cluster/weights.hpp"

namespace pathmine {

enum class Linkage : std::uint8_t {
    ward,    ///< On squared distances, with roots as heights: R's ward.D2 and SciPy's ward.
    ward_d,  ///< On the distances as they are: R's ward.D.
    average,
    complete,
    single,
};

struct LinkageOptions {
    Linkage method = Linkage::ward;
    std::size_t later_sweeps = 1;   ///< That the caller will make, such as for silhouettes; worth keeping tiles for.
    std::uint64_t later_bytes = 0;  ///< That those sweeps need on each rank, beside the kept tiles.

    // These overrule the planner. They never change the result.
    std::optional<std::size_t> neighbours = {};    ///< The most that a cluster lists in a pass; at least 2.
    std::optional<std::size_t> dense_limit = {};   ///< The number of clusters at which passes end.
    std::optional<std::uint64_t> kept_bytes = {};  ///< Of tiles, on each rank.
    std::optional<bool> sweeps = {};  ///< Whether the first pass and the finish use those tiles, or blocks of clusters.
};

struct LinkageResult {
    Tree tree;
    std::size_t passes = 0;  ///< Over the distances, before the one that gathers the matrix of the last clusters.
};

/// The exact tree of the data with every item repeated by its weight, in memory that grows linearly.
///
/// It always merges the pair that is least in (height, smaller key, larger key), where a cluster's key is its least
/// item and heights are compared exactly. Single linkage is the minimum spanning tree under (distance, smaller item,
/// larger item). Costs a few sweeps of the tiles. Collective: every rank gets the tree.
/// @throws InputError if the memory budget is too small.
[[nodiscard]] LinkageResult build_tree(Tiles& tiles, const Weights& weights, const LinkageOptions& options);

struct LinkageCost {
    double seconds;             ///< Later sweeps included.
    std::uint64_t bytes;        ///< On the coordinator, later bytes included.
    std::uint64_t least_bytes;  ///< With which it would run at all.
};

/// What `build_tree` is expected to take. Collective.
[[nodiscard]] LinkageCost estimate_tree(Tiles& tiles, const Weights& weights, const LinkageOptions& options);

}  // namespace pathmine
