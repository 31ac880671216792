#include "pathmine/analysis/survival.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>

#include "analysis/survival_parts.hpp"
#include "pathmine/core/errors.hpp"
#include "pathmine/core/text.hpp"

namespace pathmine {
namespace {

/// Times this close, relative to their size, differ by the rounding of a subtraction and are ties.
constexpr double tied_times = 1e-10;
constexpr double most_frequency = 1e15;  // Whole numbers still add exactly.

std::vector<std::string> follow_up_names(const FollowUpColumns& columns) {
    std::vector<std::string> names = {columns.time, columns.event};
    if (!columns.weight.column.empty()) names.push_back(columns.weight.column);
    return names;
}

void check_names(const FollowUpColumns& columns, const SurvivalSettings& settings) {
    if (columns.time == columns.event) throw InputError("--time and --event name the same column. Change one.");
    for (const std::string& name : settings.columns()) {
        if (name == columns.time || name == columns.event)
            throw InputError("\"{}\" is the time or the event, so it cannot also explain them. Remove it.", name);
    }
}

/// `variables` are sorted by time, and none of the three columns has a gap.
FollowUp to_follow_up(const Variables& variables, const FollowUpColumns& columns) {
    const bool weighted = !columns.weight.column.empty();
    FollowUp patients{variables[columns.time].values,
                      {},
                      weighted ? variables[columns.weight.column].values : Reals(variables.rows(), 1),
                      columns.weight.is_sampling()};
    if (variables[columns.time].factor || (patients.size() > 0 && patients.time.front() < 0))
        throw InputError("the column \"{}\" must hold times of at least 0. Correct it.", columns.time);
    double tied = 0;
    for (double& time : patients.time) time = tied = time - tied <= tied_times * time ? tied : time;

    for (const double code : variables[columns.event].values) {
        if (variables[columns.event].factor || (code != 0 && code != 1 && code != 2)) {
            throw InputError(
                "the column \"{}\" must hold 0 (censored), 1 (the outcome) or 2 (a competing event). For other codes, "
                "name the outcome's with --event-value.",
                columns.event);
        }
        patients.event.push_back(static_cast<EventKind>(code));
    }
    const auto unfit = [&](double weight) {
        return !(weight > 0) || (!patients.sampling && weight != std::floor(weight));
    };
    if (weighted && std::ranges::any_of(patients.weight, unfit))
        throw InputError("weights must be positive, and frequencies whole. Correct \"{}\".", columns.weight.column);
    if (!patients.sampling && std::accumulate(patients.weight.begin(), patients.weight.end(), 0.0) > most_frequency)
        throw InputError("the frequencies in \"{}\" total more than 1e15. Check the column.", columns.weight.column);
    if (count_events(patients, EventKind::outcome) == 0) {
        throw InputError("none of the {} patients with a time has the outcome. Check how the outcome is defined.",
                         format_count(patients.size()));
    }
    return patients;
}

/// An analysis whose input has passed every check.
class Plan {
public:
    Plan(Variables variables, const FollowUpColumns& columns, const SurvivalSettings& settings)
        : variables_(std::move(variables)), all_rows_(variables_.rows()) {
        variables_.apply(settings.model);
        variables_.sort_rows(variables_.complete_rows(follow_up_names(columns)), columns.time);
        patients = to_follow_up(variables_, columns);
        if (!list_items(settings.model.terms).empty()) cox = plan_cox(variables_, patients, settings);
        groupings = plan_curves(variables_, settings);
    }

    [[nodiscard]] Estimate estimate(std::size_t threads) const {
        const std::size_t width = cox ? total_width(cox->terms) : 0;
        const std::size_t fits = cox ? std::min(threads, cox->terms.size() + 1) : 0;
        const std::size_t events = std::ranges::count(patients.event, EventKind::outcome);
        std::size_t times = 1;
        for (std::size_t i = 1; i < patients.size(); ++i) times += patients.time[i] != patients.time[i - 1] ? 1 : 0;
        times = std::min(events, cox && !cox->stratum.empty() ? events : times);
        const std::size_t model_bytes =
            patients.size() * (8 * width * (patients.sampling ? 3 : 1) + 60 + 8 * fits) + times * (32 + 72 * fits);
        const std::size_t curve_bytes = patients.size() * 60 + groupings.size() * times * 400;
        const auto p = static_cast<double>(width);
        return {0.05 + 1e-9 * (static_cast<double>(patients.size()) * (300 + 55 * p + 0.5 * p * p) +
                               static_cast<double>(times) * (600 + 60 * p + 0.5 * p * p)),
                std::max(model_bytes, curve_bytes)};
    }

