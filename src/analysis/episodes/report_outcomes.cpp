#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "analysis/episodes/report.hpp"
#include "pathmine/core/text.hpp"
#include "pathmine/stats/auc.hpp"
#include "pathmine/table/sharing.hpp"
#include "pathmine/table/table_builder.hpp"

namespace pathmine::episodes {
namespace {

struct Tally {
    std::size_t episodes = 0;
    std::size_t events = 0;

    void add(double outcome) {
        ++episodes;
        events += outcome == 1 ? 1 : 0;
    }
};

/// A table of rates with Wilson's 95% limits, after the given columns.
Table rate_table(std::string name, std::vector<Column> columns) {
    columns.insert(columns.end(), {{"episodes", Role::count, Integers{}},
                                   {"events", Role::count, Integers{}},
                                   {"rate", Role::derived, Reals{}, "events", "episodes"},
                                   {"lower", Role::derived, Reals{}},
                                   {"upper", Role::derived, Reals{}}});
    return {std::move(name), std::move(columns)};
}

std::pair<double, double> wilson_limits(double rate, double n) {
    constexpr double z = 1.959963984540054;

    const double centre = (n * rate + z * z / 2) / (n + z * z);
    const double reach = z * std::sqrt(n * rate * (1 - rate) + z * z / 4) / (n + z * z);
    return {std::max(centre - reach, 0.0), std::min(centre + reach, 1.0)};
}

template <class... Keys>
void add_rate(Table& table, Tally tally, const Keys&... keys) {
    const auto n = static_cast<double>(tally.episodes);
    const double rate = static_cast<double>(tally.events) / n;
    const auto [lower, upper] = wilson_limits(rate, n);
    add_row(table, keys..., tally.episodes, tally.events, rate, lower, upper);
}

/// For a `rate_table`, whose rows that agree in `within` hold all episodes.
Sharing rate_sharing(ColumnNames plain, const ColumnNames& within) {
    const auto derive = [](Table& table, const Results& /*earlier*/) {
        Table limits{"", {{"lower", Role::derived, Reals{}}, {"upper", Role::derived, Reals{}}}};
        for (std::size_t row = 0; row < table.rows(); ++row) {
            const auto [lower, upper] =
                wilson_limits(table.column("rate").number(row), table.column("episodes").number(row));
            add_row(limits, lower, upper);
        }
        table.columns.insert(table.columns.end(), limits.columns.begin(), limits.columns.end());
    };
    return {.patients = "episodes",
            .plain = std::move(plain),
            .counts = {{"episodes"}, {"events", "", "episodes"}},
            .parts = {{"episodes", within}, {"events", within}},
            .derive = derive};
}

void add_rates(std::span<const double> events, std::span<const std::uint32_t> labels, std::size_t k,
               const Integers& patients, Results& results) {
    std::vector<Tally> tallies(k + 1);
    for (std::size_t n = 0; n < labels.size(); ++n) {
        if (std::isnan(events[n])) continue;
        tallies[labels[n]].add(events[n]);
        tallies[k].add(events[n]);
    }
    Table table = rate_table("rates", {{"cluster", Role::other, Integers{}}, {"name", Role::other, Texts{}}});
    Integers behind;
    for (std::size_t c = 0; c < k; ++c) {
        if (tallies[c].episodes == 0) continue;
        add_rate(table, tallies[c], c + 1, cluster_name(c));
        behind.push_back(std::min(patients[c], static_cast<std::int64_t>(tallies[c].episodes)));
    }
    Sharing sharing = rate_sharing({"cluster", "name"}, {});
    sharing.patients = "patients";
    sharing.extra = {patient_column("patients", behind)};
    share(table, std::move(sharing));
    results.tables.push_back(std::move(table));
    Chart chart{.name = "rates",
                .title = "Outcome rate by cluster",
                .caption = "With Wilson's 95% intervals. The clusters were fitted without the outcome.",
                .mark = Mark::interval,
                .table = "rates",
                .x = "rate",
                .y = "name",
                .lower = "lower",
                .upper = "upper",
                .x_title = "Rate"};
    results.sections.back().items.emplace_back(shared_only(chart));
    chart.caption += " The rule is the overall rate.";
    chart.rule_x = static_cast<double>(tallies[k].events) / static_cast<double>(tallies[k].episodes);
    results.sections.back().items.emplace_back(std::move(chart));
}

void add_mix(const std::string& name, const Texts& levels, std::span<const std::uint32_t> labels, std::size_t k,
             const Integers& patients, Results& results) {
    std::map<std::string, std::vector<std::size_t>, decltype(&label_less)> counts(label_less);
    std::vector<std::size_t> sizes(k);
    for (std::size_t n = 0; n < labels.size(); ++n) {
        ++counts.try_emplace(levels[n].empty() ? "missing" : levels[n], k).first->second[labels[n]];
        ++sizes[labels[n]];
    }
    Table table{"mix_" + lower_case(name),
                {{"cluster", Role::other, Texts{}},
                 {"level", Role::label, Texts{}},
                 {"episodes", Role::count, Integers{}},
                 {"total", Role::count, Integers{}},
                 {"share", Role::derived, Reals{}, "episodes", "total"}}};
    Integers behind;
    for (std::size_t c = 0; c < k && sizes[c] > 0; ++c) {
        for (const auto& [level, count] : counts)
            add_row(table, std::to_string(c + 1), level, count[c], sizes[c],
                    static_cast<double>(count[c]) / static_cast<double>(sizes[c]));
        behind.resize(table.rows(), patients[c]);
    }
    share(table, {.patients = "patients",
                  .plain = {"cluster"},
                  .labels = {"level"},
                  .named_by = "episodes",
                  .counts = {{"episodes"}, {"total"}},
                  .parts = {{"episodes", {"cluster"}, "total"}},
                  .extra = {patient_column("patients", behind)}});
    results.sections.back().items.emplace_back(Chart{.name = table.name,
                                                     .title = "Mix of " + name + " by cluster",
                                                     .mark = Mark::bar,
                                                     .table = table.name,
                                                     .x = "cluster",
                                                     .y = "share",
                                                     .colour = "level",
                                                     .x_title = "Cluster",
                                                     .y_title = "Episodes",
                                                     .colour_title = name,
                                                     .percent_y = true,
                                                     .audience = Audience::both});
    results.tables.push_back(std::move(table));
}

/// At fixed steps, so that the curve does not show single episodes.
void add_roc(const std::string& model, const RiskSample& sample, Table& table) {
    const std::vector<RocPoint> curve = roc_curve(sample.risks, sample.outcomes);
    add_row(table, model, 0.0, 0.0);
    for (int step = 1; step <= 50; ++step) {
        const double x = step / 50.0;
        const auto right =
            std::ranges::lower_bound(curve.begin(), curve.end() - 1, x, {}, &RocPoint::false_positive_rate);
        const RocPoint left = *(right - 1);
        const double along = (x - left.false_positive_rate) / (right->false_positive_rate - left.false_positive_rate);
        add_row(table, model, x, step == 50 ? 1 : std::lerp(left.true_positive_rate, right->true_positive_rate, along));
    }
}

/// The shared curves rest on the episodes above each threshold, with and without the outcome.
void share_roc(Table& roc, std::size_t with, std::size_t without) {
    const auto counted = [&](const char* name, const char* rate, std::size_t all) {
        Reals counts = std::get<Reals>(roc.column(rate).values);
        for (double& count : counts) count = std::round(count * static_cast<double>(all));
        return Column{name, Role::count, std::move(counts)};
    };
    const auto derive = [](Table& table, const Results& /*earlier*/) {
        for (const std::string kind : {"false_positive", "true_positive"}) {
            Reals rates = std::get<Reals>(table.column(kind + "s").values);
            const double all = rates.empty() ? 1 : rates.back();
            for (double& rate : rates) rate /= all;
            table.columns.push_back({kind + "_rate", Role::derived, std::move(rates)});
        }
    };
    share(roc, {.patients = "fewer",
                .plain = {"model"},
                .counts = {{"false_positives"}, {"true_positives"}},
                .steps = {{"false_positives", "true_positives"}, {"model"}},
                .extra = {patient_column("fewer", std::min(with, without)),
                          counted("false_positives", "false_positive_rate", without),
                          counted("true_positives", "true_positive_rate", with)},
                .derive = derive});
}

void add_calibration(const std::string& model, const RiskSample& sample, Table& table) {
    std::vector<std::pair<double, double>> cases;
    for (std::size_t i = 0; i < sample.risks.size(); ++i) cases.emplace_back(sample.risks[i], sample.outcomes[i]);
    std::ranges::sort(cases);
    for (std::size_t i = 0, tenth = 1; tenth <= 10; ++tenth) {
        Tally tally;
        double risks = 0;
        // Equal risks stay together, or their outcomes would decide the group.
        for (; i < cases.size() * tenth / 10 || (i > 0 && i < cases.size() && cases[i].first == cases[i - 1].first);
             ++i) {
            tally.add(cases[i].second);
            risks += cases[i].first;
        }
        if (tally.episodes > 0) add_rate(table, tally, model, risks / static_cast<double>(tally.episodes));
    }
}

Table prediction_table(const EpisodeFolds& folds, std::span<const std::vector<EpisodeRisk>> risks,
                       std::size_t least_k) {
    Table table{"prediction", {{"model", Role::other, Texts{}}, {"k", Role::other, Integers{}}}};
    for (const char* name : {"auc", "auc_sd", "log_loss", "brier", "calibration_slope", "observed_over_expected"})
        table.columns.push_back({name, Role::other, Reals{}});
    const auto add = [&](const char* name, std::size_t k, const std::vector<EpisodeRisk>& of_k,
                         double EpisodeRisk::*model) {
        const RiskScore score = score_risks(of_k, model, folds);
        add_row(table, name, k, score.auc, score.auc_sd, score.log_loss, score.brier, score.calibration_slope,
                score.observed_over_expected);
    };
    add("logistic", 1, risks.front(), &EpisodeRisk::baseline);
    for (std::size_t i = 0; i < risks.size(); ++i) {
        if (least_k + i > 1) add("logistic", least_k + i, risks[i], &EpisodeRisk::logistic);
    }
    for (std::size_t i = 0; i < risks.size(); ++i) add("bernoulli", least_k + i, risks[i], &EpisodeRisk::bernoulli);
    return table;
}

Table risks_table(const Episodes& episodes, const EpisodeFolds& folds, std::span<const EpisodeRisk> risks) {
    Table table{"risks", {{"id", Role::patient, Texts{}}, {"fold", Role::patient, Integers{}}}};
    for (const char* name : {"outcome", "baseline", "bernoulli", "logistic"})
        table.columns.push_back({name, Role::patient, Reals{}});
    for (const std::uint32_t n : episodes.input_order) {
        if (std::isnan(folds.outcomes[n])) continue;
        add_row(table, episodes.ids[n], folds.fold_of[n] + 1, folds.outcomes[n], risks[n].baseline, risks[n].bernoulli,
                risks[n].logistic);
    }
    return table;
}

}  // namespace

Results report_outcomes(const Outcomes& outcomes, const Memberships& memberships) {
    Results results{.title = {}, .summary = outcomes.notes};
    if (outcomes.events.empty() && outcomes.by_names.empty()) return results;
    results.sections.push_back({"Who is in each cluster"});
    const std::vector<std::uint32_t> labels = memberships.labels();
    const Integers patients = count_patients(memberships, outcomes.patient_of);
    if (!outcomes.events.empty()) add_rates(outcomes.events, labels, memberships.k, patients, results);
    for (std::size_t c = 0; c < outcomes.by_names.size(); ++c)
        add_mix(outcomes.by_names[c], outcomes.by_levels[c], labels, memberships.k, patients, results);
    return results;
}

Results report_prediction(const Episodes& episodes, const EpisodeFolds& folds,
                          std::span<const std::vector<EpisodeRisk>> risks, std::size_t least_k, std::size_t k) {
    constexpr std::array models = {std::pair("One logistic model", &EpisodeRisk::baseline),
                                   std::pair("Rate per cluster", &EpisodeRisk::bernoulli),
                                   std::pair("Logistic per cluster", &EpisodeRisk::logistic)};
    const std::vector<EpisodeRisk>& chosen = risks[k - least_k];
    Table roc{"roc",
              {{"model", Role::other, Texts{}},
               {"false_positive_rate", Role::other, Reals{}},
               {"true_positive_rate", Role::other, Reals{}}}};
    Table calibration =
        rate_table("calibration", {{"model", Role::other, Texts{}}, {"predicted", Role::derived, Reals{}}});
    std::vector<std::string> aucs;
    for (const auto& [name, model] : models) {
        const RiskSample sample = sample_risks(chosen, model, folds, folds.count);
        add_roc(name, sample, roc);
        add_calibration(name, sample, calibration);
        aucs.push_back(fmt::format("{} {:.3f}", lower_case(name), score_risks(chosen, model, folds).auc));
    }
    const auto with = static_cast<std::size_t>(std::ranges::count(folds.outcomes, 1));
    const auto without = static_cast<std::size_t>(std::ranges::count(folds.outcomes, 0));
    share_roc(roc, with, without);
    Sharing by_tenth = rate_sharing({"model"}, {"model"});
    by_tenth.statistics = {{{"predicted"}, "events"}};  // A good prediction would tell a small count of events.
    share(calibration, std::move(by_tenth));
    Table prediction = prediction_table(folds, risks, least_k);
    share_cohort_figures(prediction, std::min(with, without));
    const std::string line = fmt::format("Cross-validated AUC at k = {}: {}.", k, fmt::join(aucs, ", "));
    return {
        .title = {},
        .summary = {line},
        .tables = {std::move(prediction), risks_table(episodes, folds, chosen), std::move(roc), std::move(calibration)},
        .sections = {{"Prediction",
                      {TableView{.table = "prediction",
                                 .title = "Cross-validated performance",
                                 .caption = "The AUC is the mean over folds, with its standard deviation. The "
                                            "logistic model at k = 1 is the baseline.",
                                 .max_rows = 60,
                                 .audience = Audience::both},
                       Chart{.name = "roc",
                             .title = fmt::format("ROC curves at k = {}", k),
                             .table = "roc",
                             .x = "false_positive_rate",
                             .y = "true_positive_rate",
                             .colour = "model",
                             .x_title = "1 - specificity",
                             .y_title = "Sensitivity",
                             .diagonal = true,
                             .audience = Audience::both},
                       Chart{.name = "calibration",
                             .title = fmt::format("Calibration at k = {}", k),
                             .caption = "By tenth of the predicted risk, with 95% intervals.",
                             .table = "calibration",
                             .x = "predicted",
                             .y = "rate",
                             .colour = "model",
                             .lower = "lower",
                             .upper = "upper",
                             .x_title = "Predicted risk",
                             .y_title = "Observed rate",
                             .diagonal = true,
                             .audience = Audience::both}}}},
        .shared_summary = {{line, {with, without}}}};
}

}  // namespace pathmine::episodes
