#include "analysis/trends_report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "pathmine/core/text.hpp"
#include "pathmine/table/sharing.hpp"
#include "pathmine/table/table_builder.hpp"

namespace pathmine {
namespace {

using Areas = std::vector<std::size_t>;

constexpr std::size_t most_panels = 12;
constexpr std::size_t most_named_areas = 40;

std::vector<double> z_scores(std::span<const double> values) {
    double count = 0;
    double mean = 0;
    double squares = 0;
    for (const double value : values) {
        if (std::isnan(value)) continue;
        const double step = value - mean;
        mean += step / ++count;
        squares += step * (value - mean);
    }
    std::vector<double> scores;
    for (const double value : values)
        scores.push_back(squares > 0 ? (value - mean) / std::sqrt(squares / (count - 1)) : 0);
    return scores;
}

/// Panels of z-scored series. The axis shows the times if the labels do, and else counts usual steps from 1.
class SeriesChart {
public:
    SeriesChart(const Series& series, std::string name)
        : series_(series),
          axis_(series.times),
          table_{std::move(name),
                 {{"panel", Role::other, Texts{}},
                  {"line", Role::patient, Texts{}},
                  {"time", Role::other, Reals{}},
                  {"z", Role::patient, Reals{}}},
                 false} {
        if (series.periods.back().find(fmt::format("{}", series.times.back())) != std::string::npos) return;
        const double step = series.usual_step();
        for (double& time : axis_) time = 1 + (time - series.times.front()) / step;
        x_title_ = fmt::format("Period (1 is {})", series.periods.front());
    }

    /// Draws an even sample of the areas, as many as a panel can show.
    void add_panel(const std::string& title, Areas areas) {
        panel_ = fmt::format("{} ({})", title, format_count(areas.size()));
        sort_canonically(series_, areas);
        const std::size_t shown = std::min(areas.size(), std::clamp<std::size_t>(4000 / axis_.size(), 5, 100));
        for (std::size_t i = 0; i < shown; ++i) add_line(std::to_string(i), series_[areas[i * areas.size() / shown]]);
    }

    /// The line with no name is the panel's centre.
    void add_line(const std::string& name, std::span<const double> values) {
        const std::vector<double> scores = z_scores(values);
        for (std::size_t t = 0; t < axis_.size(); ++t) add_row(table_, panel_, name, axis_[t], scores[t]);
    }

