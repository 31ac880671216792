#include "trends/curves.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "trends/spline_model.hpp"

namespace pathmine::trends {
namespace {

Curve fill_gaps(const Series& series, std::size_t area, std::span<const double> observed) {
    const std::vector<double>& times = series.times;
    Curve curve(times.size(), observed.back());
    std::size_t seen = 0;
    std::size_t filled = 0;
    for (std::size_t t = 0; t < times.size(); ++t) {
        if (std::isnan(series[area][t])) continue;
        curve[t] = observed[seen++];
        for (std::size_t gap = filled; gap < t; ++gap) {
            const std::size_t before = filled == 0 ? t : filled - 1;
            const double along = filled == 0 ? 0 : (times[gap] - times[before]) / (times[t] - times[before]);
            curve[gap] = std::lerp(curve[before], curve[t], along);
        }
        filled = t + 1;
    }
    return curve;
}

/// Values that differ only by rounding, as in the two arms of a fitted parabola, tie.
void replace_by_ranks(Curve& curve) {
    std::vector<std::pair<double, std::size_t>> sorted;
    sorted.reserve(curve.size());
    for (std::size_t t = 0; t < curve.size(); ++t) sorted.emplace_back(curve[t], t);
    std::ranges::sort(sorted);
    const double tolerance = 1e-12 * (sorted.back().first - sorted.front().first);
    for (std::size_t first = 0, end = 0; first < sorted.size(); first = end) {
        while (end < sorted.size() && sorted[end].first - sorted[first].first <= tolerance) ++end;
        for (std::size_t i = first; i < end; ++i) curve[sorted[i].second] = static_cast<double>(first + end);
    }
}

}  // namespace

std::vector<Curve> make_curves(const Series& series, std::span<const std::size_t> areas, const ShapeOptions& options) {
    std::vector<Curve> curves;
    for_each_design(series, areas, options.basis, [&](const Design& design, std::span<const std::size_t> run) {
        const SplineModel model(design, 0);
        std::vector<double> residuals;
        for (const std::size_t area : run) {
            Deviations deviations(series, area);
            if (options.curves == Curves::smoothed) {
                model.fit(deviations.values, residuals);
                add_multiple(deviations.values, -1, residuals);
            }
            for (double& value : deviations.values) value *= deviations.scale;
            curves.push_back(fill_gaps(series, area, deviations.values));
        }
    });
    return curves;
}

Curve direction_of(Curve curve, Correlation correlation) {
    if (correlation == Correlation::spearman) replace_by_ranks(curve);
    const auto [least, most] = std::ranges::minmax(curve);
    if (least == most) return Curve(curve.size());
    const double mean = std::accumulate(curve.begin(), curve.end(), 0.0) / static_cast<double>(curve.size());
    for (double& value : curve) value = (value - mean) / (most - least);
    const double length = std::sqrt(dot(curve, curve));
    for (double& value : curve) value /= length;
    return curve;
}

}  // namespace pathmine::trends
