#pragma once

#include <tuple>

#include "pathmine/mapper/cloud.hpp"
#include "pathmine/parallel/executor.hpp"

namespace pathmine::mapper {

/// Between two items of a cell, by their places in it.
struct Edge {
    double length;
    std::uint32_t a;
    std::uint32_t b;
};

/// A cell's minimum spanning tree, which is its single-linkage clustering at every height.
struct SpanningTree {
    std::vector<Edge> edges;  ///< Shortest first.
    double diameter = 0;

    auto fields() { return std::tie(edges, diameter); }
};

/// Edges up to the larger of these need not be the shortest ones, but only as short as that.
struct Resolution {
    double length = 0;
    double share = 0;  ///< Of the diameter.
};

/// Boruvka's method on a k-d tree: about n log n in few dimensions. The clusters are exact at every height from the
/// resolution up, and a coarse one saves most of the search. Not collective.
[[nodiscard]] SpanningTree span_points(const Coordinates& points, std::span<const Item> items,
                                       Resolution resolution = {});

/// From all the pairs, in linear memory. Collective, and resumable.
[[nodiscard]] SpanningTree span_items(const Dissimilarity& distances, std::span<const Item> items, Executor& executor);

}  // namespace pathmine::mapper
