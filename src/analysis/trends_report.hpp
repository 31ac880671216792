#pragma once

#include "pathmine/analysis/trends.hpp"

namespace pathmine {

struct TrendFindings {
    const Series& series;
    TrendSettings settings;
    ChangeResult tests = {};
    std::vector<std::size_t> selected = {};  ///< The areas that changed or rank first, in the order of the input.
    Shapes shapes = {};                      ///< Of those.
};

[[nodiscard]] Results report_trends(const TrendFindings& findings);

// Its words.
[[nodiscard]] std::vector<std::string> trend_summary(const TrendFindings& findings);
[[nodiscard]] std::vector<std::string> trend_warnings(const TrendFindings& findings);
[[nodiscard]] std::vector<std::string> trend_methods(const TrendFindings& findings);

}  // namespace pathmine
