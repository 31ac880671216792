#include "analysis/study/state.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "pathmine/core/errors.hpp"
#include "pathmine/core/text.hpp"
#include "pathmine/sequences/indicators.hpp"

namespace pathmine {
namespace {

/// Empty for what is better left as a label: a code with a leading zero, or a comma that may group thousands.
std::optional<double> as_number(std::string text, bool comma_is_decimal) {
    if (text.empty()) return std::nan("");
    if (text.size() > 1 && text[0] == '0' && text[1] != '.' && text[1] != ',') return std::nullopt;
    if (comma_is_decimal) std::ranges::replace(text, ',', '.');
    double value = 0;
    const char* last = text.data() + text.size();
    const auto [end, error] = std::from_chars(text.data(), last, value);
    return error == std::errc{} && end == last && std::isfinite(value) ? std::optional(value) : std::nullopt;
}

Column typed_column(const std::string& name, Texts texts, const std::string& decimal) {
    const auto shows_decimal_comma = [](const std::string& text) {
        const std::size_t comma = text.find(',');
        return comma != std::string::npos && text.size() - comma != 4;
    };
    const bool comma = decimal.empty() ? std::ranges::any_of(texts, shows_decimal_comma) : decimal == ",";
    Reals numbers;
    for (const std::string& text : texts) {
        const std::optional<double> number = as_number(text, comma);
        if (!number) return {name, Role::patient, std::move(texts)};
        numbers.push_back(*number);
    }
    return {name, Role::patient, std::move(numbers)};
}

Reals indicator_values(const Sequences& sequences, const std::string& name) {
    Reals by_leaf;
    for (std::size_t leaf = 0; leaf < sequences.distinct.size(); ++leaf) {
        const Indicators all = indicators_of(sequences.distinct[leaf], sequences.states.size());
        if (name == "entropy") by_leaf.push_back(all.entropy);
        if (name == "turbulence") by_leaf.push_back(all.turbulence);
        if (name == "complexity") by_leaf.push_back(all.complexity);
        if (name == "transitions") by_leaf.push_back(all.transitions);
    }
    Reals values;
    for (const std::uint32_t leaf : sequences.leaf) values.push_back(by_leaf[leaf]);
    return values;
}

}  // namespace

Study::Study(const StudyPlan& plan, const Records& records) : plan_(&plan), records_(&records) {
    const auto optional = [&](std::optional<Need> need) { return need ? &events(*need) : nullptr; };
    std::vector<const Events*> dated;
    for (Need need = 0; need < plan.selections.size(); ++need) {
        const Take take = plan.selections[need].take;
        if (take != Take::value && take != Take::period && need != plan.people.births) dated.push_back(&events(need));
    }
    records_end = find_records_end(dated);
    const DaySpan limits = plan.people.limits;
    people = {.listed = optional(plan.people.listed),
              .births = optional(plan.people.births),
              .deaths = optional(plan.people.deaths),
              .periods = optional(plan.people.periods),
              .limits = limits,
              .open_end = limits.last == latest_day && records_end.abrupt ? records_end.day : limits.last,
              .gap_days = plan.people.gap_days};
}

Texts Study::patient_ids() const {
    Texts texts;
    for (const Patient patient : cohort.patients) texts.emplace_back(ids()[patient.person]);
    return texts;
}

Column Study::plain_variable(const std::string& name) const {
    if (const auto found = std::ranges::find(added, name, &Column::name); found != added.end()) return *found;
    if (is_indicator(name)) return {name, Role::patient, indicator_values(sequences, name)};
    if (const auto column = plan_->people.columns.find(name); column != plan_->people.columns.end()) {
        Texts texts;
        for (const Patient patient : cohort.patients)
            texts.emplace_back(value_of(events(column->second), patient.person));
        const Source& source = plan_->sources.all()[plan_->selections[column->second].source];
        return typed_column(name, std::move(texts), source.reading.decimal);
    }
    if (name != "age" && name != "index_year") throw std::logic_error("no section provided the variable " + name);
    Reals values;
    for (const Patient patient : cohort.patients) {
        const std::optional<Day> birth = people.birth(patient.person);
        const double age = birth ? age_on(patient.index, *birth) : std::nan("");
        values.push_back(name == "age" ? age : year_of(patient.index));
    }
    return {name, Role::patient, std::move(values)};
}

Column Study::variable(const std::string& name) const {
    const std::string split = median_split_of(name);
    return split.empty() ? plain_variable(name) : Column{name, Role::patient, split_at_median(plain_variable(split))};
}

Table Study::variable_table(const std::vector<std::string>& names) const {
    Table table{"patients"};
    for (const std::string& name : names) table.columns.push_back(variable(name));
    return table;
}

void Study::keep(std::span<const std::size_t> places, std::string step) {
    std::vector<Patient> kept;
    for (const std::size_t place : places) kept.push_back(cohort.patients[place]);
    cohort.patients = std::move(kept);
    for (Column& column : added) column = take_rows(column, places);
    cohort.attrition.push_back({std::move(step), places.size()});
    require_patients();
}

void Study::require_patients() const {
    const auto emptied = std::ranges::find(cohort.attrition, std::uint64_t{0}, &AttritionStep::patients);
    if (emptied == cohort.attrition.end()) return;
    if (emptied == cohort.attrition.begin()) {
        plan_->file["cohort"]["index"].fail(
            R"(no usable row matches. Check the codes and filters; a prefix needs a star, as in "F20*".)");
    }
    throw InputError(
        "{} patients reach the step \"{}\", and none passes it. Check that criterion, and that ids are written alike "
        "in all tables.",
        format_count(std::prev(emptied)->patients), emptied->step);
}

Column take_rows(const Column& column, std::span<const std::size_t> rows) {
    Column taken{column.name, column.role, {}};
    std::visit(
        [&]<class Values>(const Values& values) {
            Values& into = taken.values.emplace<Values>();
            for (const std::size_t row : rows) into.push_back(values[row]);
        },
        column.values);
    return taken;
}

Reals numbers_of(const Column& column) {
    if (std::holds_alternative<Texts>(column.values))
        throw InputError("\"{}\" holds text, so it cannot be split or banded. Use it as it is.", column.name);
    Reals values(column.size());
    for (std::size_t row = 0; row < values.size(); ++row) values[row] = column.number(row);
    return values;
}

Texts split_at_median(const Column& column) {
    const Reals values = numbers_of(column);
    Reals known = values;
    std::erase_if(known, [](double value) { return std::isnan(value); });
    std::ranges::sort(known);
    Texts halves(values.size());
    for (std::size_t row = 0; row < values.size(); ++row) {
        if (std::isnan(values[row])) continue;
        const bool high =
            values[row] > known[(known.size() - 1) / 2] || (values[row] == known.back() && values[row] > known.front());
        halves[row] = high ? "high" : "low";
    }
    return halves;
}

}  // namespace pathmine
