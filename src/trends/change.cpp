#include "pathmine/trends/change.hpp"

#include <algorithm>
#include <cmath>

#include "pathmine/stats/multiple_testing.hpp"
#include "trends/permutations.hpp"
#include "trends/spline_model.hpp"

namespace pathmine {
namespace {

Testable testability(const Series& series, std::size_t area, std::size_t basis) {
    const trends::Deviations deviations(series, area);
    if (deviations.values.size() < std::max(least_series_periods, basis + 2)) return Testable::too_short;
    return deviations.scale == 0 ? Testable::constant : Testable::yes;
}

}  // namespace

std::size_t default_basis(std::size_t periods) {
    return std::clamp<std::size_t>(std::lround(0.83 * std::sqrt(static_cast<double>(periods))), 3, 12);
}

ChangeResult test_change(const Series& series, const ChangeOptions& options, Executor& executor) {
    const Phase fitting = executor.phase("fit");
    ChangeResult result{std::vector<AreaTest>(series.size()), {}};
    std::vector<std::size_t> areas;
    for (std::size_t area = 0; area < series.size(); ++area) {
        result.areas[area].testable = testability(series, area, options.basis);
        if (result.areas[area].testable == Testable::yes) areas.push_back(area);
    }
    if (areas.empty()) return result;
    sort_canonically(series, areas);

    const trends::Statistics statistics = trends::compute_statistics(series, areas, options, executor);
    result.noise = statistics.noise;
    for (std::size_t place = 0; place < areas.size(); ++place) {
        result.areas[areas[place]].f = statistics.of_area[place].f;
        if (options.noise == Noise::ar1)
            result.areas[areas[place]].autocorrelation = statistics.of_area[place].coefficient;
    }
    if (options.permutations == 0) return result;

    const Phase permuting = executor.phase("permutations");
    const std::vector<double> p = trends::permutation_p(series, areas, statistics.of_area, options, executor);
    const std::vector<double> q = benjamini_hochberg(p);
    for (std::size_t place = 0; place < areas.size(); ++place) {
        result.areas[areas[place]].p = p[place];
        result.areas[areas[place]].q = q[place];
    }
    return result;
}

}  // namespace pathmine
