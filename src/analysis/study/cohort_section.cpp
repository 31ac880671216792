#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "analysis/study/section.hpp"
#include "pathmine/core/text.hpp"
#include "pathmine/table/sharing.hpp"
#include "pathmine/table/table_builder.hpp"

namespace pathmine {
namespace {

std::string describe(const Selection& selection, const StudyPlan& plan) {
    constexpr std::size_t short_list = 6;
    const std::vector<std::string>& codes = selection.codes.patterns();
    std::string text = plan.sources.all()[selection.source].name;
    if (codes.size() > short_list) return fmt::format("{} ({} codes)", text, codes.size());
    return codes.empty() ? text : fmt::format("{} ({})", text, fmt::join(codes, ", "));
}

/// A step's name without its list of codes, any of which may be rare.
std::string without_codes(std::string step) {
    const std::size_t open = step.find(" (");
    const std::size_t close = step.rfind(')');
    return open < close && close != std::string::npos ? step.erase(open, close - open + 1) : step;
}

std::string describe(Window window) {
    if (window.first == earliest_day)
        return window.last == 0 ? "up to the index date" : fmt::format("up to day {}", window.last);
    return fmt::format("from day {} to day {}", window.first, window.last);
}

std::vector<std::string> assumptions(const Study& study) {
    const People& people = study.people;
    std::vector<std::string> notes;
    if (people.listed == nullptr) notes.emplace_back("There is no people table, so every id counts as a patient.");
    if (people.deaths == nullptr) notes.emplace_back("No deaths are given, so all patients are taken to be alive.");
    if (people.periods == nullptr && people.limits.first == earliest_day) {
        notes.emplace_back(
            "No start of observation is given, so all patients are taken to be observed through any look-back.");
    }
    const bool open = std::ranges::any_of(study.cohort.patients, [&](Patient patient) {
        const auto span = people.observed_around(patient.person, patient.index);
        return !span || span->last == people.open_end;
    });
    if (open && people.limits.last == latest_day) {
        notes.push_back(fmt::format(
            "Where no end of observation is given, {} on {}, where the records end. Set `end` in [cohort] to state it.",
            study.records_end.abrupt ? "it stops" : "sequences count as observed, and follow-up stops",
            format_day(study.records_end.day)));
    }
    return notes;
}

class CohortSection : public StudySection {
public:
    CohortSection(const Keys& keys, StudyPlan& plan) {
        read_index(keys, plan);
        options_.entry = keys["entry"].choice<Entry>({"qualifying", "first"});
        options_.washout_days = keys["washout_days"].whole(0);
        options_.observed_before_days = keys["observed_before_days"].whole(options_.washout_days);
        if (const Keys age = keys["age"]) {
            const std::vector<Keys> ends = age.items();
            if (ends.size() != 2 || ends[0].whole(0) > ends[1].whole(0))
                age.fail("give the least and the greatest age, as in [18, 40].");
            if (!plan.people.births) age.fail("this needs dates of birth. Set `birth` in the people table.");
            options_.age = {ends[0].whole(0), ends[1].whole(0)};
        }
        for (const Keys& item : keys["require"].items()) read_criterion(item, false, plan);
        for (const Keys& item : keys["exclude"].items()) read_criterion(item, true, plan);
        if (plan.people.births) plan.need_variable("age", keys);
    }

    [[nodiscard]] bool runs_dry() const override { return true; }

    Results run(Study& study, Context& context) override {
        const Phase phase = context.executor.phase("cohort");
        CohortOptions options = options_;
        for (const Need need : index_) options.index.push_back(&study.events(need));
        for (std::size_t c = 0; c < criteria_.size(); ++c) options.criteria[c].events = &study.events(criteria_[c]);
        study.cohort = select_cohort(study.people, options);
        study.require_patients();

        std::vector<std::string> steps;
        for (const AttritionStep& step : std::span(study.cohort.attrition).subspan(1))
            steps.push_back(lower_case(step.step.substr(0, 1)) + step.step.substr(1));
        const std::string entry = fmt::format("Patients entered once, at their first {}index record.",
                                              options.entry == Entry::qualifying ? "qualifying " : "");
        return {
            .title = "Cohort",
            .summary = {fmt::format("{} people have an index record, and {} enter the cohort.",
                                    format_count(study.cohort.attrition.front().patients),
                                    format_count(study.cohort.patients.size()))},
            .methods = {entry, fmt::format("Index records were those in {}{}{}.", fmt::join(index_names_, " or "),
                                           steps.empty() ? "" : ", and the criteria were: ", fmt::join(steps, "; "))},
            .shared_summary = {{"{} patients enter the cohort.", {study.cohort.patients.size()}}},
            .shareable_methods = {entry}};
    }

