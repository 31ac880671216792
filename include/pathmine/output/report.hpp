#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "pathmine/output/run_folder.hpp"
#include "pathmine/table/results.hpp"

// Both functions depend on their arguments alone, so that protected tables can be drawn with the same charts.
namespace pathmine {

/// An SVG element with no script, style sheet or id, which serves both as a file and inside a page.
/// @throws std::out_of_range if the chart names a table or column that `results` lacks.
[[nodiscard]] std::string render_chart(const Chart& chart, const Results& results);

using FigureSink = std::function<void(const Results& part, const Chart& chart, std::string_view svg)>;

/// One self-contained HTML page over all parts. Each chart is drawn once, and also handed to `on_figure`.
[[nodiscard]] std::string render_report(std::span<const Results> parts, const RunRecord& record,
                                        const FigureSink& on_figure = {});

}  // namespace pathmine
