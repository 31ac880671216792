#pragma once

#include <span>

#include "pathmine/stats/fit.hpp"

// The loops over patients that every regression shares. Each sums in one order at any SIMD width.
namespace pathmine {

/// Rows that are worked on together, so that their columns stay in the cache.
inline constexpr std::size_t block_rows = 512;

/// The part of each column from row `first`, `count` long.
[[nodiscard]] Predictors slice(const Predictors& columns, std::size_t first, std::size_t count);

/// Sets `sums` to the columns times their coefficients.
void combine(const Predictors& columns, std::span<const double> coefficients, std::span<double> sums);

/// Replaces each value by its exponential. Above 300, whose square would soon overflow, it gives infinity.
void exponentiate(std::span<double> values);

/// Adds each column's product with `values` to its sum.
void add_products(const Predictors& columns, std::span<const double> values, std::span<double> sums);

/// Adds X' diag(weights) X to `sums`.
void add_cross_products(const Predictors& columns, std::span<const double> weights, SquareMatrix& sums);

}  // namespace pathmine
