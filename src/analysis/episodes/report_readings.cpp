#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "analysis/episodes/report.hpp"
#include "pathmine/core/text.hpp"
#include "pathmine/table/sharing.hpp"
#include "pathmine/table/table_builder.hpp"
#include "table/could_be_id.hpp"

namespace pathmine::episodes {
namespace {

double finite_or_missing(double limit) {
    return std::abs(limit) < std::numeric_limits<double>::max() ? limit : std::nan("");
}

/// A fence can be one patient's reading plus a known step, so the limits are patient-level.
Table screening_table(const Episodes& episodes, const EpisodeScale& scale, std::span<const ScreeningCount> screened) {
    Table table{"screening",
                {{"variable", Role::label, Texts{}},
                 {"readings", Role::count, Integers{}},
                 {"low", Role::patient, Reals{}},
                 {"high", Role::patient, Reals{}},
                 {"too_low", Role::count, Integers{}},
                 {"too_high", Role::count, Integers{}}}};
    for (std::size_t v = 0; v < screened.size(); ++v) {
        add_row(table, episodes.variables[v], screened[v].readings, finite_or_missing(scale.ranges[v].low),
                finite_or_missing(scale.ranges[v].high), screened[v].too_low, screened[v].too_high);
    }
    return table;
}

Table sparsity_table(const Episodes& episodes, std::span<const ScreeningCount> screened,
                     std::span<const RunningMoments> by_cluster) {
    Table table{"sparsity",
                {{"variable", Role::label, Texts{}},
                 {"measured", Role::count, Integers{}},
                 {"episodes", Role::count, Integers{}},
                 {"share_measured", Role::derived, Reals{}, "measured", "episodes"},
                 {"share_of_bins", Role::derived, Reals{}}}};
    const auto size = static_cast<double>(episodes.size());
    const std::size_t each = by_cluster.size() / screened.size();
    for (std::size_t v = 0; v < screened.size(); ++v) {
        double values = 0;
        for (const RunningMoments& cell : by_cluster.subspan(v * each, each)) values += cell.count;
        add_row(table, episodes.variables[v], screened[v].episodes, episodes.size(),
                static_cast<double>(screened[v].episodes) / size,
                values / size / static_cast<double>(episodes.window.bins()));
    }
    share(table,
          {.patients = "measured", .labels = {"variable"}, .counts = {{"measured", "", "episodes"}, {"episodes"}}});
    return table;
}

/// Thirty bars or fewer, of a width that doubles from the bin's. The last takes the longest hundredth.
Table lengths_table(const Episodes& episodes) {
    std::vector<double> lengths;
    for (const double hours : episodes.last_hours) {
        if (!std::isnan(hours)) lengths.push_back(std::max(hours, 0.0));
    }
    std::ranges::sort(lengths);
    const double longest = lengths.empty() ? 0 : lengths[(lengths.size() - 1) * 99 / 100];
    double width = episodes.window.bin_hours;
    while (longest > 30 * width) width *= 2;
    std::vector<std::size_t> counts(static_cast<std::size_t>(longest / width) + 1);
    for (const double hours : lengths) ++counts[static_cast<std::size_t>(std::min(hours, longest) / width)];
    Table table{"lengths",
                {{"from", Role::other, Reals{}}, {"to", Role::other, Reals{}}, {"episodes", Role::count, Integers{}}}};
    for (std::size_t i = 0; i < counts.size(); ++i)
        add_row(table, static_cast<double>(i) * width, static_cast<double>(i + 1) * width, counts[i]);
    share(table, {.patients = "episodes", .plain = {"from", "to"}, .counts = {{"episodes"}}, .parts = {{"episodes"}}});
    return table;
}

std::vector<std::string> summarise(const EpisodeSource& source, const EpisodeGrid& grid,
                                   std::span<const ScreeningCount> screened) {
    const Episodes& episodes = source.episodes;
    std::uint64_t readings = 0;
    std::uint64_t wild = 0;
    std::vector<std::string> unused;
    for (std::size_t v = 0; v < screened.size(); ++v) {
        readings += screened[v].readings;
        wild += screened[v].too_low + screened[v].too_high;
        if (grid.scale.sds[v] == 0 || screened[v].episodes == 0)
            unused.push_back(could_be_id(episodes.variables[v]) ? fmt::format("number {}", v + 1)
                                                                : episodes.variables[v]);
    }
    double values = 0;
    for (const std::uint32_t observed : grid.observed) values += observed;
    std::vector<std::string> lines = {
        fmt::format("{} episodes, {} variables, {} bins of {} h; {:.1f}% of the cells are observed.",
                    format_count(episodes.size()), screened.size(), episodes.window.bins(), episodes.window.bin_hours,
                    100 * values / static_cast<double>(episodes.size() * grid.scale.cells())),
        fmt::format("{} of {} readings were screened out as implausible.", format_count(wild), format_count(readings))};
    lines.insert(lines.end(), source.notes.begin(), source.notes.end());
    if (!unused.empty())
        lines.push_back(
            fmt::format("Left out, because they do not vary or were not measured: {}.", fmt::join(unused, ", ")));
    if (const auto empty = std::ranges::count(grid.observed, 0U); empty > 0)
        lines.push_back(format_count(empty) +
                        " episodes have no usable reading; their probabilities are the clusters' shares.");
    return lines;
}

}  // namespace

Results report_readings(const EpisodeSource& source, const EpisodeGrid& grid, std::span<const ScreeningCount> screened,
                        std::span<const RunningMoments> by_cluster) {
    const Episodes& episodes = source.episodes;
    Results results{.title = {}, .summary = summarise(source, grid, screened)};
    results.tables = {screening_table(episodes, grid.scale, screened), sparsity_table(episodes, screened, by_cluster),
                      lengths_table(episodes)};
    results.sections.push_back(
        {"Readings",
         {Chart{.name = "sparsity",
                .title = "How often each variable is measured",
                .caption = "The share of all episodes' bins that hold a value.",
                .mark = Mark::bar,
                .table = "sparsity",
                .x = "variable",
                .y = "share_of_bins",
                .y_title = "Bins with a value",
                .percent_y = true},
          shared_only(TableView{"sparsity", "How many episodes have each variable", "A dash: all but a few.", {}, 60}),
          Chart{.name = "lengths",
                .title = "Length of the episodes",
                .caption = "Hours from admission to the last row. The last bar includes all longer episodes.",
                .mark = Mark::bar,
                .table = "lengths",
                .x = "from",
                .y = "episodes",
                .lower = "from",
                .upper = "to",
                .x_title = "Hours",
                .y_title = "Episodes",
                .audience = Audience::both},
          TableView{.table = "screening",
                    .title = "Screening",
                    .caption = "Readings below low or above high were left out. Set other limits with --ranges.",
                    .max_rows = 60}}});
    return results;
}

}  // namespace pathmine::episodes
