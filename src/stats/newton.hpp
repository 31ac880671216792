#pragma once

#include <functional>
#include <span>
#include <vector>

#include "pathmine/stats/fit.hpp"

namespace pathmine {

/// A log-likelihood with its first and negated second derivatives.
struct Derivatives {
    explicit Derivatives(std::size_t size) : score(size), information(size), magnitude(size) {}

    double value = 0;
    std::vector<double> score;
    SquareMatrix information;
    std::vector<double> magnitude;  ///< Of each diagonal element before any cancellation: the yardstick for zero.
};

/// Maximises a concave likelihood by Newton's steps with halving. `reach[j]` is how far a unit of coefficient j moves
/// the linear predictor, so that no decision depends on a column's unit.
[[nodiscard]] Fit maximise(const std::function<Derivatives(std::span<const double>)>& evaluate,
                           std::vector<double> start, std::span<const double> reach);

/// The inverse of a positive semidefinite matrix, taking its columns in order. One that has no more than `floors[j]`
/// left on its diagonal, given those before it, is skipped, and its row and column are zero.
[[nodiscard]] SquareMatrix invert(SquareMatrix matrix, std::span<const double> floors);

[[nodiscard]] std::vector<double> multiply(const SquareMatrix& matrix, std::span<const double> vector);

/// outer * inner * outer'
[[nodiscard]] SquareMatrix sandwich(const SquareMatrix& outer, const SquareMatrix& inner);

/// Tests whether the chosen elements of a normal vector have mean zero. The degrees of freedom are their rank.
[[nodiscard]] ChiSquaredTest test_zero(std::span<const double> values, const SquareMatrix& covariance,
                                       std::span<const std::size_t> chosen);

}  // namespace pathmine
