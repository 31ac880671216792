#include "trends/spline_model.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <numeric>

#include "pathmine/trends/change.hpp"

namespace pathmine::trends {
namespace {

constexpr std::size_t degree = 3;

/// Modified Gram-Schmidt. Returns the sum of the logs of the lengths.
double orthonormalise(std::span<double> columns, std::size_t rows) {
    double log_lengths = 0;
    for (std::size_t at = 0; at < columns.size(); at += rows) {
        const std::span<double> column = columns.subspan(at, rows);
        for (std::size_t earlier = 0; earlier < at; earlier += rows) {
            const std::span<const double> other = columns.subspan(earlier, rows);
            add_multiple(column, -dot(column, other), other);
        }
        const double length = std::max(std::sqrt(dot(column, column)), 1e-150);
        for (double& value : column) value *= 1 / length;
        log_lengths += std::log(length);
    }
    return log_lengths;
}

std::vector<double> place_knots(std::span<const double> times, std::size_t basis) {
    std::vector<double> knots(degree + 1, times.front());
    const std::size_t pieces = basis - degree + 1;
    for (std::size_t piece = 1; piece < pieces; ++piece) {
        const double place = static_cast<double>(piece * (times.size() - 1)) / static_cast<double>(pieces);
        const auto below = static_cast<std::size_t>(place);
        knots.push_back(std::lerp(times[below], times[below + 1], place - static_cast<double>(below)));
    }
    knots.insert(knots.end(), degree + 1, times.back());
    return knots;
}

/// The basis + 1 B-splines, one after another, by the recurrence of Cox and de Boor.
std::vector<double> b_splines(std::span<const double> times, std::size_t basis) {
    const std::vector<double> knots = place_knots(times, basis);
    std::vector<double> columns((basis + 1) * times.size());
    std::size_t piece = degree;
    for (std::size_t t = 0; t < times.size(); ++t) {
        while (piece < basis && times[t] >= knots[piece + 1]) ++piece;
        std::array<double, 4> value = {1};
        for (std::size_t d = 1; d <= degree; ++d) {
            for (std::size_t j = d; j-- > 0;) {
                const double start = knots[piece + 1 + j - d];
                const double rise = (times[t] - start) / (knots[piece + 1 + j] - start);
                value[j + 1] += rise * value[j];
                value[j] *= 1 - rise;
            }
        }
        for (std::size_t j = 0; j <= degree; ++j) columns[(piece - degree + j) * times.size() + t] = value[j];
    }
    return columns;
}

/// With no inner knot, these span the same curves. Of even times, they are odd and even in turn, which saves products.
std::vector<double> powers(std::span<const double> times, std::size_t basis) {
    std::vector<double> columns(times.size(), 1.0);
    for (std::size_t at = 0; at < basis * times.size(); ++at) {
        const double along = (times[at % times.size()] - times.front()) / (times.back() - times.front());
        columns.push_back(columns[at] * (2 * along - 1));
    }
    return columns;
}

/// The cosine makes a negative coefficient alternate over whole steps, and stay real between them.
double correlation_over(double gap, double coefficient) {
    const double size = std::min(std::pow(std::abs(coefficient), gap), 1 - 1e-9);
    return coefficient < 0 ? size * std::cos(std::numbers::pi * gap) : size;
}

}  // namespace

double dot(std::span<const double> a, std::span<const double> b) {
    std::array<double, 4> sums{};
    const std::size_t whole = a.size() / 4;
    for (std::size_t i = 0; i < whole; ++i) {
        for (std::size_t j = 0; j < 4; ++j) sums[j] += a[4 * i + j] * b[4 * i + j];
    }
    double sum = (sums[0] + sums[2]) + (sums[1] + sums[3]);
    for (std::size_t i = 4 * whole; i < a.size(); ++i) sum += a[i] * b[i];
    return sum;
}

void add_multiple(std::span<double> to, double factor, std::span<const double> values) {
    for (std::size_t i = 0; i < to.size(); ++i) to[i] += factor * values[i];
}

Deviations::Deviations(const Series& series, std::size_t area) {
    values.reserve(series.times.size());
    std::ranges::copy_if(series[area], std::back_inserter(values), [](double value) { return !std::isnan(value); });
    if (values.empty()) return;
    const auto [least, most] = std::ranges::minmax(values);
    if (most - least <= 1e-14 * std::abs(most)) return;
    const double mean = std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
    scale = std::max(most - mean, mean - least);
    for (double& value : values) value = (value - mean) / scale;
}

Design::Design(const Series& series, std::size_t area, std::size_t requested_basis, double step)
    : basis(requested_basis == 0 ? default_basis(series.observed(area)) : requested_basis) {
    std::vector<double> times;
    for (std::size_t t = 0; t < series.times.size(); ++t) {
        if (std::isnan(series[area][t])) continue;
        gaps.push_back(times.empty() ? 0 : (series.times[t] - times.back()) / step);
        times.push_back(series.times[t]);
    }
    columns = basis <= degree ? powers(times, basis) : b_splines(times, basis);
    std::fill_n(columns.begin(), size(), 1.0);  // The B-splines add up to this.
    orthonormalise(columns, size());
}

SplineModel::SplineModel(const Design& design, double coefficient)
    : basis_(design.basis), carry_(design.size()), gain_(design.size(), 1.0), columns_(design.columns.size()) {
    const std::size_t size = design.size();
    double log_gain = 0;
    for (std::size_t t = 1; t < size; ++t) {
        const bool as_before = design.gaps[t] == design.gaps[t - 1];
        carry_[t] = as_before ? carry_[t - 1] : correlation_over(design.gaps[t], coefficient);
        gain_[t] = as_before ? gain_[t - 1] : 1 / std::sqrt(1 - carry_[t] * carry_[t]);
        if (!as_before) log_gain = std::log(gain_[t]);
        log_determinants_ += log_gain;
    }
    for (std::size_t at = 0; at < columns_.size(); at += size)
        filter(std::span(design.columns).subspan(at, size), std::span(columns_).subspan(at, size));
    log_determinants_ -= orthonormalise(columns_, size);
}

void SplineModel::filter(std::span<const double> values, std::span<double> innovations) const {
    innovations[0] = values[0];
    for (std::size_t t = 1; t < values.size(); ++t) innovations[t] = (values[t] - carry_[t] * values[t - 1]) * gain_[t];
}

void SplineModel::whiten(std::span<const double> values, std::vector<double>& innovations) const {
    innovations.resize(values.size());
    filter(values, innovations);
    add_multiple(innovations, -dot(innovations, column(0)), column(0));
}

Fit SplineModel::fit(std::span<const double> values, std::vector<double>& residuals) const {
    whiten(values, residuals);
    double explained = 0;
    for (std::size_t j = 1; j <= basis_; ++j) {
        const double weight = dot(residuals, column(j));
        add_multiple(residuals, -weight, column(j));
        explained += weight * weight;
    }
    return {explained, dot(residuals, residuals)};
}

double SplineModel::log_likelihood(const Fit& fit) const {
    return log_determinants_ - static_cast<double>(carry_.size() - basis_ - 1) / 2 * std::log(fit.residual);
}

}  // namespace pathmine::trends
