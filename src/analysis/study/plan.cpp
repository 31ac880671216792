#include "analysis/study/plan.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace pathmine {

StudyPlan::StudyPlan(const Keys& study_file, const ReadOptions& reading)
    : file(study_file), sources(study_file["records"], reading) {
    plan_people();
}

void StudyPlan::plan_people() {
    const Keys cohort = file["cohort"];
    if (const Keys named = cohort["people"]) {
        people.source = sources.find(named);
    } else {
        for (const Source& source : sources.all()) {
            if (source.name == "people") people.source = source.defaults.source;
        }
    }
    if (people.source) {
        const Keys keys = file["records"][sources.all()[*people.source].name];
        people.listed = need(people_rows(Take::value, keys), "people");
        if (const Keys birth = keys["birth"]) people.births = need_milestone(birth, "birth");
        if (const Keys death = keys["death"]) people.deaths = need_milestone(death, "death");
        plan_observation(keys["observed"]);
    }
    plan_observation(cohort["observed"]);
    people.limits.last = std::min(people.limits.last, cohort["end"].date(latest_day));
    people.gap_days = cohort["observed_gap_days"].whole(0);
}

Selection StudyPlan::people_rows(Take take, const Keys& asked_at) const {
    if (!people.source) asked_at.fail("this needs a people table. Add [records.people], or set `people` in [cohort].");
    return {.source = *people.source, .take = take, .where = sources.all()[*people.source].defaults.where};
}

Need StudyPlan::need_milestone(const Keys& keys, const std::string& purpose) {
    if (keys.is_table()) return need(keys, Take::milestone, purpose);
    Selection selection = people_rows(Take::milestone, keys);
    selection.date = keys.text();
    return need(selection, purpose);
}

void StudyPlan::plan_observation(const Keys& observed) {
    const std::vector<Keys> ends = observed.items();
    if (!observed) return;
    if (ends.empty() || ends.size() > 2 || (ends.size() == 1 && ends.front().is_date()))
        observed.fail("give two columns or dates, for the first and last day, or the name of a table of periods.");
    std::optional<Selection> periods;
    if (ends.size() == 1) {
        periods = sources.select(ends.front(), Take::period);
    } else {
        if (ends[0].is_date()) people.limits.first = std::max(people.limits.first, ends[0].date(0));
        if (ends[1].is_date()) people.limits.last = std::min(people.limits.last, ends[1].date(0));
        if (people.limits.first > people.limits.last) observed.fail("it ends before it starts. Swap the dates.");
        if (ends[0].is_date() && ends[1].is_date()) return;
        periods = people_rows(Take::period, observed);
        if (!ends[0].is_date()) periods->date = ends[0].text();
        if (!ends[1].is_date()) periods->duration.end = ends[1].text();
    }
    if (people.periods) observed.fail("the people table already has periods of observation. Keep one of the two.");
    people.periods = need(*periods, "observation");
}

Need StudyPlan::need(const Selection& selection, const std::string& purpose) {
    const auto ticket = static_cast<Need>(std::ranges::find(selections, selection) - selections.begin());
    if (ticket == selections.size()) {
        selections.push_back(selection);
        purposes.push_back(purpose);
    }
    return ticket;
}

Need StudyPlan::need(const Keys& keys, Take take, const std::string& purpose) {
    return need(sources.select(keys, take), purpose);
}

Need StudyPlan::need_person_column(const std::string& column, const Keys& asked_at) {
    Selection selection = people_rows(Take::value, asked_at);
    selection.code = column;
    return people.columns[column] = need(selection, column);
}

void StudyPlan::need_everyone(const Keys& asked_at) {
    Selection selection = people_rows(Take::value, asked_at);
    selection.everyone = true;
    need(selection, "people");
}

void StudyPlan::need_variable(const std::string& name, const Keys& asked_at) {
    need_section("cohort", asked_at);
    if (std::ranges::find(variables, name) == variables.end()) variables.push_back(name);
    const std::string split = median_split_of(name);
    const std::string& plain = split.empty() ? name : split;
    if (provided.contains(plain) || plain == "index_year" || (plain == "age" && people.births)) return;
    if (plain == "cluster") {
        need_section("cluster", asked_at);
        asked_at.fail("the clusters are not known yet at this point of the study. Use another variable.");
    }
    if (is_indicator(plain)) return need_section("sequences", asked_at);
    if (!people.source) {
        asked_at.fail(fmt::format("\"{}\" is not a covariate, and there is no people table to take it from.{}", plain,
                                  suggest(plain, {provided.begin(), provided.end()})));
    }
    need_person_column(plain, asked_at);
}

bool StudyPlan::has_section(const std::string& name) const {
    const Keys section = file[name];
    if (!section.is_table()) return static_cast<bool>(section);
    const std::vector<std::string> names = section.names();
    return std::ranges::find(names, "input") == names.end();
}

bool StudyPlan::from_sequences(const std::string& variable) const {
    const std::string split = median_split_of(variable);
    const std::string& plain = split.empty() ? variable : split;
    return is_indicator(plain) || of_sequences.contains(plain);
}

void StudyPlan::need_section(const std::string& name, const Keys& asked_at) const {
    if (!has_section(name)) asked_at.fail(fmt::format("this needs a [{}] section on the records. Add one.", name));
}

std::string median_split_of(const std::string& name) {
    constexpr std::string_view opening = "median(";
    if (!name.starts_with(opening) || !name.ends_with(')')) return "";
    return name.substr(opening.size(), name.size() - opening.size() - 1);
}

bool is_indicator(const std::string& name) {
    return name == "entropy" || name == "turbulence" || name == "complexity" || name == "transitions";
}

Window read_window(const Keys& keys, Window otherwise) {
    constexpr Limits either_side{-1e6, 1e6};
    const Keys before = keys["before_days"];
    const Window window{before ? -before.whole(0, either_side) : otherwise.first,
                        keys["after_days"].whole(otherwise.last, either_side)};
    if (window.first > window.last) keys.fail("the window holds no day. Raise before_days or after_days.");
    return window;
}

}  // namespace pathmine
