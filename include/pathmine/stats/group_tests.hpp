#pragma once

#include <span>
#include <vector>

#include "pathmine/stats/fit.hpp"

namespace pathmine {

/// Numbers by group: a row of counts for each, or each one's values.
using ByGroup = std::vector<std::vector<double>>;

struct IndependenceTest {
    ChiSquaredTest test;
    double least_expected = 0;  ///< Below 5, p is only a rough guide.
};

/// Pearson's test, with no continuity correction. Empty rows and columns are left out.
[[nodiscard]] IndependenceTest test_independence(const ByGroup& counts);

/// The rank test of Kruskal and Wallis, corrected for ties. Each group's values must be sorted.
[[nodiscard]] ChiSquaredTest kruskal_wallis(const ByGroup& sorted);

/// By linear interpolation, as R's default; NaN if there are no values.
[[nodiscard]] double sorted_quantile(std::span<const double> sorted, double share);

}  // namespace pathmine
