#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "pathmine/cluster/dissimilarity.hpp"

namespace pathmine {

/// An item's place among the present medoids.
struct Served {
    std::uint32_t row;  ///< Of the tile.
    std::uint32_t weight;
    std::uint32_t medoid;  ///< The nearest.
    Distance nearest;
    Distance second;
};

/// The tile's columns are candidates, and `items` are its rows, grouped by medoid. `sums` has a row of `Tile::side`
/// for the total once a candidate is added, and then one for each medoid, for what removing it would add to that.
/// `narrow` promises that the items' weights, times the largest distance, total less than 2^32.
void add_swap_costs(const Tile& tile, std::span<const Served> items, bool narrow, std::uint64_t* sums);

}  // namespace pathmine
