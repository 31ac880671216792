#include "pathmine/records/cohort.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>

namespace pathmine {
namespace {

struct Step {
    std::string name;
    std::function<bool(Patient)> passes;
};

std::string period_step(DaySpan period) {
    if (period.first == earliest_day) return "Index record up to " + format_day(period.last);
    if (period.last == latest_day) return "Index record from " + format_day(period.first);
    return fmt::format("Index record from {} to {}", format_day(period.first), format_day(period.last));
}

bool meets(const Criterion& criterion, Patient patient) {
    const std::size_t days = distinct_days(criterion.window.of(*criterion.events, patient.person, patient.index));
    return (days >= criterion.least) != criterion.excludes;
}

void add_person_steps(const People& people, const CohortOptions& options, std::vector<Step>& steps) {
    if (people.listed != nullptr)
        steps.push_back({"In the people table", [&](Patient patient) { return people.is_listed(patient.person); }});
    if (const auto ages = options.age) {
        steps.push_back(
            {"Date of birth known", [&](Patient patient) { return people.birth(patient.person).has_value(); }});
        steps.push_back({fmt::format("Aged {} to {}", ages->first, ages->second), [&people, ages](Patient patient) {
                             const int age = age_on(patient.index, people.birth(patient.person).value_or(0));
                             return ages->first <= age && age <= ages->second;
                         }});
    }
    if (people.deaths != nullptr) {
        steps.push_back({"Alive on the index date", [&](Patient patient) {
                             return people.death(patient.person).value_or(latest_day) >= patient.index;
                         }});
    }
    if (people.periods == nullptr && people.limits == DaySpan{earliest_day, latest_day}) return;
    const Day before = options.observed_before_days;
    steps.push_back({before == 0 ? "Observed on the index date"
                                 : fmt::format("Observed on the index date and the {} days before", before),
                     [&people, before](Patient patient) {
                         const auto span = people.observed_around(patient.person, patient.index);
                         return span && span->first <= patient.index - before;
                     }});
}

std::vector<Step> steps_of(const People& people, const CohortOptions& options) {
    std::vector<Step> steps;
    if (options.period != DaySpan{earliest_day, latest_day}) {
        steps.push_back(
            {period_step(options.period), [&](Patient patient) { return options.period.holds(patient.index); }});
    }
    add_person_steps(people, options, steps);
    if (options.washout_days > 0) {
        steps.push_back(
            {fmt::format("No index record in the {} days before", options.washout_days), [&](Patient patient) {
                 return std::ranges::all_of(options.index, [&](const Events* events) {
                     return Window{-options.washout_days, -1}.of(*events, patient.person, patient.index).empty();
                 });
             }});
    }
    for (const Criterion& criterion : options.criteria)
        steps.push_back({criterion.step, [&criterion](Patient patient) { return meets(criterion, patient); }});
    return steps;
}

}  // namespace

Cohort select_cohort(const People& people, const CohortOptions& options) {
    const std::vector<Step> steps = steps_of(people, options);
    Cohort cohort{.patients = {}, .attrition = {{"With an index record"}}};
    for (const Step& step : steps) cohort.attrition.push_back({step.name});

    std::vector<Day> days;
    for (std::uint32_t person = 0; person + 1 < options.index.front()->starts.size(); ++person) {
        days.clear();
        for (const Events* events : options.index) {
            for (const Event& event : events->of(person)) days.push_back(event.day);
        }
        if (days.empty()) continue;
        std::ranges::sort(days);
        std::size_t furthest = 0;
        for (const Day day : days) {
            std::size_t passed = 0;
            while (passed < steps.size() && steps[passed].passes({person, day})) ++passed;
            furthest = std::max(furthest, passed);
            if (passed == steps.size()) cohort.patients.push_back({person, day});
            if (passed == steps.size() || (options.entry == Entry::first && options.period.holds(day))) break;
        }
        for (std::size_t step = 0; step <= furthest; ++step) ++cohort.attrition[step].patients;
    }
    return cohort;
}

}  // namespace pathmine
