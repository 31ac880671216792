// The sections that model the study's patients.
#include <fmt/format.h>

#include <algorithm>

#include "analysis/study/section.hpp"
#include "pathmine/analysis/profiles.hpp"
#include "pathmine/core/text.hpp"
#include "pathmine/records/follow_up.hpp"

namespace pathmine {
namespace {

/// The records of an outcome, or of what competes with it.
struct Ending {
    std::vector<Need> needs;
    bool by_death = false;

    Ending(const Keys& keys, const std::string& purpose, StudyPlan& plan) {
        for (const Keys& item : keys.items()) {
            if (item.is_table() || item.text() != "death") {
                needs.push_back(plan.need(item, Take::row, purpose));
            } else if (plan.people.deaths) {
                by_death = true;
            } else {
                item.fail("this needs dates of death. Set `death` in the people table.");
            }
        }
    }

    [[nodiscard]] std::vector<const Events*> events(const Study& study) const {
        std::vector<const Events*> all;
        for (const Need need : needs) all.push_back(&study.events(need));
        return all;
    }
};

class SurvivalSection : public StudySection {
public:
    SurvivalSection(const Keys& keys, StudyPlan& plan)
        : outcome_(keys["outcome"].required(R"(the outcome, as in [{ records = "admissions" }] or "death")"), "outcome",
                   plan),
          competing_(keys["competing"], "competing event", plan),
          settings_(read_settings<SurvivalSettings>(keys)) {
        plan.need_section("cohort", keys);
        for (const std::string& name : settings_.columns()) plan.need_variable(name, keys);
        options_.death_is_outcome = outcome_.by_death;
        options_.landmark_day = keys["landmark_day"].whole(plan.landmark_day);
        if (options_.landmark_day < plan.landmark_day) {
            keys["landmark_day"].fail(fmt::format(
                "pathways and criteria are known only from day {}, and an earlier clock would credit patients with "
                "time that they had to survive. Raise it, or remove it.",
                plan.landmark_day));
        }
        options_.most_days = keys["follow_up_days"].whole(options_.most_days, {1, 1e6});
        options_.exclude_earlier = !keys["earlier_outcome"].choice<bool>({"exclude", "ignore"});
    }

    Results run(Study& study, Context& context) override {
        FollowUpOptions options = options_;
        options.outcomes = outcome_.events(study);
        options.competing = competing_.events(study);
        options.records_end = study.records_end.day;
        const LandmarkFollowUp follow_up = follow_patients(study.cohort.patients, study.people, options);
        std::ranges::copy(follow_up.attrition, std::back_inserter(study.cohort.attrition));
        study.require_patients();

        Table patients{"follow_up"};
        FollowUpColumns columns;
        columns.time = "follow_up_days";
        columns.event = "follow_up_event";
        columns.time_title = "Days since the landmark";
        context.executor.on_coordinator([&] {
            patients.columns = {take_rows({"id", Role::patient, study.patient_ids()}, follow_up.places),
                                {columns.time, Role::patient, follow_up.days},
                                {columns.event, Role::patient, follow_up.endings}};
            for (const std::string& name : settings_.columns())
                patients.columns.push_back(take_rows(study.variable(name), follow_up.places));
        });
        Results results = analyse_survival(patients, columns, settings_, context);
        results.methods.insert(results.methods.begin(), sentence());
        results.shareable_methods.push_back(sentence());
        results.tables.push_back(std::move(patients));
        return results;
    }

private:
    [[nodiscard]] std::string sentence() const {
        return fmt::format(
            "Follow-up started at a landmark, day {} after the index date, among patients who were then alive{}. It "
            "ended at the first outcome, death or the end of observation{}.",
            options_.landmark_day, options_.exclude_earlier ? ", observed and free of the outcome" : " and observed",
            options_.most_days == FollowUpOptions{}.most_days ? ""
                                                              : fmt::format(", or after {} days", options_.most_days));
    }

    Ending outcome_;
    Ending competing_;
    SurvivalSettings settings_;
    FollowUpOptions options_;
};

class ProfilesSection : public StudySection {
public:
    ProfilesSection(const Keys& keys, StudyPlan& plan) : settings_(read_settings<ProfileSettings>(keys)) {
        for (const std::string& name : settings_.columns()) plan.need_variable(name, keys);
    }

    Results run(Study& study, Context& context) override {
        std::vector<std::string> names = settings_.columns();
        if (settings_.model.terms.empty()) {
            // What comes from the sequences would differ between clusters by construction.
            std::ranges::copy_if(study.plan().variables, std::back_inserter(names), [&](const std::string& name) {
                return name != "cluster" && !study.plan().from_sequences(name) && std::ranges::count(names, name) == 0;
            });
        }
        const auto groups = [&] { return std::ranges::max(std::get<Integers>(study.variable("cluster").values)); };
        if (names.size() < 2 || (settings_.by == "cluster" && groups() < 2)) return {};
        Table patients;
        context.executor.on_coordinator([&] { patients = study.variable_table(names); });
        return profile_clusters(patients, settings_, context);
    }

private:
    ProfileSettings settings_;
};

}  // namespace

std::unique_ptr<StudySection> survival_section(const Keys& keys, StudyPlan& plan) {
    return std::make_unique<SurvivalSection>(keys, plan);
}

std::unique_ptr<StudySection> profiles_section(const Keys& keys, StudyPlan& plan) {
    return std::make_unique<ProfilesSection>(keys, plan);
}

}  // namespace pathmine