    [[nodiscard]] std::vector<std::string> summary(bool weighted) const {
        const auto count = [&](EventKind event) { return format_count(std::ranges::count(patients.event, event)); };
        const bool competing = count_events(patients, EventKind::competing) > 0;
        std::vector<std::string> lines = {fmt::format(
            "{} {}: {} with the outcome, {}{} censored.", format_count(patients.size()),
            weighted ? "weighted rows" : "patients", count(EventKind::outcome),
            competing ? count(EventKind::competing) + " with a competing event, " : "", count(EventKind::censored))};
        if (all_rows_ > patients.size()) {
            lines.push_back(fmt::format("Rows left out for a missing time or event: {}.",
                                        format_count(all_rows_ - patients.size())));
        }
        if (cox && cox->rows.size() < patients.size()) {
            lines.push_back(fmt::format("Rows left out of the Cox models for a missing term or stratum: {}.",
                                        format_count(patients.size() - cox->rows.size())));
        }
        return lines;
    }

    FollowUp patients;
    std::optional<CoxPlan> cox;
    std::vector<Variable> groupings;

private:
    Variables variables_;
    std::size_t all_rows_;
};

/// `variables` are the coordinator's.
Results analyse(Variables variables, const FollowUpColumns& columns, const SurvivalSettings& settings,
                Context& context) {
    Executor& executor = context.executor;
    std::optional<Plan> plan;
    const Estimate estimate = executor.from_coordinator([&] {
        const Phase phase = executor.phase("order patients");
        return plan.emplace(std::move(variables), columns, settings).estimate(executor.threads());
    });
    executor.require_memory(estimate.memory_bytes);
    if (context.run.dry_run) return dry_run_results(estimate, context);

    Results results{"Survival"};
    executor.on_coordinator([&] {
        results.summary = plan->summary(!columns.weight.column.empty());
        results.shared_summary = {
            {columns.weight.column.empty() ? "{} patients were followed." : "{} weighted rows were followed.",
             {plan->patients.size()}}};
        if (plan->cox) {
            const Phase phase = executor.phase("fit Cox models");
            results.append(report_cox(*plan->cox, settings, executor));
        }
        const Phase phase = executor.phase("estimate curves");
        results.append(report_curves(plan->patients, plan->groupings,
                                     columns.time_title.empty() ? columns.time : columns.time_title));
    });
    return results;
}

/// The event of each level of a text column. NaN stands for a level that means nothing known.
Reals level_events(const Variable& event, const SurvivalCommandSettings& settings) {
    Reals codes(event.levels.size(), settings.event_value.empty() ? NAN : 0);
    if (settings.event_value.empty()) {
        for (std::size_t level = 0; level < codes.size(); ++level) {
            const std::string word = lower_case(event.levels[level]);
            if (word == "false" || word == "no") codes[level] = 0;
            if (word == "true" || word == "yes") codes[level] = 1;
        }
        return codes;
    }
    for (const auto& [list, code] : {std::pair(settings.event_value, 1), std::pair(settings.competing_value, 2)}) {
        for (const std::string& value : list_items(list)) {
            bool found = false;
            for (std::size_t level = 0; level < codes.size(); ++level) {
                if (lower_case(event.levels[level]) != lower_case(value)) continue;
                if (codes[level] == 1 && code == 2)
                    throw InputError("\"{}\" is in both --event-value and --competing-value. Remove one.", value);
                codes[level] = code;
                found = true;
            }
            if (!found)
                throw InputError("no row has \"{}\" in the column \"{}\". Check its spelling.", value, event.name);
        }
    }
    return codes;
}

/// Brings the event column to 0, 1 and 2, where its meaning is certain.
void recode_event(Variable& event, const SurvivalCommandSettings& settings) {
    if (!settings.event_value.empty()) event = event.as_factor();
    if (event.factor) {
        const Reals codes = level_events(event, settings);
        if (std::ranges::any_of(codes, [](double code) { return std::isnan(code); })) return;
        for (double& value : event.values) value = std::isnan(value) ? value : codes[static_cast<std::size_t>(value)];
        event.factor = false;
    } else if (std::ranges::count(event.values, 0) == 0 && std::ranges::count(event.values, 2) > 0) {
        throw InputError(
            "the column \"{}\" has 2 but no 0. If 1 is censored and 2 the outcome, as in R, add --event-value 2; if 2 "
            "is a competing event, add --event-value 1 --competing-value 2.",
            event.name);
    }
}

std::vector<ColumnRequest> column_requests(const SurvivalCommandSettings& settings) {
    using Kind = ColumnRequest::Kind;
    const FollowUpColumns& columns = settings.follow_up;
    std::vector<ColumnRequest> requests = {{columns.event, "--event", Kind::term},
                                           {columns.time, "--time", Kind::time}};
    if (!columns.weight.column.empty()) {
        requests.push_back(
            {columns.weight.column, "--weight", columns.weight.is_sampling() ? Kind::weight : Kind::frequency});
    }
    request_terms(settings.survival.model, requests);
    for (const std::string& name : list_items(settings.survival.strata))
        requests.push_back({name, "--strata", Kind::factor});
    for (const std::string& name : list_items(settings.survival.by)) requests.push_back({name, "--by", Kind::term});
    return requests;
}

}  // namespace

double count_events(const FollowUp& patients, EventKind event) {
    double sum = 0;
    for (std::size_t i = 0; i < patients.size(); ++i)
        sum += patients.weight[i] * static_cast<double>(patients.event[i] == event);
    return sum;
}

std::vector<std::string> SurvivalSettings::columns() const {
    return list_items(model.terms + "," + strata + "," + by);
}

void declare(Settings& settings, SurvivalSettings& survival) {
    declare(settings, survival.model);
    settings.add("strata", survival.strata, "Columns whose combinations each have their own baseline hazard");
    settings.add("by", survival.by,
                 "Columns to draw curves by (default: cluster, a stratum or the first grouping term)");
}

void declare(Settings& settings, SurvivalCommandSettings& command) {
    settings.add_inputs(command.files, "Tables with a row for each patient");
    settings.add("id", command.id, "Column, or columns, of the id, to count repeated patients");
    settings.add("time", command.follow_up.time, "Column of the time to the event or to censoring");
    settings.add("event", command.follow_up.event,
                 "Column with 0 for censored, 1 for the outcome, 2 for a competing event");
    settings.add("event-value", command.event_value, "Other values that mean the outcome; the rest are then censored");
    settings.add("competing-value", command.competing_value, "Values that mean a competing event, with --event-value");
    declare(settings, command.survival);
    declare(settings, command.follow_up.weight);
}

Results analyse_survival(const Table& patients, const FollowUpColumns& follow_up, const SurvivalSettings& settings,
                         Context& context) {
    check_names(follow_up, settings);
    Variables variables;
    context.executor.on_coordinator([&] {
        std::vector<std::string> names = follow_up_names(follow_up);
        std::ranges::copy(settings.columns(), std::back_inserter(names));
        variables = Variables::of(patients, names);
    });
    return analyse(std::move(variables), follow_up, settings, context);
}

Results run_survival(const SurvivalCommandSettings& settings, Context& context) {
    check_names(settings.follow_up, settings.survival);
    if (settings.event_value.empty() && !settings.competing_value.empty())
        throw InputError("--competing-value needs --event-value. Name the outcome's value too.");
    context.inputs.insert(context.inputs.end(), settings.files.begin(), settings.files.end());
    PatientFiles read;
    context.executor.on_coordinator([&] {
        const Phase phase = context.executor.phase("read");
        read = read_patients(settings.files, column_requests(settings), settings.id, context.run.reading);
        recode_event(read.variables.all.front(), settings);
    });
    Results results = analyse(std::move(read.variables), settings.follow_up, settings.survival, context);
    if (!read.note.empty()) results.summary.push_back(read.note);
    return results;
}

}  // namespace pathmine
