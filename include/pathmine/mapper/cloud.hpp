#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "pathmine/cluster/dissimilarity.hpp"

namespace pathmine {

/// Points in Euclidean space, one after another.
struct Coordinates {
    std::size_t dimensions = 1;
    std::vector<double> values = {};

    [[nodiscard]] std::size_t size() const { return values.size() / dimensions; }
    [[nodiscard]] std::span<const double> operator[](std::size_t point) const {
        return {values.data() + point * dimensions, dimensions};
    }
    [[nodiscard]] std::vector<double> column(std::size_t dimension) const;
};

/// The distinct rows of a numeric table in dictionary order, which does not depend on the order of the rows.
struct DistinctPoints {
    Coordinates points;
    std::vector<Item> leaf;  ///< Each row's point.
};
[[nodiscard]] DistinctPoints distinct_points(const Coordinates& rows);

/// How many rows each of `items` stands for.
[[nodiscard]] std::vector<std::uint32_t> count_rows(std::span<const Item> leaf, std::size_t items);

/// Each column's mean over the rows.
[[nodiscard]] std::vector<double> column_means(const Coordinates& points, std::span<const std::uint32_t> rows);

/// Turns each column into z-scores, with the divisor n - 1. A constant column becomes zero.
void standardise(Coordinates& points, std::span<const std::uint32_t> rows);

/// What Mapper works on.
struct Cloud {
    const Dissimilarity& distances;
    std::span<const std::uint32_t> rows;  ///< That each item stands for.
    const Coordinates* points = nullptr;  ///< If the distances are Euclidean between these, which is much faster.
};

}  // namespace pathmine
