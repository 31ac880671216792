#pragma once

#include <cstddef>
#include <cstdint>

#include "pathmine/cluster/dissimilarity.hpp"

// The vector loops that tile consumers share.
namespace pathmine {

/// Writes distances as unsigned integers of 1, 2 or 4 bytes.
void narrow_row(const Distance* row, std::size_t count, std::size_t cell_bytes, std::byte* cells);
/// Writes the real numbers that they stand for.
void scale_row(const Distance* row, std::size_t count, double unit, float* cells);

/// Copies a tile to or from unpadded cells of 1, 2 or 4 bytes.
void pack_tile(const Tile& tile, std::size_t cell_bytes, std::byte* cells);
void unpack_tile(const std::byte* cells, std::size_t cell_bytes, Tile& tile);

void transpose_tile(const Tile& tile, Tile& transposed);

/// sums[c] += weight * row[c], or its square, which must then be below 2^32.
void add_weighted_row(const Distance* row, std::size_t count, std::uint32_t weight, bool squared, std::uint64_t* sums);

/// Finds the columns c of a tile's row where the distance, or its square, is at most
/// max(limit, limits[c]) * (spread + spreads[c]). Returns how many. The arrays are padded like the row.
std::size_t screen_row(const Distance* row, std::size_t count, bool squared, float limit, float spread,
                       const float* limits, const float* spreads, std::uint32_t* found);

}  // namespace pathmine
