#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "analysis/survival_parts.hpp"
#include "pathmine/core/errors.hpp"
#include "pathmine/core/text.hpp"
#include "pathmine/stats/cox.hpp"
#include "pathmine/table/sharing.hpp"
#include "pathmine/table/table_builder.hpp"

namespace pathmine {
namespace {

/// Numbers the combinations of the strata's levels that occur.
std::vector<std::uint32_t> number_strata(const Variables& variables, const std::string& strata,
                                         const PatientRows& rows) {
    std::vector<std::uint32_t> stratum;
    for (const std::string& name : list_items(strata)) {
        const Variable factor = variables[name].as_factor();
        stratum.resize(rows.size());
        std::vector<std::uint64_t> keys(rows.size());
        for (std::size_t i = 0; i < rows.size(); ++i)
            keys[i] = stratum[i] * factor.levels.size() + static_cast<std::uint64_t>(factor.values[rows[i]]);
        std::vector<std::uint64_t> distinct = keys;
        std::ranges::sort(distinct);
        distinct.erase(std::ranges::unique(distinct).begin(), distinct.end());
        for (std::size_t i = 0; i < rows.size(); ++i)
            stratum[i] = static_cast<std::uint32_t>(std::ranges::lower_bound(distinct, keys[i]) - distinct.begin());
    }
    return stratum;
}

struct Models {
    std::vector<ColumnSet> columns;  ///< Of each term.
    std::vector<Fit> univariable;
    CoxModel adjusted;
};

Models fit_models(const CoxPlan& plan, Executor& executor) {
    Models models;
    CoxData data(plan.patients, plan.stratum);
    Reals values;
    std::size_t added = 0;
    for (const Term& term : plan.terms) {
        models.columns.emplace_back();
        for (std::size_t c = 0; c < term.width(); ++c) {
            term.fill(c, plan.rows, values);
            data.add_column(values);
            models.columns.back().push_back(added++);
        }
    }
    models.univariable.resize(plan.terms.size());
    executor.for_each_here(plan.terms.size() == 1 ? 1 : plan.terms.size() + 1, [&](std::size_t task, std::size_t) {
        if (task == 0) models.adjusted = data.fit_and_check(models.columns);
        if (task > 0) models.univariable[task - 1] = data.fit(models.columns[task - 1]);
    });
    if (plan.terms.size() == 1) models.univariable.front() = models.adjusted.fit;
    return models;
}

struct Tally {
    double patients = 0;
    double events = 0;
    // Unweighted, for sharing.
    std::int64_t rows = 0;
    std::int64_t event_rows = 0;
};

/// By level; a numeric term has one.
std::vector<Tally> tally(const CoxPlan& plan, const Term& term) {
    std::vector<Tally> tallies(term.levels.empty() ? 1 : term.variable->levels.size());
    for (std::size_t i = 0; i < plan.rows.size(); ++i) {
        Tally& of = tallies[term.levels.empty() ? 0 : static_cast<std::size_t>(term.variable->values[plan.rows[i]])];
        of.patients += plan.patients.weight[i];
        of.events += plan.patients.weight[i] * static_cast<double>(plan.patients.event[i] == EventKind::outcome);
        ++of.rows;
        of.event_rows += plan.patients.event[i] == EventKind::outcome ? 1 : 0;
    }
    return tallies;
}

/// A number that is mostly one value, such as a flag of 0 and 1, has its ratio from the events of the others.
std::int64_t events_behind_number(const CoxPlan& plan, const Term& term) {
    Reals values;
    for (std::size_t i = 0; i < plan.rows.size(); ++i) {
        if (plan.patients.event[i] == EventKind::outcome) values.push_back(term.variable->values[plan.rows[i]]);
    }
    return std::min(patients_behind_mean(values), patients_behind_mean(pick(term.variable->values, plan.rows)));
}

/// The patients behind each row of a table of ratios.
class RatioPatients {
public:
    /// `named` is the fewest patients in any level that the row names, and `events` the fewest behind its ratio.
    void add(const Term& term, const Tally& of, std::int64_t named, std::int64_t events) {
        add_row(table_, term.variable->name, of.rows, of.event_rows, named, events);
    }

