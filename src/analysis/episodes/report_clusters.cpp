#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "analysis/episodes/report.hpp"
#include "pathmine/core/text.hpp"
#include "pathmine/table/sharing.hpp"
#include "pathmine/table/table_builder.hpp"

namespace pathmine::episodes {
namespace {

constexpr std::size_t most_panels = 24;
constexpr std::size_t most_cluster_charts = 20;
constexpr const char* everybody = "All episodes";

/// The mixture's curves in the variables' own units.
struct Curves {
    const Episodes& episodes;
    const EpisodeScale& scale;
    const Mixture& mixture;
    std::span<const RunningMoments> by_cluster;
    const Integers& patients;

    struct Point {
        double hour;
        std::uint64_t measured;
        double mean;
        double sd;
    };

    /// Cluster k stands for the population.
    [[nodiscard]] Point at(std::size_t variable, std::size_t bin, std::size_t cluster) const {
        const std::size_t k = mixture.k();
        const std::size_t cell = variable * scale.window.bins() + bin;
        Point point{static_cast<double>(bin) * scale.window.bin_hours, 0, scale.means[cell], scale.sds[variable]};
        for (std::size_t c = 0; c < k; ++c) {
            if (c == cluster || cluster == k)
                point.measured += static_cast<std::uint64_t>(by_cluster[cell * k + c].count);
        }
        if (cluster == k) return point;
        point.mean += point.sd * mixture.means[cell * k + cluster];
        point.sd *= std::sqrt(mixture.variances[variable * k + cluster]);
        return point;
    }

