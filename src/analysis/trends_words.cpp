// The summary, warnings and methods paragraph of a search for trends.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "analysis/trends_report.hpp"
#include "pathmine/core/text.hpp"

namespace pathmine {
namespace {

std::size_t count(const TrendFindings& findings, Testable kind) {
    return std::ranges::count(findings.tests.areas, kind, &AreaTest::testable);
}

std::string so_many(std::size_t count, const char* noun) {
    return fmt::format("{} {}{}", format_count(count), noun, count == 1 ? "" : "s");
}

/// Two decimals, and never "-0.00".
double shown(double coefficient) {
    return std::round(100 * coefficient) / 100 + 0.0;
}

void describe_input(const TrendFindings& findings, std::vector<std::string>& lines) {
    const Series& series = findings.series;
    const double span = series.times.back() - series.times.front();
    const double even_span = series.usual_step() * static_cast<double>(series.times.size() - 1);
    lines.push_back(fmt::format("{} areas, {} {} spaced periods from {} to {}.", format_count(series.size()),
                                series.times.size(), std::abs(span - even_span) <= 1e-9 * span ? "evenly" : "unevenly",
                                series.periods.front(), series.periods.back()));
    if (const std::size_t repeats = count_repeats(series.ids); repeats > 0) {
        lines.push_back(
            fmt::format("{} rows repeat an earlier id; each is kept as an area. To tell them apart, set --id.",
                        format_count(repeats)));
    }
    std::size_t gappy = 0;
    for (std::size_t area = 0; area < series.size(); ++area)
        gappy +=
            findings.tests.areas[area].testable == Testable::yes && series.observed(area) < series.times.size() ? 1 : 0;
    if (gappy > 0)
        lines.push_back(fmt::format("{} areas miss some periods, and are fitted to the rest.", format_count(gappy)));
    if (const std::size_t untestable = series.size() - count(findings, Testable::yes); untestable > 0) {
        lines.push_back(fmt::format("{} areas are untestable: {} constant and {} too short.", format_count(untestable),
                                    format_count(count(findings, Testable::constant)),
                                    format_count(count(findings, Testable::too_short))));
    }
}

std::string describe_clusters(const Shapes& shapes) {
    const std::string ending = shapes.status == ShapeStatus::converged
                                   ? "converged"
                                   : fmt::format("stopped {}, with {} of centres still above the threshold,",
                                                 shapes.status == ShapeStatus::cycle ? "in a cycle" : "at the limit",
                                                 so_many(shapes.close_pairs, "pair"));
    return fmt::format(
        "They form {}, the largest with {}. Clustering {} after {}.", so_many(shapes.centres.size(), "cluster"),
        so_many(std::ranges::count(shapes.cluster_of, 0U), "area"), ending, so_many(shapes.iterations, "iteration"));
}

/// The least p that the permutations can give to a testable area of the usual length.
double least_p(const TrendFindings& findings) {
    std::map<std::size_t, double> areas_by_length;
    for (std::size_t area = 0; area < findings.series.size(); ++area) {
        if (findings.tests.areas[area].testable == Testable::yes) ++areas_by_length[findings.series.observed(area)];
    }
    const auto [length, areas] =
        *std::ranges::max_element(areas_by_length, {}, [](auto entry) { return entry.second; });
    const double draws = static_cast<double>(findings.settings.test.permutations) *
                         (findings.settings.test.null == NullScope::pooled ? areas : 1);
    return 1 / (1 + draws);
}

std::string noise_sentence(const TrendFindings& findings) {
    if (findings.settings.test.noise == Noise::independent)
        return "Periods were taken as independent, so the null hypothesis was that of no serial structure at all.";
    return fmt::format(
        "The noise was taken as first-order autoregressive. Each area's coefficient was estimated from the restricted "
        "likelihood and shrunk towards the common one ({:.2f}) in a hierarchical model; series were whitened with it, "
        "and F was averaged, on the scale of its tail probability, over the coefficient's posterior.",
        shown(findings.tests.noise.common));
}

}  // namespace

std::vector<std::string> trend_summary(const TrendFindings& findings) {
    std::vector<std::string> lines;
    describe_input(findings, lines);
    if (const NoiseSummary& noise = findings.tests.noise; !std::isnan(noise.common)) {
        lines.push_back(fmt::format("Autocorrelation of the noise: {:.2f}; in nine of ten areas from {:.2f} to {:.2f}.",
                                    shown(noise.common), shown(noise.lower), shown(noise.upper)));
    }
    const std::string share = fmt::format("{} of {} areas", format_count(findings.selected.size()),
                                          format_count(count(findings, Testable::yes)));
    lines.push_back(findings.settings.top
                        ? share + " were kept for their large F. This is a ranking, and no evidence of change."
                        : fmt::format("{} changed, at a false discovery rate of {}.", share, findings.settings.fdr));
    if (!findings.selected.empty()) lines.push_back(describe_clusters(findings.shapes));
    return lines;
}

std::vector<std::string> trend_warnings(const TrendFindings& findings) {
    const TrendSettings& settings = findings.settings;
    const auto tested = static_cast<double>(count(findings, Testable::yes));
    if (settings.top || tested == 0) return {};
    std::vector<std::string> lines;
    const double fewest_found = std::ceil(least_p(findings) * tested / settings.fdr);
    if (settings.fdr > 0 && fewest_found > std::max(1.0, static_cast<double>(findings.selected.size()) / 2)) {
        lines.push_back(fmt::format(
            "With {} permutations, changed areas can be found only if there are at least {:.0f}. Raise --permutations.",
            format_count(settings.test.permutations), fewest_found));
    }
    if (settings.test.noise == Noise::independent)
        lines.emplace_back("With --noise independent, autocorrelated series with no trend also count as changed.");
    if (findings.tests.noise.common > 0.9) {
        lines.emplace_back(
            "The noise is close to a random walk, whose drift is hard to tell from a trend. If the spline is too stiff "
            "for the real changes, raise --basis.");
    }
    return lines;
}

std::vector<std::string> trend_methods(const TrendFindings& findings) {
    const TrendSettings& settings = findings.settings;
    const std::size_t basis = settings.basis.value_or(default_basis(findings.series.times.size()));
    std::vector<std::string> lines = {fmt::format(
        "Change in each area was measured by the F statistic of a B-spline of time with {} degrees of freedom{}.",
        basis, settings.basis || basis == 3 ? "" : " (fewer for much shorter series)")};
    if (count(findings, Testable::yes) == 0) return lines;
    lines.push_back(noise_sentence(findings));
    lines.push_back(settings.top ? fmt::format("Up to {} areas of largest F were kept, with no test.", *settings.top)
                                 : fmt::format("P-values came from {} permutations of each series (all, where there "
                                               "were no more), {}, and the false discovery rate was held at {} by "
                                               "the method of Benjamini and Hochberg.",
                                               format_count(settings.test.permutations),
                                               settings.test.null == NullScope::pooled
                                                   ? "pooled over the areas with equally many periods"
                                                   : "separately for each area",
                                               settings.fdr));
    if (findings.selected.empty()) return lines;
    lines.push_back(fmt::format(
        "The selected areas' {} series were grouped by iterative hierarchical clustering on {} correlation: a "
        "complete-linkage tree was cut at the best mean silhouette width, and then centres that correlated above {} "
        "were "
        "merged, and areas that did not correlate above it with their centre were set apart, in turn.",
        settings.shapes.curves == Curves::smoothed ? "smoothed" : "raw",
        settings.shapes.correlation == Correlation::spearman ? "Spearman's" : "Pearson's", settings.shapes.threshold));
    return lines;
}

}  // namespace pathmine
