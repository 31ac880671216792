#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "pathmine/cluster/tiles.hpp"

namespace pathmine {

enum class Pairs : std::uint8_t {
    ordered,  ///< The whole matrix.
    /// Each pair in one order only, at half the cost. The form x'Dz is then x'(product of z) + z'(product of x).
    unordered,
};

/// The exact product of the distance matrix with each of many columns, from one sweep. `columns` holds one after
/// another, each with a value for every item and a total below 2^32; the products have the same layout. A
/// checkpoint can hold the sweep half done, under `name`, which must tell other columns apart. Collective.
[[nodiscard]] std::vector<std::uint64_t> multiply(Tiles& tiles, std::span<const std::uint32_t> columns, Pairs pairs,
                                                  const std::string& name);

/// Whether a distance takes much longer to compute than to fetch from memory. Collective.
[[nodiscard]] inline bool is_costly(Tiles& tiles) {
    return tiles.seconds_per_pair() >= 4e-9;
}

/// What a column takes on every rank, with its product.
[[nodiscard]] inline std::uint64_t column_bytes(std::size_t items) {
    return 20 * round_up(items, Tile::side);
}

/// How many columns to multiply at once: at least `least`, and otherwise a modest share of the budget. Collective.
[[nodiscard]] std::size_t columns_per_sweep(Tiles& tiles, std::size_t least);

/// Adds sums over the ranks, in parts, because MPI takes a buffer as large as the message. Collective.
void sum_in_parts(Executor& executor, std::span<std::uint64_t> sums);

/// Lets a checkpoint hold sums to which each rank adds its share. Call `sum_in_parts` once the job has ended.
[[nodiscard]] PartialResult partial_sums(Executor& executor, std::span<std::uint64_t> sums);

/// Each item's weighted sum of distances to all. A resumed run does not repeat it. Collective.
[[nodiscard]] inline std::vector<std::uint64_t> row_sums(Tiles& tiles, std::span<const std::uint32_t> units,
                                                         const std::string& name) {
    return tiles.executor().remember(name, [&] { return multiply(tiles, units, Pairs::ordered, name); });
}

[[nodiscard]] inline __uint128_t dot(std::span<const std::uint32_t> column, std::span<const std::uint64_t> product) {
    __uint128_t total = 0;
    for (std::size_t i = 0; i < column.size(); ++i) total += __uint128_t{product[i]} * column[i];
    return total;
}

}  // namespace pathmine
