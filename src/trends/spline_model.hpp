#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "pathmine/data/series.hpp"

namespace pathmine::trends {

/// Sums in one fixed order, which the compiler can still vectorise.
[[nodiscard]] double dot(std::span<const double> a, std::span<const double> b);
void add_multiple(std::span<double> to, double factor, std::span<const double> values);

/// An area's observed values, less their mean, over the largest of these deviations.
struct Deviations {
    Deviations(const Series& series, std::size_t area);

    std::vector<double> values;
    double scale = 0;  ///< 0 if the series is constant but for rounding.
};

/// The intercept and a B-spline at an area's observed times, as orthonormal columns. The spline is cubic from three
/// columns on, with its knots at quantiles of the times, as R's `bs(time, df = basis)`.
struct Design {
    /// `step` is the unit of `gaps`. A `requested_basis` of 0 is the default. There are more times than columns.
    Design(const Series& series, std::size_t area, std::size_t requested_basis, double step);

    [[nodiscard]] std::size_t size() const { return gaps.size(); }
    [[nodiscard]] double residual_df() const { return static_cast<double>(size() - basis - 1); }

    std::size_t basis;
    std::vector<double> gaps;  ///< From the time before; 0 for the first.
    std::vector<double> columns;
};

struct Fit {
    double explained;  ///< Sums of squares.
    double residual;

    [[nodiscard]] bool is_exact() const { return residual <= 1e-12 * (explained + residual); }
    [[nodiscard]] double share() const { return is_exact() ? 1 : explained / (explained + residual); }
};

/// Generalised least squares on a design, under AR(1) noise whose correlation fades with the time between periods.
class SplineModel {
public:
    SplineModel(const Design& design, double coefficient);

    /// Column 0 is the whitened intercept; all are orthonormal.
    [[nodiscard]] std::span<const double> column(std::size_t j) const {
        return std::span(columns_).subspan(j * carry_.size(), carry_.size());
    }
    /// Turns values into innovations, less their projection on the intercept.
    void whiten(std::span<const double> values, std::vector<double>& innovations) const;
    /// Leaves the whitened residuals in `residuals`.
    Fit fit(std::span<const double> values, std::vector<double>& residuals) const;
    /// The restricted log-likelihood of the coefficient, with the variance profiled out, up to a constant.
    [[nodiscard]] double log_likelihood(const Fit& fit) const;

private:
    void filter(std::span<const double> values, std::span<double> innovations) const;

    std::size_t basis_;
    std::vector<double> carry_;  ///< The correlation with the period before.
    std::vector<double> gain_;
    std::vector<double> columns_;
    double log_determinants_ = 0;
};

/// Calls `work(design, run)` with each run of neighbours in `areas` that miss the same periods.
template <class Work>
void for_each_design(const Series& series, std::span<const std::size_t> areas, std::size_t basis, const Work& work) {
    const double step = series.usual_step();
    for (std::size_t first = 0, end = 0; first < areas.size(); first = end) {
        while (end < areas.size() && series.same_gaps(areas[first], areas[end])) ++end;
        work(Design(series, areas[first], basis, step), areas.subspan(first, end - first));
    }
}

}  // namespace pathmine::trends
