#pragma once

#include <cstddef>
#include <cstdint>
#include <mutex>
#include <span>
#include <vector>

#include "cluster/forest.hpp"

namespace pathmine {

/// A tile's rows or columns: each one's item, and the number of its cluster in a matrix of sums.
struct TileSide {
    std::span<const Item> items;
    std::span<const std::uint32_t> groups;
};

/// A matrix of sums, of 64 bits if the forest is narrow. If threads share it, row r is guarded by lock r % locks.
template <class Number>
struct SumMatrix {
    Number* cells;
    std::size_t stride;
    std::span<std::mutex> locks = {};
};

/// Joins a tile's pairs into the sums of their clusters.
template <class Number>
void fold_tile(const Forest& forest, const Tile& tile, TileSide rows, TileSide columns, SumMatrix<Number> sums);

/// The items of some clusters, one cluster after another.
struct Members {
    Members(const Forest& forest, std::span<const Node> nodes);
    /// Some of the clusters of `all`.
    Members(const Members& all, std::span<const std::uint32_t> chosen);

    std::vector<Item> items;
    std::vector<std::uint32_t> groups;
    std::vector<std::uint32_t> starts = {0};  ///< Of each cluster's items, and then their end.
    std::size_t clusters;
};

/// Computes the sums between two sets of clusters, row by row. `tile` is scratch space.
template <class Number>
void link_sums(const Forest& forest, const Dissimilarity& distances, const Members& rows, const Members& columns,
               Tile& tile, std::vector<Number>& sums);

}  // namespace pathmine
