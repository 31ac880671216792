#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "pathmine/stats/fit.hpp"

namespace pathmine {

struct LogisticData {
    Predictors predictors;  ///< Without an intercept, which is added. Centre those whose mean dwarfs their spread.
    /// For each class but the reference, every row's share in it, from 0 to 1. A binary model has one: the outcome.
    Predictors outcomes;
    std::span<const double> weights = {};  ///< At least 0, and may be fractional; empty: all 1.
};

struct LogisticOptions {
    double ridge = 0;            ///< The penalty is ridge / 2 times each slope's squared distance from `centre`.
    double intercept_ridge = 0;  ///< The same for intercepts. Above 0 it keeps one finite where no row has the outcome.
    std::vector<double> centre = {};  ///< Laid out as the coefficients, and also the start; empty: zeros.
};

/// Binary or multinomial logistic regression by Newton's method. For each outcome in turn, the coefficients are its
/// intercept and then its slopes. Sums run in row order, so sort the rows first if their order must not matter.
/// A step costs O(rows * coefficients^2). Threads may call it at once.
[[nodiscard]] Fit fit_logistic(const LogisticData& data, const LogisticOptions& options = {});

/// The probability of the outcome in a binary model, for one row's predictors.
[[nodiscard]] double logistic_probability(std::span<const double> coefficients, std::span<const double> row);

}  // namespace pathmine