    void finish(std::string title, std::string caption, Results& results, Section& section) {
        if (table_.rows() == 0) return;
        section.items.emplace_back(Chart{.name = table_.name,
                                         .title = std::move(title),
                                         .caption = std::move(caption),
                                         .table = table_.name,
                                         .x = "time",
                                         .y = "z",
                                         .panel = "panel",
                                         .group = "line",
                                         .x_title = x_title_,
                                         .y_title = "z-score"});
        results.tables.push_back(std::move(table_));
    }

private:
    const Series& series_;
    std::vector<double> axis_;
    Table table_;
    std::string panel_;
    std::string x_title_ = "Period";
};

/// Twenty bins of one of the testable areas' values, from `least` to 1.
void add_histogram(const TrendFindings& findings, double AreaTest::*value, double least, Chart chart, Results& results,
                   Section& section) {
    const auto bins = static_cast<std::size_t>(20 * (1 - least));
    Integers counts(bins);
    for (const AreaTest& test : findings.tests.areas) {
        if (!std::isnan(test.*value))
            ++counts[std::min(bins - 1, static_cast<std::size_t>(20 * (test.*value - least)))];
    }
    if (std::ranges::max(counts) == 0) return;
    Table table{chart.name,
                {{"middle", Role::other, Reals{}},
                 {"lower", Role::other, Reals{}},
                 {"upper", Role::other, Reals{}},
                 {"areas", Role::count, Integers{}}},
                false};
    for (std::size_t bin = 0; bin < bins; ++bin) {
        const double lower = least + static_cast<double>(bin) / 20;
        add_row(table, lower + 0.025, lower, lower + 0.05, counts[bin]);
    }
    share(table, {.patients = "tested",
                  .plain = {"middle", "lower", "upper"},
                  .counts = {{"areas"}},
                  .parts = {{"areas"}},
                  .extra = {patient_column("tested", static_cast<std::size_t>(std::accumulate(
                                                         counts.begin(), counts.end(), std::int64_t{0})))},
                  .file = chart.name});
    results.tables.push_back(std::move(table));
    chart.mark = Mark::bar;
    chart.audience = Audience::both;
    chart.table = chart.name;
    chart.x = "middle";
    chart.y = "areas";
    chart.lower = "lower";
    chart.upper = "upper";
    chart.y_title = "Areas";
    section.items.emplace_back(std::move(chart));
}

/// Returns the testable areas that were not selected.
Areas add_tests(const TrendFindings& findings, Results& results) {
    const Series& series = findings.series;
    Table table{"tests",
                {{"id", Role::patient, Texts{}},
                 {"f", Role::patient, Reals{}},
                 {"p", Role::patient, Reals{}},
                 {"q", Role::patient, Reals{}},
                 {"status", Role::patient, Texts{}},
                 {"periods", Role::patient, Integers{}},
                 {"autocorrelation", Role::patient, Reals{}}}};
    using Names = std::array<const char*, 4>;
    const Names names = findings.settings.top ? Names{"rest", "constant", "too short", "top"}
                                              : Names{"unchanged", "constant", "too short", "changed"};
    Areas rest;
    for (std::size_t area = 0; area < series.size(); ++area) {
        const AreaTest& test = findings.tests.areas[area];
        const bool selected = std::ranges::binary_search(findings.selected, area);
        if (!selected && test.testable == Testable::yes) rest.push_back(area);
        add_row(table, series.ids[area], test.f, test.p, test.q,
                selected ? names.back() : names.at(static_cast<std::size_t>(test.testable)), series.observed(area),
                test.autocorrelation);
    }
    results.tables.push_back(std::move(table));
    return rest;
}

void add_change(const TrendFindings& findings, Results& results) {
    Section section{"Which areas changed"};
    for (const std::string& warning : trend_warnings(findings)) {
        results.summary.push_back(warning);
        section.items.emplace_back(Paragraph{warning, true, true});
    }
    const bool ranked = findings.settings.top.has_value();
    SeriesChart chart(findings.series, "changed_series");
    chart.add_panel(ranked ? "Largest F" : "Changed", findings.selected);
    chart.add_panel(ranked ? "The rest" : "No change found", add_tests(findings, results));
    chart.finish(ranked ? "Series by rank" : "Changed and unchanged series",
                 "Each line is an area, scaled to mean 0 and standard deviation 1. Large groups are sampled.", results,
                 section);
    add_histogram(findings, &AreaTest::p, 0,
                  {.name = "p_values",
                   .title = "P-values",
                   .caption = "Areas with no trend spread evenly, and those that changed add to the first bar.",
                   .x_title = "p"},
                  results, section);
    if (!std::isnan(findings.tests.noise.common)) {
        add_histogram(findings, &AreaTest::autocorrelation, -1,
                      {.name = "autocorrelation",
                       .title = "Autocorrelation of the noise",
                       .caption = "Each area's estimate, shrunk towards the common value, which the line marks.",
                       .x_title = "Correlation between neighbouring periods",
                       .rule_x = findings.tests.noise.common},
                      results, section);
    }
    results.sections.push_back(std::move(section));
}

/// Returns each cluster's areas.
std::vector<Areas> add_cluster_tables(const TrendFindings& findings, Results& results) {
    const Series& series = findings.series;
    const Shapes& shapes = findings.shapes;
    std::vector<Areas> members(shapes.centres.size());
    Table clusters{"clusters",
                   {{"id", Role::patient, Texts{}},
                    {"cluster", Role::patient, Integers{}},
                    {"correlation", Role::patient, Reals{}}}};
    for (std::size_t i = 0; i < findings.selected.size(); ++i) {
        members[shapes.cluster_of[i]].push_back(findings.selected[i]);
        add_row(clusters, series.ids[findings.selected[i]], shapes.cluster_of[i] + 1, shapes.correlation[i]);
    }
    Table centres{"centres",
                  {{"cluster", Role::other, Integers{}},
                   {"period", Role::other, Texts{}},
                   {"value", Role::derived, Reals{}},
                   {"areas", Role::count, Integers{}}}};
    for (std::size_t c = 0; c < members.size(); ++c) {
        for (std::size_t t = 0; t < series.times.size(); ++t)
            add_row(centres, c + 1, series.periods[t], shapes.centres[c][t], members[c].size());
    }
    results.tables.push_back(std::move(clusters));
    share(centres, {.patients = "areas",
                    .plain = {"cluster", "period"},
                    .counts = {{"areas"}},
                    .statistics = {{{"value"}}},
                    .parts = {{"areas", {"period"}}}});
    results.tables.push_back(std::move(centres));
    return members;
}

std::string name_areas(const Series& series, const Areas& areas) {
    std::vector<std::string_view> ids;
    for (const std::size_t area : areas) ids.emplace_back(series.ids[area]);
    std::ranges::sort(ids, label_less);
    std::string names;
    for (std::size_t i = 0; i < std::min(ids.size(), most_named_areas); ++i) (names += i == 0 ? "" : ", ") += ids[i];
    if (ids.size() > most_named_areas)
        names += fmt::format(", and {} more in clusters.csv", format_count(ids.size() - most_named_areas));
    return names;
}

void add_shapes(const TrendFindings& findings, Results& results) {
    const std::vector<Areas> members = add_cluster_tables(findings, results);
    if (members.empty()) return;
    const std::size_t shown = std::min(members.size(), most_panels);
    SeriesChart chart(findings.series, "cluster_series");
    for (std::size_t c = 0; c < shown; ++c) {
        chart.add_panel(fmt::format("Cluster {}", c + 1), members[c]);
        chart.add_line("", findings.shapes.centres[c]);
    }
    Section shapes{"Shapes of change"};
    chart.finish("Series by cluster",
                 "Faint lines are areas, and the bold line is their centre, all as z-scores." +
                     (shown < members.size() ? fmt::format(" Only the {} largest clusters are shown.", shown) : ""),
                 results, shapes);
    shapes.items.emplace_back(shared_only(Chart{.name = "centres",
                                                .title = "Centre of each cluster",
                                                .caption = "centres.csv has the number of areas in each.",
                                                .table = "centres",
                                                .x = "period",
                                                .y = "value",
                                                .colour = "cluster",
                                                .x_title = "Period",
                                                .y_title = "Centre",
                                                .colour_title = "Cluster"}));
    for (std::size_t c = 0; c < shown; ++c)
        shapes.items.emplace_back(
            Paragraph{fmt::format("Cluster {}: {}.", c + 1, name_areas(findings.series, members[c]))});
    results.sections.push_back(std::move(shapes));
}

}  // namespace

Results report_trends(const TrendFindings& findings) {
    Results results{"Trends by area", trend_summary(findings), trend_methods(findings)};
    share_methods(results);
    const std::size_t areas = findings.series.size();
    const std::size_t kept = findings.selected.size();
    results.shared_summary = {
        {fmt::format("{{}} areas, {} periods.", findings.series.times.size()), {areas}},
        {findings.settings.top ? "{} were kept for their large F, which is no evidence of change."
                               : fmt::format("{{}} changed, at a false discovery rate of {}.", findings.settings.fdr),
         {kept, kept < areas ? areas - kept : areas}}};
    add_change(findings, results);
    add_shapes(findings, results);
    return results;
}

}  // namespace pathmine