    [[nodiscard]] Sharing sharing(ColumnNames plain, ColumnNames labels, ColumnNames statistics) const {
        return {.patients = "named",
                .plain = std::move(plain),
                .labels = std::move(labels),
                .counts = {{"patients", "in_level"}, {"events", "with_event", "in_level"}},
                .statistics = {{std::move(statistics), "behind_ratio"}},
                .extra = table_.columns};
    }

private:
    Table table_{"",
                 {{"variable", Role::other, Texts{}},
                  {"in_level", Role::count, Integers{}},
                  {"with_event", Role::count, Integers{}},
                  {"named", Role::count, Integers{}},
                  {"behind_ratio", Role::count, Integers{}}}};
};

/// The table `cox`, and the same estimates side by side for the report.
std::vector<Table> estimate_tables(const CoxPlan& plan, const Models& models) {
    Table cox{"cox", {{"model", Role::other, Texts{}}, {"term", Role::label, Texts{}}}};
    for (const char* name : {"coef", "se", "hr", "lower", "upper", "p"})
        cox.columns.push_back({name, Role::other, Reals{}});
    cox.columns.insert(cox.columns.end(), {{"patients", Role::count, Reals{}},
                                           {"events", Role::count, Reals{}},
                                           {"reference", Role::label, Texts{}},
                                           {"note", Role::other, Texts{}}});
    Table paired{"hazard_ratios",
                 {{"term", Role::label, Texts{}},
                  {"patients", Role::count, Reals{}},
                  {"events", Role::count, Reals{}},
                  {"univariable", Role::other, Texts{}},
                  {"univariable_p", Role::other, Reals{}},
                  {"adjusted", Role::other, Texts{}},
                  {"adjusted_p", Role::other, Reals{}}}};
    RatioPatients in_cox;
    RatioPatients in_paired;
    for (std::size_t t = 0; t < plan.terms.size(); ++t) {
        const Term& term = plan.terms[t];
        const std::vector<Tally> tallies = tally(plan, term);
        if (!term.levels.empty()) {
            const Tally& of = tallies[term.reference];
            add_row(paired, term.level_name(term.reference), of.patients, of.events, "1 (reference)", NAN,
                    "1 (reference)", NAN);
            in_paired.add(term, of, of.rows, of.rows);
        }
        for (std::size_t c = 0; c < term.width(); ++c) {
            const Tally& of = tallies[term.levels.empty() ? 0 : term.levels[c]];
            const Tally& base = tallies[term.levels.empty() ? 0 : term.reference];
            const std::int64_t events =
                term.levels.empty() ? events_behind_number(plan, term) : std::min(of.event_rows, base.event_rows);
            in_paired.add(term, of, of.rows, events);
            const auto add = [&](const char* model, const Fit& fit, std::size_t index) {
                in_cox.add(term, of, std::min(of.rows, base.rows), events);
                const Effect effect = fit.effect(index);
                add_row(cox, model, term.name(c), effect.coefficient, effect.se, effect.ratio, effect.lower,
                        effect.upper, effect.p, of.patients, of.events, term.reference_level(),
                        status_note(fit.status[index]));
                return effect.p;
            };
            const double alone_p = add("univariable", models.univariable[t], c);
            const double adjusted_p = add("adjusted", models.adjusted.fit, models.columns[t][c]);
            add_row(paired, term.name(c), of.patients, of.events, ratio_text(models.univariable[t], c), alone_p,
                    ratio_text(models.adjusted.fit, models.columns[t][c]), adjusted_p);
        }
    }
    share(cox, in_cox.sharing({"model"}, {"term", "reference"}, {"coef", "se", "hr", "lower", "upper", "p", "note"}));
    Sharing by_level = in_paired.sharing({}, {"term"}, {"univariable", "univariable_p", "adjusted", "adjusted_p"});
    by_level.parts = {{"patients", {"variable"}}, {"events", {"variable"}}};
    share(paired, std::move(by_level));
    return {std::move(cox), std::move(paired)};
}

std::size_t event_rows(const CoxPlan& plan) {
    return std::ranges::count(plan.patients.event, EventKind::outcome);
}

Table fit_table(const CoxPlan& plan, const CoxModel& model) {
    const FollowUp& patients = plan.patients;
    const Fit& fit = model.fit;
    const ChiSquaredTest ratio{2 * (fit.log_likelihood - fit.start_log_likelihood),
                               fit.status.size() - std::ranges::count(fit.status, Estimability::collinear)};
    Table table{"cox_fit",
                {{"patients", Role::count, Reals{std::accumulate(patients.weight.begin(), patients.weight.end(), 0.0)}},
                 {"events", Role::count, Reals{count_events(patients, EventKind::outcome)}},
                 {"loglik", Role::other, Reals{fit.log_likelihood}},
                 {"null_loglik", Role::other, Reals{fit.start_log_likelihood}},
                 {"df", Role::other, Integers{static_cast<std::int64_t>(ratio.df)}},
                 // A likelihood of sampling weights has no chi-squared ratio.
                 {"p", Role::other, Reals{patients.sampling ? NAN : ratio.p()}},
                 {"concordance", Role::other, Reals{model.concordance}},
                 {"ph_global_p", Role::other, Reals{model.proportionality.back().p()}}}};
    share(table,
          {.patients = "with_event",
           .plain = {"df"},
           .counts = {{"patients", "followed"}, {"events", "with_event", "followed"}},
           .statistics = {{{"p", "concordance", "ph_global_p"}}},
           .extra = {patient_column("followed", patients.size()), patient_column("with_event", event_rows(plan))}});
    return table;
}

Table proportionality_table(const CoxPlan& plan, const CoxModel& model) {
    Table table{"ph_test",
                {{"term", Role::other, Texts{}},
                 {"chi_squared", Role::other, Reals{}},
                 {"df", Role::other, Integers{}},
                 {"p", Role::other, Reals{}}}};
    for (std::size_t t = 0; t < model.proportionality.size(); ++t) {
        const ChiSquaredTest& test = model.proportionality[t];
        add_row(table, t < plan.terms.size() ? plan.terms[t].variable->name : "global", test.statistic, test.df,
                test.p());
    }
    share_cohort_figures(table, event_rows(plan));
    return table;
}

/// These name no level, so they are shared.
std::vector<std::string> warnings(const CoxPlan& plan, const CoxModel& model) {
    std::vector<std::string> found;
    if (const double p = model.proportionality.back().p(); p < 0.05) {
        found.push_back(fmt::format(
            "The hazards are not proportional ({}), so a ratio is an average over the follow-up. The table ph_test "
            "shows which terms; consider making them strata.",
            p_text(p)));
    }
    const double events = plan.patients.sampling ? static_cast<double>(event_rows(plan))
                                                 : count_events(plan.patients, EventKind::outcome);
    if (events < 10 * static_cast<double>(total_width(plan.terms)))
        found.emplace_back("There are fewer than 10 events for each coefficient, so the estimates may be unstable.");
    return found;
}

std::string method_sentence(const CoxPlan& plan, const SurvivalSettings& settings) {
    return fmt::format(
        "Associations with the outcome were estimated by Cox regression with Efron's method for ties{}, for each term "
        "alone and adjusted for all ({}), among patients with no missing term; 95% limits and p-values are Wald's{}. "
        "Proportional hazards were checked by the {}score test of Grambsch and Therneau on the Kaplan-Meier time "
        "scale, and discrimination by Harrell's concordance.",
        plan.stratum.empty() ? "" : fmt::format(", stratified by {}", fmt::join(list_items(settings.strata), " and ")),
        fmt::join(list_items(settings.model.terms), ", "),
        plan.patients.sampling ? ", from the sandwich variance for sampling weights" : "",
        plan.patients.sampling ? "robust " : "");
}

}  // namespace

CoxPlan plan_cox(const Variables& variables, const FollowUp& patients, const SurvivalSettings& settings) {
    const std::vector<std::string> needed = list_items(settings.model.terms + "," + settings.strata);
    CoxPlan plan;
    plan.rows = variables.complete_rows(needed);
    plan.patients = patients.subset(plan.rows);
    if (count_events(plan.patients, EventKind::outcome) == 0) {
        const auto known = [&](const std::string& name) { return variables.complete_rows({&name, 1}).size(); };
        throw InputError(
            "every patient with the outcome lacks a term or a stratum; \"{}\" is missing most often. Drop it, or fill "
            "it in.",
            *std::ranges::min_element(needed, {}, known));
    }
    plan.terms = make_terms(variables, settings.model, plan.rows, plan.patients.weight);
    plan.stratum = number_strata(variables, settings.strata, plan.rows);
    return plan;
}

Results report_cox(const CoxPlan& plan, const SurvivalSettings& settings, Executor& executor) {
    const Models models = fit_models(plan, executor);
    const CoxModel& adjusted = models.adjusted;
    Results results{.title = {}, .methods = {method_sentence(plan, settings)}, .tables = estimate_tables(plan, models)};
    results.tables.push_back(fit_table(plan, adjusted));
    results.tables.push_back(proportionality_table(plan, adjusted));
    results.summary.push_back(
        fmt::format("Adjusted Cox model: concordance {}; proportional hazards {}.",
                    std::isnan(adjusted.concordance) ? "undefined" : fmt::format("{:.3f}", adjusted.concordance),
                    p_text(adjusted.proportionality.back().p())));
    results.shared_summary.push_back({results.summary.back(), {event_rows(plan)}});
    share_methods(results);
    Section section{"Hazard ratios"};
    const auto warn = [&](const std::string& warning, bool shareable) {
        results.summary.push_back(warning);
        section.items.emplace_back(Paragraph{warning, true, shareable});
    };
    for (const std::string& warning : estimability_warnings(results.table("cox"), "hazard ratio")) warn(warning, false);
    for (const std::string& warning : warnings(plan, adjusted)) warn(warning, true);
    section.items.insert(
        section.items.end(),
        {TableView{"hazard_ratios",
                   "Hazard ratios with 95% limits",
                   "A number's ratio is for one unit more. Ratios show what is associated with the outcome, not what "
                   "causes it.",
                   {},
                   2 * max_coefficients,
                   Audience::both},
         Chart{.name = "forest",
               .title = "Hazard ratios, alone and adjusted for the other terms",
               .mark = Mark::interval,
               .table = "cox",
               .x = "hr",
               .y = "term",
               .colour = "model",
               .lower = "lower",
               .upper = "upper",
               .x_title = "Hazard ratio with 95% limits",
               .levels = {"univariable", "adjusted"},
               .log_x = true,
               .rule_x = 1,
               .audience = Audience::both},
         shared(TableView{"cox_fit", "The adjusted model", "p is the likelihood-ratio test against no terms."}),
         TableView{"ph_test",
                   "Proportional hazards",
                   "A small p says that the term's hazard ratio changes over time.",
                   {},
                   max_coefficients + 1,
                   Audience::both}});
    results.sections.push_back(std::move(section));
    return results;
}

}  // namespace pathmine
