#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "pathmine/cluster/weights.hpp"

namespace pathmine {

/// A row of SciPy's linkage matrix: nodes below the number of items are items, and merge m makes node items + m.
struct Merge {
    std::uint32_t left;  ///< The lesser node.
    std::uint32_t right;
    double height;
    std::uint32_t size;  ///< In items.
    double weight;

    bool operator==(const Merge&) const = default;
};

/// Merges by rising height.
using Tree = std::vector<Merge>;

/// Each item's cluster. Clusters are numbered from 0.
using Labels = std::vector<std::uint32_t>;

/// The `k` clusters that are left before the last `k` - 1 merges, numbered by falling weight.
[[nodiscard]] Labels cut_tree(const Tree& tree, std::size_t k, const Weights& weights);

/// Renumbers any labels from 0, by falling weight and then by least item.
[[nodiscard]] Labels number_by_weight(std::span<const std::uint32_t> labels, const Weights& weights);

}  // namespace pathmine
