#include "analysis/typology_checks.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "pathmine/core/random.hpp"
#include "pathmine/sequences/summaries.hpp"
#include "pathmine/table/sharing.hpp"
#include "pathmine/table/table_builder.hpp"

namespace pathmine {
namespace {

constexpr std::uint64_t first_null_stream = std::uint64_t{1} << 32U;

/// Each case keeps its weight, length and first state. A state that is never left at a period is kept.
Sequences null_cohort(const Sequences& sequences, const Cases& cases, std::uint64_t seed, std::size_t replicate) {
    SequenceRows rows{
        .ids = {}, .states = sequences.states, .periods = sequences.periods, .sequences = {}, .weights = {}};
    for (const Item item : cases.items) rows.sequences.push_back(sequences.distinct[item]);
    rows.ids.resize(cases.size());
    for (std::size_t i = 0; cases.sampling && i < cases.size(); ++i) rows.weights.push_back(cases.units[i]);
    RandomStream random(seed, replicate, first_null_stream);
    for (std::size_t t = 0; t + 1 < sequences.periods.size(); ++t) {
        const StateTable counts = transition_counts(sequences, t);
        for (std::size_t i = 0; i < cases.size(); ++i) {
            if (t + 1 >= rows.sequences[i].size()) continue;
            State* now = &rows.sequences.cells[rows.sequences.starts[i] + t];
            now[1] = counts.total(*now) > 0 ? static_cast<State>(random.choose(counts[*now])) : *now;
        }
    }
    return make_sequences(std::move(rows));
}

/// For each k. A cohort with too few distinct sequences for one repeats the last that it has.
std::vector<double> null_silhouettes(const Sequences& cohort, bool sampling, TypologyOptions options,
                                     const MeasureSettings& settings, Context& context) {
    std::vector<double> widths(options.most_k - options.least_k + 1);
    if (cohort.distinct.size() == 1) return widths;
    options.all_indices = false;
    options.most_k = std::min(options.most_k, cohort.distinct.size());
    options.least_k = std::min(options.least_k, options.most_k);
    const Measure measure = prepare_measure(cohort, settings, context);
    Weights weights = pool_weights(cohort.leaf, cohort.weights, cohort.distinct.size());
    weights.sampling = sampling;
    Tiles tiles(*measure.distances, context.executor);
    const std::vector<CutQuality> cuts = find_typology(tiles, weights, options).cuts;
    for (std::size_t i = 0; i < widths.size(); ++i) widths[i] = cuts[std::min(i, cuts.size() - 1)].asw;
    return widths;
}

/// The widths of all cohorts, the real one last, in standard deviations from the mean for their k.
std::vector<std::vector<double>> standardise(std::vector<std::vector<double>> widths, const Typology& typology) {
    widths.emplace_back();
    for (const CutQuality& cut : typology.cuts) widths.back().push_back(cut.asw);
    const auto count = static_cast<double>(widths.size());
    for (std::size_t k = 0; k < typology.cuts.size(); ++k) {
        double mean = 0;
        double variance = 0;
        for (const std::vector<double>& cohort : widths) mean += cohort[k] / count;
        for (const std::vector<double>& cohort : widths) variance += std::pow(cohort[k] - mean, 2) / count;
        for (std::vector<double>& cohort : widths)
            cohort[k] = variance > 1e-24 ? (cohort[k] - mean) / std::sqrt(variance) : 0;
    }
    return widths;
}

Table null_table(const Typology& typology, const std::vector<std::vector<double>>& widths) {
    const std::vector<std::vector<double>> scores = standardise(widths, typology);
    Table table{"null_silhouettes", {{"k", Role::other, Integers{}}}};
    for (const char* name : {"asw", "null_median", "null_lower", "null_upper", "p"})
        table.columns.push_back({name, Role::other, Reals{}});
    for (const CutQuality& cut : typology.cuts) {
        std::vector<double> sorted;
        for (const std::vector<double>& replicate : widths) sorted.push_back(replicate[table.rows()]);
        std::ranges::sort(sorted);
        const std::size_t tail = sorted.size() / 40;
        const auto as_good = std::ranges::count_if(scores, [&](const std::vector<double>& cohort) {
            return std::ranges::max(cohort) >= scores.back()[table.rows()] - 1e-9;
        });
        add_row(table, cut.k, cut.asw, (sorted[sorted.size() / 2] + sorted[(sorted.size() - 1) / 2]) / 2, sorted[tail],
                sorted[sorted.size() - 1 - tail], static_cast<double>(as_good) / static_cast<double>(scores.size()));
    }
    return table;
}

void add_null_chart(const Table& null, std::size_t patients, Results& results, Section& section) {
    Table curve{"null_curve", {{"k", Role::other, Reals{}}, {"cohort", Role::other, Texts{}}}, false};
    for (const char* name : {"asw", "lower", "upper"}) curve.columns.push_back({name, Role::other, Reals{}});
    for (std::size_t row = 0; row < null.rows(); ++row) {
        const auto at = [&](const char* name) { return null.column(name).number(row); };
        add_row(curve, at("k"), "Observed", at("asw"), NAN, NAN);
        add_row(curve, at("k"), "With no types", at("null_median"), at("null_lower"), at("null_upper"));
    }
    share_cohort_figures(curve, patients);
    results.tables.push_back(std::move(curve));
    section.items.emplace_back(Chart{.name = "null_silhouettes",
                                     .title = "Silhouette against cohorts with no types",
                                     .caption = "The band holds the middle 95% of the simulated cohorts.",
                                     .table = "null_curve",
                                     .x = "k",
                                     .y = "asw",
                                     .colour = "cohort",
                                     .lower = "lower",
                                     .upper = "upper",
                                     .x_title = "Clusters",
                                     .y_title = "Mean silhouette width",
                                     .audience = Audience::both});
}

}  // namespace

Results check_by_bootstrap(const Sequences& sequences, const Dissimilarity& distances, const Cases& cases,
                           const Typology& typology, const TypologyOptions& options, Replicates replicates,
                           Executor& executor) {
    const Phase phase = executor.phase("bootstrap");
    Table table{"stability", {{"cluster", Role::other, Integers{}}}};
    for (const char* name : {"jaccard", "dissolved", "recovered"})
        table.columns.push_back({name, Role::other, Reals{}});
    std::vector<std::size_t> weak;
    for (const auto& found : bootstrap_clusters(distances, cases, typology.cluster_of, options, replicates, executor)) {
        add_row(table, table.rows() + 1, found.jaccard, found.dissolved, found.recovered);
        if (!(found.jaccard >= 0.75)) weak.push_back(table.rows());
    }
    Integers sizes(typology.k);
    for (const std::uint32_t leaf : sequences.leaf) ++sizes[typology.cluster_of[leaf]];
    share(table, {.patients = "size",
                  .plain = {"cluster"},
                  .statistics = {{{"jaccard", "dissolved", "recovered"}}},
                  .extra = {patient_column("size", sizes)}});
    const std::string verdict =
        weak.empty() ? "Every cluster is stable under resampling, with a mean Jaccard similarity of at least 0.75."
                     : fmt::format(
                           "The structure is weak under resampling: another sample of patients may not show "
                           "cluster{} {} (mean Jaccard similarity below 0.75).",
                           weak.size() > 1 ? "s" : "", fmt::join(weak, ", "));
    Results results{
        .title = {},
        .summary = {verdict},
        .methods = {fmt::format("Each cluster's stability was its mean Jaccard similarity to the nearest cluster "
                                "of {} bootstrap samples of the patients.",
                                replicates.count)},
        .tables = {table},
        .sections = {{"Stability",
                      {Paragraph{verdict, !weak.empty(), weak.empty()},
                       TableView{"stability",
                                 "Each cluster under resampling",
                                 "dissolved: the share of samples with a similarity of 0.5 or less; recovered: "
                                 "the share above 0.75.",
                                 {},
                                 25,
                                 Audience::both}}}}};
    share_methods(results);
    return results;
}

Results check_against_null(const Sequences& sequences, const Cases& cases, const Typology& typology,
                           const TypologyOptions& options, const MeasureSettings& measure, Replicates replicates,
                           Context& context) {
    const Phase phase = context.executor.phase("null model");
    const auto widths = map_replicates(replicates, context.executor, [&](std::size_t r, Executor& own) {
        Context inner{.executor = own, .run = context.run, .base = context.base};
        return null_silhouettes(null_cohort(sequences, cases, options.seed, r), cases.sampling, options, measure,
                                inner);
    });
    Table table = null_table(typology, widths);
    share_cohort_figures(table, sequences.patients());
    const double p = table.column("p").number(typology.k - options.least_k);
    const std::string verdict = fmt::format(
        p <= 0.05
            ? fmt::runtime("The clusters are more distinct than in cohorts with no types of patient (p = {:.3g}).")
            : fmt::runtime("The structure is weak: cohorts with no types of patient give clusters that are as "
                           "distinct (p = {:.3g})."),
        p);
    Results results{
        .title = {},
        .summary = {verdict},
        .methods = {fmt::format(
            "The silhouette was compared, by a max-T test over the same numbers of clusters, with {} cohorts "
            "simulated from one first-order Markov chain with the observed transition rates of each period.",
            replicates.count)},
        .tables = {table}};
    Section section{"Against a null model", {Paragraph{verdict, p > 0.05, true}}};
    share_methods(results);
    if (table.rows() > 1) add_null_chart(table, sequences.patients(), results, section);
    section.items.emplace_back(TableView{"null_silhouettes",
                                         "Silhouette of each number of clusters",
                                         "p allows for the search over the numbers of clusters.",
                                         {},
                                         25,
                                         Audience::both});
    results.sections.push_back(std::move(section));
    return results;
}

}  // namespace pathmine