    /// Later sections add to the attrition and to the variables.
    void conclude(const Study& study, Results& results) const override {
        Table attrition{"attrition", {{"step", Role::other, Texts{}}, {"patients", Role::count, Integers{}}}};
        Texts plain_steps;
        for (const AttritionStep& step : study.cohort.attrition) {
            add_row(attrition, step.step, step.patients);
            plain_steps.push_back(without_codes(step.step));
        }
        share(attrition, {.patients = "patients",
                          .counts = {{"patients"}},
                          .steps = {{"patients"}, {}, "step"},
                          .extra = {{"step", Role::other, plain_steps}}});
        Texts dates;
        for (const Patient patient : study.cohort.patients) dates.push_back(format_day(patient.index));
        Table patients{"patients", {{"id", Role::patient, study.patient_ids()}, {"index_date", Role::patient, dates}}};
        for (const std::string& name : study.plan().variables) patients.columns.push_back(study.variable(name));
        results.tables = {std::move(attrition), std::move(patients)};

        Section section{"Who is in the study"};
        for (const std::string& note : assumptions(study)) section.items.emplace_back(Paragraph{note, true});
        section.items.emplace_back(Chart{.name = "flow",
                                         .title = "Flow of patients",
                                         .mark = Mark::flow,
                                         .table = "attrition",
                                         .y = "patients",
                                         .label = "step",
                                         .audience = Audience::both});
        results.sections.push_back(std::move(section));
    }

private:
    void read_index(const Keys& keys, StudyPlan& plan) {
        const Keys index =
            keys["index"].required(R"(the index event, as in { records = "diagnoses", codes = ["F20*"] })");
        const auto narrow_period = [&](const Keys& table) {
            options_.period = {std::max(options_.period.first, table["from"].date(earliest_day)),
                               std::min(options_.period.last, table["to"].date(latest_day))};
            if (options_.period.first > options_.period.last) table.fail("`from` is after `to`. Swap them.");
        };
        narrow_period(keys);
        for (const Keys& item : index.items()) {
            index_.push_back(plan.need(item, Take::row, "index event"));
            plan.index.push_back(index_.back());
            index_names_.push_back(describe(plan.selections[index_.back()], plan));
            if (index.is_table()) narrow_period(item);
        }
    }

    void read_criterion(const Keys& keys, bool excludes, StudyPlan& plan) {
        const Window window = read_window(keys, {});
        const Day least = keys["at_least"].whole(1, {1, 1e6});
        criteria_.push_back(plan.need(keys, Take::row, keys["name"].text(excludes ? "exclusion" : "requirement")));
        const std::string name = keys["name"].text("record in " + describe(plan.selections[criteria_.back()], plan));
        options_.criteria.push_back(
            {.step = fmt::format("{} {}{} {}", excludes ? "No" : "With", name,
                                 least > 1 ? fmt::format(" on {} days", least) : "", describe(window)),
             .window = window,
             .excludes = excludes,
             .least = static_cast<std::size_t>(least)});
        plan.landmark_day = std::max(plan.landmark_day, window.last + 1);
    }

    CohortOptions options_;
    std::vector<Need> index_;
    std::vector<Need> criteria_;
    std::vector<std::string> index_names_;
};

}  // namespace

std::unique_ptr<StudySection> cohort_section(const Keys& keys, StudyPlan& plan) {
    return std::make_unique<CohortSection>(keys, plan);
}

}  // namespace pathmine
