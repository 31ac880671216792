#pragma once

#include <cstdint>
#include <optional>

#include "pathmine/analysis/series_input.hpp"
#include "pathmine/trends/change.hpp"
#include "pathmine/trends/shapes.hpp"

namespace pathmine {

/// How to test and cluster series, wherever they come from.
struct TrendSettings {
    ChangeOptions test;  ///< Its basis and seed are set from `basis` and the run.
    ShapeOptions shapes;
    std::optional<std::uint64_t> basis;
    double fdr = 0.05;
    std::optional<std::uint64_t> top;  ///< Ranks the areas in place of testing them.
};
void declare(Settings& settings, TrendSettings& trends);

/// Which areas changed, and in what shapes. On the coordinator; the estimate in a dry run. Collective.
[[nodiscard]] Results find_trends(const Series& series, const TrendSettings& settings, Context& context);

struct TrendsCommandSettings {
    SeriesInput input;
    TrendSettings trends;
};
void declare(Settings& settings, TrendsCommandSettings& command);

[[nodiscard]] Results run_trends(const TrendsCommandSettings& settings, Context& context);

}  // namespace pathmine
