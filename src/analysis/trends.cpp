#include "pathmine/analysis/trends.hpp"

#include <algorithm>

#include "analysis/trends_report.hpp"
#include "pathmine/core/errors.hpp"

namespace pathmine {
namespace {

void check_length(const Series& series, const TrendSettings& settings) {
    const std::size_t periods = series.times.size();
    if (periods < least_series_periods) {
        throw InputError(
            "a trend needs at least {} periods, and there are {}. Check which columns are the periods; for a table "
            "with a row for each area and period, set --time.",
            least_series_periods, periods);
    }
    if (settings.basis.value_or(0) + 2 > periods)
        throw InputError("--basis is too large for {} periods. Set it to {} or less.", periods, periods - 2);
}

/// The areas that changed or rank first, in the order of the input.
std::vector<std::size_t> select_areas(const Series& series, const ChangeResult& tests, const TrendSettings& settings) {
    std::vector<std::size_t> areas;
    for (std::size_t area = 0; area < series.size(); ++area) {
        const AreaTest& test = tests.areas[area];
        if (settings.top ? test.testable == Testable::yes : test.q <= settings.fdr) areas.push_back(area);
    }
    if (settings.top && *settings.top < areas.size()) {
        sort_canonically(series, areas);
        std::ranges::stable_sort(areas, std::greater{}, [&](std::size_t area) { return tests.areas[area].f; });
        areas.resize(*settings.top);
        std::ranges::sort(areas);
    }
    return areas;
}

/// How many areas will be clustered is not known yet: time is for a tenth of them, and memory for all.
Estimate estimate(const Series& series, const ChangeOptions& options, const Executor& executor) {
    const auto areas = static_cast<double>(series.size());
    const auto cells = static_cast<double>(series.values.size());
    const auto basis = static_cast<double>(options.basis == 0 ? default_basis(series.times.size()) : options.basis);
    const double permuting = static_cast<double>(options.permutations) * (2.2e-11 * cells * basis + 8e-10 * areas);
    const double fitting = options.noise == Noise::ar1 ? 1e-7 * cells * basis + 3e-5 * areas : 0;
    const double clustering = 3e-12 * cells * areas;
    return {0.05 + (permuting + fitting + clustering) / static_cast<double>(executor.workers()),
            48 * series.values.size() + 800 * series.size() + (8U << 20U) * (2 + executor.threads())};
}

}  // namespace

void declare(Settings& settings, TrendSettings& trends) {
    settings.add("permutations", trends.test.permutations, "Permutations of each series", {1, 1e9});
    settings.add_choice("noise", trends.test.noise, {"ar1", "independent"},
                        "Noise under the null; with independent, autocorrelation counts as change");
    settings.add_choice("null", trends.test.null, {"pooled", "area"}, "Whose permutations an area is compared with");
    settings.add("basis", trends.basis, "Spline columns; 3 is a cubic (default: 3 at 15 periods, 6 at 52, at most 12)",
                 {1, max_basis});
    settings.add("fdr", trends.fdr, "False discovery rate", {0, 1});
    settings.add("top", trends.top, "Make no test, and cluster so many areas of largest F", {.least = 1});
    settings.add_choice("correlation", trends.shapes.correlation, {"spearman", "pearson"}, "How shapes are compared");
    settings.add("threshold", trends.shapes.threshold, "An area correlates with its cluster's centre above this",
                 {0, 0.999});
    settings.add_choice("curves", trends.shapes.curves, {"smoothed", "raw"}, "What is clustered");
    settings.add("iterations", trends.shapes.most_iterations, "Most rounds of merging and pruning", {1, 10'000});
}

void declare(Settings& settings, TrendsCommandSettings& command) {
    declare(settings, command.input);
    declare(settings, command.trends);
}

Results find_trends(const Series& series, const TrendSettings& settings, Context& context) {
    Executor& executor = context.executor;
    check_length(series, settings);
    TrendFindings findings{series, settings};
    ChangeOptions& options = findings.settings.test;
    options.basis = findings.settings.shapes.basis = settings.basis.value_or(0);
    options.seed = context.run.seed;
    if (settings.top) options.permutations = 0;

    const Estimate cost = estimate(series, options, executor);
    executor.require_memory(cost.memory_bytes);
    if (context.run.dry_run) return dry_run_results(cost, context);

    findings.tests = test_change(series, options, executor);
    findings.selected = select_areas(series, findings.tests, settings);
    findings.shapes = cluster_shapes(series, findings.selected, findings.settings.shapes, executor);
    const Phase phase = executor.phase("summarise trends");
    return executor.is_coordinator() ? report_trends(findings) : Results{};
}

Results run_trends(const TrendsCommandSettings& settings, Context& context) {
    Results results = find_trends(read_series(settings.input, context), settings.trends, context);
    if (!settings.input.population.empty() && !context.run.dry_run) {
        results.methods.insert(results.methods.begin(),
                               fmt::format("Counts were turned into rates per {} people.", settings.input.per));
        results.shareable_methods.push_back(results.methods.front());
    }
    return results;
}

}  // namespace pathmine
