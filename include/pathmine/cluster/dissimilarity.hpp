#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "pathmine/core/checked.hpp"

namespace pathmine {

/// A thing to cluster, such as a distinct sequence, by its place in the canonical order.
using Item = std::uint32_t;

/// Distances are whole multiples of a unit, so that their sums are exact in any order.
using Distance = std::uint32_t;
inline constexpr Distance distance_limit = 1U << 30U;

/// A block of distances. Rows are padded to whole SIMD blocks, which kernels may read and overwrite.
class Tile {
public:
    static constexpr std::size_t side = 256;     ///< Of the usual tile, which stays in a core's own cache.
    static constexpr std::size_t padding = 128;  ///< Rows are at least a multiple of this long.

    /// Leaves the content unspecified.
    void resize(std::size_t rows, std::size_t columns) {
        rows_ = rows;
        columns_ = columns;
        stride_ = round_up(columns, padding) + 16;  // A power of two would map a column to one cache set.
        if (cells_.size() < round_up(rows, 4) * stride_) cells_.resize(round_up(rows, 4) * stride_);
    }

    [[nodiscard]] std::size_t rows() const { return rows_; }
    [[nodiscard]] std::size_t columns() const { return columns_; }
    [[nodiscard]] Distance* operator[](std::size_t row) { return cells_.data() + row * stride_; }
    [[nodiscard]] const Distance* operator[](std::size_t row) const { return cells_.data() + row * stride_; }

private:
    std::vector<Distance> cells_;
    std::size_t rows_ = 0;
    std::size_t columns_ = 0;
    std::size_t stride_ = 0;
};

/// A point for each item, such that no two items are closer than their points are in the L1 norm.
struct Sketches {
    static constexpr std::size_t most_dimensions = 12;

    std::size_t dimensions = 0;
    std::vector<float> values = {};  ///< By item and dimension; from 0 to the measure's bound.
};

/// A symmetric measure that is zero on the diagonal, computed a tile at a time. It need not be a metric.
class Dissimilarity {
public:
    virtual ~Dissimilarity() = default;

    [[nodiscard]] virtual std::size_t size() const = 0;
    /// No distance is larger. At most `distance_limit`.
    [[nodiscard]] virtual Distance bound() const = 0;
    /// What a distance of 1 stands for.
    [[nodiscard]] virtual double unit() const = 0;
    /// Optional. With them, the search for near neighbours skips most pairs.
    [[nodiscard]] virtual const Sketches* sketches() const { return nullptr; }

    /// Items may come in any order, and more than once. Several threads may call this at a time.
    void fill(std::span<const Item> rows, std::span<const Item> columns, Tile& tile) const {
        tile.resize(rows.size(), columns.size());
        if (!rows.empty() && !columns.empty()) compute(rows, columns, tile);
    }

private:
    virtual void compute(std::span<const Item> rows, std::span<const Item> columns, Tile& tile) const = 0;
};

/// The size of the narrowest unsigned integer that holds every distance.
[[nodiscard]] std::size_t cell_bytes(const Dissimilarity& distances);

/// The factor that turns real numbers up to `largest` into whole ones up to `limit`. It is the least of 1, 2, 4, 5, 10,
/// 20, ... that makes all `values` whole, which keeps their ties; failing that, the largest power of two that fits.
[[nodiscard]] double whole_number_scale(std::span<const double> values, double largest, double limit);

/// `count` items from `first` on.
[[nodiscard]] std::vector<Item> item_range(std::size_t first, std::size_t count);

}  // namespace pathmine
