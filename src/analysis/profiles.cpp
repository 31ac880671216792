#include "pathmine/analysis/profiles.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "analysis/profiles_baseline.hpp"
#include "pathmine/core/errors.hpp"
#include "pathmine/core/text.hpp"
#include "pathmine/stats/logistic.hpp"
#include "pathmine/table/sharing.hpp"
#include "pathmine/table/table_builder.hpp"

namespace pathmine {
namespace {

/// The regression of membership, checked and ready to fit.
struct Membership {
    PatientRows rows;  ///< With every term known.
    std::vector<Term> terms;
    Term groups;

    [[nodiscard]] std::size_t coefficients() const { return groups.levels.size() * (total_width(terms) + 1); }
    [[nodiscard]] bool is_fitted() const { return coefficients() > 0 && coefficients() <= max_coefficients; }
};

Fit fit_membership(const Membership& model) {
    std::vector<Reals> x;
    for (const Term& term : model.terms) {
        for (std::size_t c = 0; c < term.width(); ++c) {
            Reals& values = x.emplace_back();
            term.fill(c, model.rows, values);
            if (!term.levels.empty()) continue;
            const double mean = std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
            for (double& value : values) value -= mean;
        }
    }
    std::vector<Reals> y(model.groups.levels.size());
    for (std::size_t g = 0; g < y.size(); ++g) model.groups.fill(g, model.rows, y[g]);
    return fit_logistic({{x.begin(), x.end()}, {y.begin(), y.end()}});
}

/// A term's patients by group, and then by level. A number has them all, and then those behind its mean.
std::vector<Integers> count_members(const Membership& model, const Term& term) {
    const Variable& groups = *model.groups.variable;
    std::vector<Integers> counts(groups.levels.size(), Integers(term.variable->levels.size()));
    std::vector<Reals> numbers(groups.levels.size());
    for (const std::uint32_t row : model.rows) {
        const auto group = static_cast<std::size_t>(groups.values[row]);
        if (term.levels.empty()) {
            numbers[group].push_back(term.variable->values[row]);
        } else {
            ++counts[group][static_cast<std::size_t>(term.variable->values[row])];
        }
    }
    for (std::size_t g = 0; g < counts.size() && term.levels.empty(); ++g)
        counts[g] = {std::ssize(numbers[g]), patients_behind_mean(numbers[g])};
    return counts;
}

Table membership_table(const Membership& model, const Fit& fit) {
    Table table{"membership", {{"group", Role::label, Texts{}}, {"term", Role::label, Texts{}}}};
    for (const char* name : {"coef", "se", "odds_ratio", "lower", "upper", "p"})
        table.columns.push_back({name, Role::other, Reals{}});
    table.columns.insert(
        table.columns.end(),
        {{"patients", Role::count, Integers{}}, {"reference", Role::label, Texts{}}, {"note", Role::other, Texts{}}});
    std::vector<std::vector<Integers>> members;
    for (const Term& term : model.terms) members.push_back(count_members(model, term));
    Integers least_cells;
    std::size_t index = 0;
    for (std::size_t g = 0; g < model.groups.levels.size(); ++g) {
        ++index;  // The intercept.
        for (std::size_t t = 0; t < model.terms.size(); ++t) {
            const Term& term = model.terms[t];
            const Integers& own = members[t][model.groups.levels[g]];
            const Integers& base = members[t][model.groups.reference];
            for (std::size_t c = 0; c < term.width(); ++c, ++index) {
                const std::size_t level = term.levels.empty() ? 0 : term.levels[c];
                const std::size_t other = term.levels.empty() ? 1 : term.reference;
                least_cells.push_back(std::min({own[level], own[other], base[level], base[other]}));
                const Effect effect = fit.effect(index);
                add_row(table, model.groups.name(g), term.name(c), effect.coefficient, effect.se, effect.ratio,
                        effect.lower, effect.upper, effect.p, own[level], term.reference_level(),
                        status_note(fit.status[index]));
            }
        }
    }
    // An odds ratio rests on four cells. With enough in each, its groups and levels can be named too.
    share(table, {.patients = "least_cell",
                  .labels = {"group", "term", "reference"},
                  .counts = {{"patients"}},
                  .statistics = {{{"coef", "se", "odds_ratio", "lower", "upper", "p", "note"}}},
                  .extra = {patient_column("least_cell", least_cells)}});
    return table;
}

Results report_membership(const Membership& model, std::size_t patients) {
    Results results;
    if (!model.is_fitted()) {
        results.summary.push_back(
            model.coefficients() == 0
                ? "Membership was not modelled: that needs patients with no missing term in at least two groups."
                : fmt::format("Membership was not modelled: it would take {} coefficients, and the limit is {}.",
                              model.coefficients(), max_coefficients));
        return results;
    }
    const std::string reference = model.groups.level_name(model.groups.reference);
    results.tables.push_back(membership_table(model, fit_membership(model)));
    add_shared_method(
        results,
        "Membership was related to all characteristics together by multinomial logistic regression, among patients "
        "with none missing, with Wald's 95% limits.");
    if (model.rows.size() < patients) {
        results.summary.push_back(fmt::format("Rows left out of the model of membership for a missing term: {}.",
                                              format_count(patients - model.rows.size())));
    }
    Section section{"Odds of membership"};
    for (const std::string& warning : estimability_warnings(results.tables.front(), "odds ratio")) {
        results.summary.push_back(warning);
        section.items.emplace_back(Paragraph{warning, true});
    }
    section.items.emplace_back(Chart{.name = "membership",
                                     .title = "Adjusted odds of each group against " + reference,
                                     .caption = "A number's ratio is for one unit more.",
                                     .mark = Mark::interval,
                                     .table = "membership",
                                     .x = "odds_ratio",
                                     .y = "term",
                                     .colour = "group",
                                     .lower = "lower",
                                     .upper = "upper",
                                     .x_title = "Odds ratio with 95% limits",
                                     .log_x = true,
                                     .rule_x = 1,
                                     .audience = Audience::both});
    section.items.emplace_back(TableView{"membership",
                                         "Multinomial logistic regression",
                                         "",
                                         {"group", "term", "reference", "odds_ratio", "lower", "upper", "p", "note"},
                                         100,
                                         Audience::both});
    results.sections.push_back(std::move(section));
    return results;
}

/// The settings with the groups as one more factor, whose reference can then be set too.
TermSettings with_groups(const ProfileSettings& settings) {
    return {settings.model.terms + "," + settings.by, settings.model.factors + "," + settings.by,
            settings.model.reference};
}

/// `variables` are the coordinator's.
Results analyse(Variables variables, const ProfileSettings& settings, Context& context) {
    Executor& executor = context.executor;
    const Phase phase = executor.phase("profile clusters");
    std::optional<Membership> model;
    std::size_t all_rows = 0;
    const Estimate estimate = executor.from_coordinator([&] {
        all_rows = variables.rows();
        variables.apply(with_groups(settings));
        variables.sort_rows(variables.complete_rows({&settings.by, 1}));
        const Variable& groups = variables[settings.by];
        if (groups.levels.empty() || groups.levels.size() > max_groups) {
            throw InputError("the column \"{}\" makes {} groups, and profiles take from 1 to {}. Use other groups.",
                             settings.by, groups.levels.size(), max_groups);
        }
        const PatientRows rows = variables.complete_rows(settings.columns());
        model = {rows, make_terms(variables, settings.model, rows), Term(groups, settings.model, rows, {})};
        const std::size_t columns = model->is_fitted() ? total_width(model->terms) + groups.levels.size() : 0;
        const double size = model->is_fitted() ? static_cast<double>(model->coefficients()) : 0;
        const double nanoseconds = 100 * static_cast<double>(model->terms.size()) + 20 * size + 0.3 * size * size;
        return Estimate{0.05 + 1e-9 * nanoseconds * static_cast<double>(all_rows), all_rows * (8 * columns + 40)};
    });
    executor.require_memory(estimate.memory_bytes);
    if (context.run.dry_run) return dry_run_results(estimate, context);

    Results results{"Profiles"};
    executor.on_coordinator([&] {
        results.append(report_baseline(model->terms, model->groups, executor));
        if (all_rows > variables.rows()) {
            results.summary.push_back(
                fmt::format("Rows left out for a missing group: {}.", format_count(all_rows - variables.rows())));
        }
        if (!model->terms.empty()) results.append(report_membership(*model, variables.rows()));
    });
    return results;
}

/// The groups describe nothing about themselves.
ProfileSettings without_groups(ProfileSettings settings) {
    if (list_items(settings.by) != std::vector{settings.by}) throw InputError("--by takes one column. Name one.");
    std::vector<std::string> terms = list_items(settings.model.terms);
    std::erase(terms, settings.by);
    settings.model.terms = fmt::format("{}", fmt::join(terms, ","));
    return settings;
}

}  // namespace

std::vector<std::string> ProfileSettings::columns() const {
    return list_items(by + "," + model.terms);
}

void declare(Settings& settings, ProfileSettings& profiles) {
    declare(settings, profiles.model);
    settings.add("by", profiles.by, "Column of the clusters, or of any other groups");
}

void declare(Settings& settings, ProfileCommandSettings& command) {
    settings.add_inputs(command.files, "Tables with a row for each patient");
    declare(settings, command.profiles);
}

Results profile_clusters(const Table& patients, const ProfileSettings& settings, Context& context) {
    ProfileSettings chosen = settings;
    Variables variables;
    context.executor.on_coordinator([&] {
        for (const Column& column : patients.columns) {
            if (settings.model.terms.empty() && column.name != "id") chosen.model.terms += column.name + ",";
        }
        chosen = without_groups(chosen);
        variables = Variables::of(patients, chosen.columns());
    });
    return analyse(std::move(variables), chosen, context);
}

Results run_profiles(const ProfileCommandSettings& settings, Context& context) {
    const ProfileSettings chosen = without_groups(settings.profiles);
    if (chosen.model.terms.empty()) throw InputError("--terms is missing. Name the columns that describe patients.");
    context.inputs.insert(context.inputs.end(), settings.files.begin(), settings.files.end());
    Variables variables;
    context.executor.on_coordinator([&] {
        const Phase phase = context.executor.phase("read");
        std::vector<ColumnRequest> requests = {{chosen.by, "--by", ColumnRequest::Kind::factor}};
        request_terms(with_groups(chosen), requests);
        variables = read_patients(settings.files, requests, "", context.run.reading).variables;
    });
    return analyse(std::move(variables), chosen, context);
}

}  // namespace pathmine
