#pragma once

#include <optional>

#include "pathmine/mapper/cloud.hpp"
#include "pathmine/parallel/executor.hpp"

// Mapper's filters: a number for each item, in which every row counts. All are collective, and all but the principal
// axes of points take time in the square of the items, in linear memory.
namespace pathmine {

/// Scores on the leading axes of classical multidimensional scaling; for points, those are the principal components.
/// The score of greatest size on each axis is positive. An axis along which nothing varies is zero.
[[nodiscard]] std::vector<std::vector<double>> principal_axes(const Cloud& cloud, std::size_t axes, Executor& executor);

/// The mean distance to all rows.
[[nodiscard]] std::vector<double> eccentricity(const Cloud& cloud, Executor& executor);

/// The mean of exp(-(distance / bandwidth)^2 / 2) over all rows.
[[nodiscard]] std::vector<double> density(const Cloud& cloud, double bandwidth, Executor& executor);
/// A quarter of the mean distance among up to 256 items, spread over the canonical order. Not collective.
[[nodiscard]] double usual_bandwidth(const Cloud& cloud);

/// The distance to the k-th nearest other row, or to the farthest if there are fewer.
[[nodiscard]] std::vector<double> neighbour_distance(const Cloud& cloud, std::size_t k, Executor& executor);

}  // namespace pathmine