    /// Calls `visit(variable's name, point)` for the first variables that are in the model.
    template <class Visit>
    void walk(std::size_t cluster, std::size_t most_variables, const Visit& visit) const {
        for (std::size_t v = 0, shown = 0; v < scale.variables() && shown < most_variables; ++v) {
            if (scale.sds[v] == 0) continue;
            ++shown;
            for (std::size_t bin = 0; bin < scale.window.bins(); ++bin)
                visit(episodes.variables[v], at(v, bin, cluster));
        }
    }
};

/// `patients` are those of each row's cluster. Three digits would draw a temperature or a pH as stairs.
void share_curves(Table& table, ColumnNames statistics, Integers patients) {
    share(table, {.patients = "in_cluster",
                  .plain = {"cluster", "hour"},
                  .labels = {"variable"},
                  .named_by = "measured",
                  .counts = {{"measured"}},
                  .statistics = {{.columns = std::move(statistics), .patients = "measured", .digits = 4}},
                  .extra = {patient_column("in_cluster", std::move(patients))}});
}

Table profiles_table(const Curves& curves) {
    Table table{"profiles",
                {{"cluster", Role::other, Integers{}},
                 {"variable", Role::label, Texts{}},
                 {"hour", Role::other, Reals{}},
                 {"mean", Role::derived, Reals{}},
                 {"sd", Role::derived, Reals{}},
                 {"measured", Role::count, Integers{}}}};
    Integers patients;
    for (std::size_t c = 0; c <= curves.mixture.k(); ++c) {
        curves.walk(c, curves.scale.variables(), [&](const std::string& variable, const Curves::Point& point) {
            add_row(table, c == curves.mixture.k() ? 0 : c + 1, variable, point.hour, point.mean, point.sd,
                    point.measured);
        });
        patients.resize(table.rows(), curves.patients[c]);
    }
    share_curves(table, {"mean", "sd"}, patients);
    return table;
}

/// Adds a chart of some clusters against the population, with bands if there is one cluster.
void add_curves(const Curves& curves, std::vector<std::size_t> clusters, Chart chart, Results& results) {
    const std::size_t k = curves.mixture.k();
    if (clusters.size() == 1) {
        chart.lower = "lower";
        chart.upper = "upper";
    }
    clusters.insert(clusters.begin(), k);
    Table table{chart.name,
                {{"cluster", Role::other, Texts{}},
                 {"variable", Role::label, Texts{}},
                 {"hour", Role::other, Reals{}},
                 {"mean", Role::derived, Reals{}},
                 {"lower", Role::derived, Reals{}},
                 {"upper", Role::derived, Reals{}},
                 {"measured", Role::count, Integers{}}},
                false};
    Integers patients;
    for (const std::size_t c : clusters) {
        curves.walk(c, most_panels, [&](const std::string& variable, const Curves::Point& point) {
            add_row(table, c == k ? everybody : cluster_name(c), variable, point.hour, point.mean,
                    point.mean - point.sd, point.mean + point.sd, point.measured);
        });
        // A small cluster's own chart goes as a whole.
        patients.resize(table.rows(),
                        std::min(curves.patients[c], curves.patients[clusters.size() == 2 ? clusters.back() : c]));
    }
    share_curves(table, {"mean", "lower", "upper"}, patients);
    chart.audience = Audience::both;
    for (std::size_t c = 0; c < k; ++c) chart.levels.push_back(cluster_name(c));
    chart.levels.emplace_back(everybody);
    chart.table = table.name;
    chart.x = "hour";
    chart.y = "mean";
    chart.colour = "cluster";
    chart.panel = "variable";
    chart.x_title = "Hours since admission";
    chart.free_y = true;
    if (curves.scale.variables() > most_panels)
        chart.caption += fmt::format(" The first {} variables are shown.", most_panels);
    results.tables.push_back(std::move(table));
    results.sections.back().items.emplace_back(std::move(chart));
}

Table held_out_table(std::string name, const HeldOutChoice& choice, const EpisodeWindow& window, std::size_t patients) {
    Table table{std::move(name),
                {{"k", Role::other, Integers{}},
                 {"log_likelihood", Role::other, Reals{}},
                 {"se", Role::other, Reals{}},
                 {"smoothing_hours", Role::other, Reals{}},
                 {"mean_variance", Role::other, Reals{}},
                 {"pseudo_readings", Role::other, Reals{}},
                 {"chosen", Role::other, Integers{}}}};
    for (const HeldOutScore& score : choice.scores) {
        add_row(table, score.k, score.log_likelihood, score.se, score.prior.smoothing_in(window),
                score.prior.mean_variance, score.prior.pseudo_readings,
                &score == &choice.scores[choice.chosen] ? 1 : 0);
    }
    share_cohort_figures(table, patients / 5);  // The held-out fifth.
    return table;
}

}  // namespace

Integers count_patients(const Memberships& memberships, std::span<const std::uint32_t> patient_of) {
    const std::vector<std::uint32_t> labels = memberships.labels();
    std::vector<std::pair<std::uint32_t, std::uint32_t>> pairs;
    for (std::uint32_t n = 0; n < labels.size(); ++n)
        pairs.emplace_back(patient_of.empty() ? n : patient_of[n], labels[n]);
    std::ranges::sort(pairs);
    Integers patients(memberships.k + 1);
    for (std::size_t i = 0; i < pairs.size(); ++i) {
        if (i == 0 || pairs[i] != pairs[i - 1]) ++patients[pairs[i].second];
        if (i == 0 || pairs[i].first != pairs[i - 1].first) ++patients.back();
    }
    return patients;
}

Results report_clusters(const Episodes& episodes, const Memberships& memberships, const Integers& patients) {
    Table clusters{"clusters",
                   {{"id", Role::patient, Texts{}},
                    {"cluster", Role::patient, Integers{}},
                    {"probability", Role::patient, Reals{}},
                    {"log_likelihood", Role::patient, Reals{}}}};
    const std::vector<std::uint32_t> labels = memberships.labels();
    std::vector<std::size_t> counts(memberships.k);
    for (const std::uint32_t n : episodes.input_order) {
        add_row(clusters, episodes.ids[n], labels[n] + 1, memberships.of(n)[labels[n]], memberships.log_likelihoods[n]);
        ++counts[labels[n]];
    }
    Table sizes{"sizes",
                {{"cluster", Role::other, Integers{}},
                 {"episodes", Role::count, Integers{}},
                 {"total", Role::count, Integers{}},
                 {"share", Role::derived, Reals{}, "episodes", "total"}}};
    std::vector<std::string> shown;
    for (std::size_t c = 0; c < counts.size(); ++c) {
        add_row(sizes, c + 1, counts[c], labels.size(),
                static_cast<double>(counts[c]) / static_cast<double>(labels.size()));
        shown.push_back(c < most_cluster_charts ? format_count(counts[c]) : "...");
    }
    shown.resize(std::min(shown.size(), most_cluster_charts + 1));
    Results results{.title = {},
                    .summary = {fmt::format("{} clusters, of {} episodes.", counts.size(), fmt::join(shown, "; "))}};
    if (const auto empty = std::ranges::count(counts, 0U); empty > 0)
        results.summary.push_back(fmt::format("{} clusters are the most probable for no episode.", empty));
    results.shared_summary = {{fmt::format("{{}} episodes, in {} clusters.", counts.size()),
                               {labels.size(), static_cast<std::uint64_t>(patients.back())}}};
    share(sizes, {.patients = "patients",
                  .plain = {"cluster"},
                  .counts = {{"episodes"}, {"total"}},
                  .parts = {{"episodes", {}, "total"}},
                  .extra = {patient_column("patients", Integers(patients.begin(), patients.end() - 1))}});
    results.tables.push_back(std::move(clusters));
    results.tables.push_back(std::move(sizes));
    results.sections.push_back(
        {"Clusters", {shared(TableView{"sizes", "Sizes", {}, {"cluster", "episodes", "share"}})}});
    return results;
}

Results report_profiles(const Episodes& episodes, const EpisodeScale& scale, const Mixture& mixture,
                        std::span<const RunningMoments> by_cluster, const Integers& patients) {
    const Curves curves{episodes, scale, mixture, by_cluster, patients};
    Results results{.title = {}, .tables = {profiles_table(curves)}, .sections = {{"Profiles"}}};
    std::vector<std::size_t> shown;
    for (std::size_t c = 0; c < std::min(mixture.k(), most_cluster_charts); ++c) shown.push_back(c);
    if (shown.size() > 1)
        add_curves(curves, shown, {.name = "curves", .title = "Mean curves of the clusters"}, results);
    for (const std::size_t c : shown) {
        add_curves(curves, {c},
                   {.name = fmt::format("curves_{}", c + 1),
                    .title = cluster_name(c) + " against all episodes",
                    .caption = "Bands are one standard deviation on either side of the mean."},
                   results);
    }
    return results;
}

Results report_fit(const RecipeFit& fit, const HeldOutChoice& ks, const EpisodeWindow& window, std::size_t patients) {
    Table trace{"convergence", {{"iteration", Role::other, Integers{}}, {"objective", Role::other, Reals{}}}};
    for (const double objective : fit.fit.objective) add_row(trace, trace.rows() + 1, objective);
    Results results{.title = {}, .tables = {std::move(trace)}};
    if (!fit.fit.converged)
        results.summary.push_back(
            fmt::format("EM had not settled after {} iterations. Raise --iterations.", fit.fit.objective.size()));
    Section section{"Choice of the model"};
    if (!ks.scores.empty()) {
        results.tables.push_back(held_out_table("likelihood", ks, window, patients));
        section.items.emplace_back(Chart{
            .name = "likelihood",
            .title = "Held-out likelihood",
            .caption = "Fitted to four fifths of the episodes and scored on the rest. The rule marks the chosen k. The "
                       "model ignores that an episode's hours are correlated, so the curve tends to keep rising.",
            .table = "likelihood",
            .x = "k",
            .y = "log_likelihood",
            .x_title = "Clusters",
            .y_title = "Log likelihood per episode",
            .rule_x = static_cast<double>(ks.scores[ks.chosen].k),
            .audience = Audience::both});
        if (ks.chosen + 1 == ks.scores.size())
            results.summary.emplace_back(
                "The held-out likelihood still rises at the greatest k, so it does not show a true number of "
                "clusters.");
    }
    if (!fit.search.scores.empty()) {
        results.tables.push_back(held_out_table("tuning", fit.search, window, patients));
        section.items.emplace_back(TableView{
            .table = "tuning", .title = "Priors by held-out likelihood", .max_rows = 27, .audience = Audience::both});
    }
    if (!section.items.empty()) results.sections.push_back(std::move(section));
    return results;
}

Table matches_table(const Episodes& episodes, std::span<const std::vector<EpisodeMatch>> matches,
                    std::span<const std::string> reference_ids) {
    Table table{"similar",
                {{"id", Role::patient, Texts{}},
                 {"rank", Role::patient, Integers{}},
                 {"match", Role::patient, Texts{}},
                 {"similarity", Role::patient, Reals{}}}};
    for (const std::uint32_t n : episodes.input_order) {
        std::size_t rank = 0;
        for (const auto [reference, similarity] : matches[n])
            add_row(table, episodes.ids[n], ++rank, reference_ids[reference],
                    std::round(double{similarity} * 1e5) / 1e5);
    }
    return table;
}

Table signatures_table(const Episodes& episodes, std::span<const Signature> signatures) {
    Table table{
        "signatures",
        {{"id", Role::patient, Texts{}}, {"component", Role::patient, Integers{}}, {"weight", Role::patient, Reals{}}}};
    for (const std::uint32_t n : episodes.input_order) {
        for (const auto [component, weight] : signatures[n])
            add_row(table, episodes.ids[n], component + 1, double{weight});
    }
    return table;
}

}  // namespace pathmine::episodes
