#include "analysis/study/rule_contrast.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "analysis/rules_report.hpp"
#include "pathmine/core/checked.hpp"
#include "pathmine/core/random.hpp"
#include "pathmine/stats/multiple_testing.hpp"
#include "pathmine/table/sharing.hpp"
#include "pathmine/table/table_builder.hpp"

namespace pathmine {
namespace {

double share(std::uint64_t part, std::uint64_t whole) {
    return static_cast<double>(part) / static_cast<double>(whole);
}

/// A table that starts with the rule's id, sides and words, and `add_rule` to fill it.
Table rule_table(std::string name, const std::vector<Column>& more) {
    Table table{std::move(name),
                {{"id", Role::other, Integers{}},
                 {"lhs", Role::label, Texts{}},
                 {"rhs", Role::label, Texts{}},
                 {"rule", Role::label, Texts{}}}};
    table.columns.insert(table.columns.end(), more.begin(), more.end());
    return table;
}

template <class... Values>
void add_rule(Table& table, const MinedWindow& window, const Texts& names, std::size_t number,
              const Values&... values) {
    const Rule& rule = window.patterns.rules.rules[number];
    std::string lhs;
    for (const Code code : window.patterns.itemsets.codes_of(rule.lhs)) (lhs += lhs.empty() ? "" : "+") += names[code];
    add_row(table, number + 1, lhs, names[rule.rhs], rule_text(rule, window.patterns.itemsets, window.book), values...);
}

/// `compute(rule)` for each rule, spread over the ranks and resumable.
template <class Compute>
auto map_over(std::span<const Rule> rules, const std::string& name, Executor& executor, const Compute& compute) {
    constexpr std::size_t run = 256;
    using Values = std::vector<std::invoke_result_t<Compute, const Rule&>>;
    const auto compute_run = [&](std::size_t task) {
        Values values;
        for (const Rule& rule : rules.subspan(task * run, std::min(run, rules.size() - task * run)))
            values.push_back(compute(rule));
        return values;
    };
    Values all;
    for (const Values& values : executor.map({name, divide_up(rules.size(), run), Placement::owner, true}, compute_run))
        all.insert(all.end(), values.begin(), values.end());
    return all;
}

struct Contrast {
    TwoByTwo among_others;
    double ratio;
    double p;
};

/// Each patient and their matches form a stratum. `matches` counts those by patient.
Contrast contrast(const Rule& rule, const MinedWindow& window, const Comparison& comparison, const Timelines& others,
                  std::span<const std::uint32_t> matches) {
    std::vector<Code> codes = window.patterns.itemsets.codes_of(rule.lhs);
    Contrast found{};
    TwoByTwo& table = found.among_others;
    table = {0, others.matching(codes).size(), others.matching({&rule.rhs, 1}).size(), comparison.people.size()};
    codes.push_back(rule.rhs);
    std::vector<std::uint32_t> strata = window.timelines.matching(codes);
    const auto observed = static_cast<double>(strata.size());
    double of_patients = 0;  // The two sums of Mantel and Haenszel's ratio of risks.
    double of_others = 0;
    for (const std::uint32_t patient : strata) of_patients += share(matches[patient], matches[patient] + 1);
    for (const std::uint32_t other : others.matching(codes)) {
        ++table.both;
        of_others += share(1, matches[strata.emplace_back(comparison.patient_of[other])] + 1);
    }
    std::ranges::sort(strata);
    MantelHaenszel test;
    for (auto first = strata.begin(), end = first; first != strata.end(); first = end) {
        end = std::upper_bound(first, strata.end(), *first);
        test.add_stratum(1, static_cast<double>(end - first), matches[*first] + 1);
    }
    found.ratio = of_patients / of_others;
    found.p = test.p_greater(observed);
    return found;
}

}  // namespace

ComparisonPlan::ComparisonPlan(const Keys& keys, StudyPlan& plan) : keys_(keys), has_births_(plan.people.births) {
    plan.need_everyone(keys);
    if (!keys.is_table()) return;
    names_ = keys["match"].texts();
    for (const std::string& name : names_) columns_.push_back(plan.need_person_column(name, keys["match"]));
    ratio_ = keys["ratio"].whole(ratio_, {1, 100});
    birth_years_ = keys["birth_years"].whole(birth_years_, {1, 200});
}

std::string ComparisonPlan::key_of(const Study& study, std::uint32_t person) const {
    const std::optional<Day> birth = study.people.birth(person);
    std::string key = birth ? std::to_string(year_of(*birth) / birth_years_) : "";
    for (const Need column : columns_) (key += '\n') += value_of(study.events(column), person);
    return key;
}

Comparison ComparisonPlan::draw(const Study& study, std::span<const Patient> patients, const CodeWindows& windows,
                                std::uint64_t seed) const {
    std::map<std::string, std::vector<std::uint32_t>> pools;
    for (std::uint32_t person = 0; person < study.ids().size(); ++person) {
        const auto has_none = [&](Need index) { return study.events(index).of(person).empty(); };
        if (study.people.is_listed(person) && std::ranges::all_of(study.plan().index, has_none))
            pools[key_of(study, person)].push_back(person);
    }
    constexpr int most_tries = 50;
    Comparison comparison;
    for (Day round = 0; round < ratio_; ++round) {
        for (std::uint32_t p = 0; p < patients.size(); ++p) {
            std::vector<std::uint32_t>& pool = pools[key_of(study, patients[p].person)];
            RandomStream random(seed, round, p);
            for (int attempt = 0; attempt < most_tries && !pool.empty(); ++attempt) {
                std::swap(pool[random.below(pool.size())], pool.back());
                const Patient other{pool.back(), patients[p].index};
                if (!windows.admits(study.people, other)) continue;
                comparison.people.push_back(other);
                comparison.patient_of.push_back(p);
                pool.pop_back();
                break;
            }
        }
    }
    if (comparison.people.empty())
        keys_.fail("nobody without an index record matches a patient. Check the people table, or match on less.");
    return comparison;
}

std::string ComparisonPlan::sentence() const {
    std::vector<std::string> matched = names_;
    if (has_births_) matched.push_back(fmt::format("year of birth in bands of {}", birth_years_));
    return fmt::format(
        "For comparison, up to {} people with no index record were drawn for each patient{}{}, and given that "
        "patient's index date; each rule's frequency was compared by the Mantel-Haenszel test over the matched sets.",
        ratio_, matched.empty() ? "" : ", matched on ", fmt::join(matched, " and "));
}

Results contrast_rules(const MinedWindow& window, const Comparison& comparison, const Timelines& others,
                       Executor& executor) {
    const std::vector<Rule>& rules = window.patterns.rules.rules;
    std::vector<std::uint32_t> matches(window.patterns.itemsets.patients);
    for (const std::uint32_t patient : comparison.patient_of) ++matches[patient];
    const std::vector<Contrast> contrasts = map_over(rules, "Contrasting rules", executor, [&](const Rule& rule) {
        return contrast(rule, window, comparison, others, matches);
    });
    if (!executor.is_coordinator()) return {};
    Reals p;
    for (const Contrast& each : contrasts) p.push_back(each.p);
    // The rules were chosen for being common among the patients, so the family is that of all candidates.
    const Reals q = benjamini_hochberg(p, static_cast<double>(window.patterns.rules.tests));
    Table table = rule_table(window.prefix + "contrast",
                             {{"count", Role::count, Integers{}},
                              {"patients", Role::count, Integers{}},
                              {"support", Role::derived, Reals{}, "count", "patients"},
                              {"comparison_count", Role::count, Integers{}},
                              {"comparison_people", Role::count, Integers{}},
                              {"comparison_support", Role::derived, Reals{}, "comparison_count", "comparison_people"},
                              {"comparison_confidence", Role::derived, Reals{}},
                              {"comparison_lift", Role::derived, Reals{}},
                              {"support_ratio", Role::derived, Reals{}},
                              {"p", Role::derived, Reals{}},
                              {"q", Role::derived, Reals{}}});
    const Texts names = window.book.escaped_names();
    for (std::size_t r = 0; r < rules.size(); ++r) {
        Rule other = rules[r];
        other.table = contrasts[r].among_others;
        add_rule(table, window, names, r, rules[r].table.both, rules[r].table.total, rules[r].support(),
                 other.table.both, other.table.total, other.support(), other.confidence(), other.lift(),
                 contrasts[r].ratio, p[r], q[r]);
    }
    share(table, {.patients = "count",
                  .labels = {"lhs", "rhs", "rule"},
                  .counts = {{"count", "", "patients"},
                             {"patients"},
                             {"comparison_count", "", "comparison_people"},
                             {"comparison_people"}},
                  .statistics = {{{"support_ratio", "p", "q"}, "comparison_count"}}});
    const TableView view{table.name,
                         "The same codes among people with no index record",
                         "The ratio compares each patient with their own matches.",
                         {"id", "rule", "support", "comparison_support", "support_ratio", "q"},
                         15,
                         Audience::both};
    return {.title = "", .tables = {std::move(table)}, .sections = {{"Contrast", {view}}}};
}

Results order_rules(const MinedWindow& window, Executor& executor) {
    const std::vector<Rule>& rules = window.patterns.rules.rules;
    const std::vector<RuleTiming> timings = map_over(rules, "Ordering rules", executor, [&](const Rule& rule) {
        return window.timelines.timing(window.patterns.itemsets.codes_of(rule.lhs), rule.rhs);
    });
    if (!executor.is_coordinator()) return {};
    Table table =
        rule_table(window.prefix + "ordered_rules", {{"count", Role::count, Integers{}},
                                                     {"support", Role::derived, Reals{}, "count", "patients"},
                                                     {"confidence", Role::derived, Reals{}, "count", "lhs_count"},
                                                     {"reversed", Role::count, Integers{}},
                                                     {"lhs_count", Role::count, Integers{}},
                                                     {"patients", Role::count, Integers{}}});
    const Texts names = window.book.escaped_names();
    for (std::size_t r = 0; r < rules.size(); ++r) {
        const auto [count, reversed] = timings[r];
        const TwoByTwo& cells = rules[r].table;
        if (count < window.patterns.itemsets.min_count) continue;
        add_rule(table, window, names, r, count, share(count, cells.total), share(count, cells.x), reversed, cells.x,
                 cells.total);
    }
    share(table, {.patients = "count",
                  .labels = {"lhs", "rhs", "rule"},
                  .counts = {{"count", "", "lhs_count"}, {"reversed"}, {"lhs_count", "", "patients"}, {"patients"}}});
    Results results{.title = "", .tables = {std::move(table)}};
    if (results.tables[0].rows() == 0) return results;
    results.sections = {{"Order in time",
                         {TableView{results.tables[0].name,
                                    "Rules whose left side is recorded first",
                                    "By each code's first day in the window. Reversed: the right side came first.",
                                    {"id", "rule", "count", "support", "confidence", "reversed"},
                                    15,
                                    Audience::both}}}};
    return results;
}

}  // namespace pathmine
