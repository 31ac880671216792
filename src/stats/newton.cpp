#include "stats/newton.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>
#include <utility>

#include "pathmine/stats/distributions.hpp"

namespace pathmine {
namespace {

constexpr int most_steps = 80;
constexpr int most_halvings = 20;
constexpr double collinear_share = 1e-9;  // Of a column's information that the earlier columns leave over.
constexpr double rounding_share = 1e-13;
// Moves of the linear predictor.
constexpr double converged_move = 1e-7;
constexpr double running_move = 1e-3;
constexpr double safe_move = 5;

double largest_move(std::span<const double> step, std::span<const double> reach) {
    double largest = 0;
    for (std::size_t j = 0; j < step.size(); ++j) largest = std::max(largest, std::abs(step[j]) * reach[j]);
    return largest;
}

std::vector<double> moved(std::vector<double> from, std::span<const double> step, double length) {
    for (std::size_t j = 0; j < from.size(); ++j) from[j] += length * step[j];
    return from;
}

SquareMatrix invert_information(const Derivatives& at, std::span<const Estimability> status, double share) {
    std::vector<double> floors(status.size());
    for (std::size_t j = 0; j < floors.size(); ++j)
        floors[j] = status[j] == Estimability::collinear ? HUGE_VAL : share * at.magnitude[j];
    return invert(at.information, floors);
}

/// Moves `fit` along `step` as far as it gains. Empty if every such place is worse, or too flat to go on from.
std::optional<Derivatives> advance(const std::function<Derivatives(std::span<const double>)>& evaluate,
                                   std::span<const double> step, std::span<const double> reach, Fit& fit) {
    // A long first step can land on a plateau beyond the maximum.
    const double limit = std::max(safe_move, 2 * largest_move(fit.coefficients, reach));
    double length = std::min(1.0, limit / largest_move(step, reach));
    for (int halving = 0; halving < most_halvings; ++halving, length /= 2) {
        std::vector<double> trial = moved(fit.coefficients, step, length);
        Derivatives at = evaluate(trial);
        if (!std::isfinite(at.value) || at.value < fit.log_likelihood - 1e-10 * std::abs(fit.log_likelihood)) continue;
        SquareMatrix covariance = invert_information(at, fit.status, rounding_share);
        for (std::size_t j = 0; j < step.size(); ++j) {
            if (fit.status[j] == Estimability::finite && !(covariance(j, j) > 0)) return std::nullopt;
        }
        fit.coefficients = std::move(trial);
        fit.covariance = std::move(covariance);
        fit.log_likelihood = at.value;
        return at;
    }
    return std::nullopt;
}

}  // namespace

Effect Fit::effect(std::size_t index) const {
    if (status[index] != Estimability::finite) return {NAN, NAN, NAN, NAN, NAN, NAN};
    const double value = coefficients[index];
    const double se = std::sqrt(covariance(index, index));
    return {value,
            se,
            std::exp(value),
            std::exp(value - z_95 * se),
            std::exp(value + z_95 * se),
            2 * normal_tail(std::abs(value) / se)};
}

double ChiSquaredTest::p() const {
    return chi_squared_tail(statistic, static_cast<double>(df));
}

Fit maximise(const std::function<Derivatives(std::span<const double>)>& evaluate, std::vector<double> start,
             std::span<const double> reach) {
    std::optional<Derivatives> at = evaluate(start);
    Fit fit{std::move(start), std::vector(reach.size(), Estimability::finite), SquareMatrix(), at->value, at->value};
    fit.covariance = invert_information(*at, fit.status, collinear_share);
    for (std::size_t j = 0; j < reach.size(); ++j) {
        if (fit.covariance(j, j) == 0) fit.status[j] = Estimability::collinear;
    }
    // Near a finite maximum the steps shrink quadratically. Under separation they stay long and gain nothing.
    std::vector<double> step;
    for (int steps = 0, futile = 0; at && steps < most_steps && futile < 4; ++steps) {
        step = multiply(fit.covariance, at->score);
        if (largest_move(step, reach) < converged_move) {
            fit.coefficients = moved(std::move(fit.coefficients), step, 1);
            break;
        }
        const double gain = std::inner_product(step.begin(), step.end(), at->score.begin(), 0.0);
        futile = gain < 1e-11 * std::abs(fit.start_log_likelihood) ? futile + 1 : 0;
        at = advance(evaluate, step, reach, fit);
    }
    for (std::size_t j = 0; j < step.size(); ++j) {
        if (!(std::abs(step[j]) * reach[j] <= running_move)) fit.status[j] = Estimability::separated;
    }
    return fit;
}

// The sweep operator (Goodnight 1979). Libraries pivot, and would not leave out the later of two collinear terms.
SquareMatrix invert(SquareMatrix matrix, std::span<const double> floors) {
    const std::size_t size = matrix.size();
    for (std::size_t k = 0; k < size; ++k) {
        const double pivot = matrix(k, k);
        if (!(pivot > floors[k])) {
            for (std::size_t j = 0; j < size; ++j) matrix(k, j) = matrix(j, k) = 0;
            continue;
        }
        matrix(k, k) = 1;
        for (std::size_t j = 0; j < size; ++j) matrix(k, j) /= pivot;
        for (std::size_t i = 0; i < size; ++i) {
            if (i == k) continue;
            const double factor = std::exchange(matrix(i, k), 0);
            for (std::size_t j = 0; j < size; ++j) matrix(i, j) -= factor * matrix(k, j);
        }
    }
    return matrix;
}

std::vector<double> multiply(const SquareMatrix& matrix, std::span<const double> vector) {
    std::vector<double> product(vector.size());
    for (std::size_t i = 0; i < product.size(); ++i) {
        for (std::size_t j = 0; j < product.size(); ++j) product[i] += matrix(i, j) * vector[j];
    }
    return product;
}

SquareMatrix sandwich(const SquareMatrix& outer, const SquareMatrix& inner) {
    SquareMatrix product(outer.size());
    std::vector<double> row(outer.size());
    for (std::size_t i = 0; i < row.size(); ++i) {
        for (std::size_t j = 0; j < row.size(); ++j) row[j] = outer(i, j);
        row = multiply(outer, multiply(inner, row));
        for (std::size_t j = 0; j < row.size(); ++j) product(i, j) = row[j];
    }
    return product;
}

ChiSquaredTest test_zero(std::span<const double> values, const SquareMatrix& covariance,
                         std::span<const std::size_t> chosen) {
    SquareMatrix part(chosen.size());
    std::vector<double> floors(chosen.size());
    for (std::size_t i = 0; i < chosen.size(); ++i) {
        for (std::size_t j = 0; j < chosen.size(); ++j) part(i, j) = covariance(chosen[i], chosen[j]);
        floors[i] = collinear_share * std::abs(part(i, i));
    }
    part = invert(std::move(part), floors);
    ChiSquaredTest test;
    for (std::size_t i = 0; i < chosen.size(); ++i) {
        for (std::size_t j = 0; j < chosen.size(); ++j)
            test.statistic += values[chosen[i]] * part(i, j) * values[chosen[j]];
        test.df += part(i, i) > 0 ? 1 : 0;
    }
    return test;
}

}  // namespace pathmine
