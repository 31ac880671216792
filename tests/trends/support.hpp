#pragma once

#include <limits>
#include <string>
#include <vector>

#include "pathmine/core/random.hpp"
#include "pathmine/data/series.hpp"

namespace pathmine::test {

inline constexpr double gap = std::numeric_limits<double>::quiet_NaN();

/// At the times 1, 2, ...
inline Series series_of(const std::vector<std::vector<double>>& rows) {
    Series series;
    for (std::size_t t = 1; t <= rows.front().size(); ++t) {
        series.times.push_back(static_cast<double>(t));
        series.periods.push_back(std::to_string(t));
    }
    for (const auto& row : rows) {
        series.ids.push_back(std::to_string(series.size()));
        series.values.insert(series.values.end(), row.begin(), row.end());
    }
    return series;
}

inline Series reversed(const Series& series) {
    Series other{{series.ids.rbegin(), series.ids.rend()}, series.periods, series.times, {}};
    for (std::size_t area = series.size(); area-- > 0;)
        other.values.insert(other.values.end(), series[area].begin(), series[area].end());
    return other;
}

inline void punch_gaps(Series& series, double share) {
    RandomStream random(5);
    for (double& value : series.values) {
        if (random.uniform() < share) value = gap;
    }
}

}  // namespace pathmine::test
