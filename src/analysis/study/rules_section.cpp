// Rules before and after the index date, and what follows each leading rule and each cluster.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "analysis/rules_report.hpp"
#include "analysis/study/rule_contrast.hpp"
#include "analysis/study/section.hpp"
#include "pathmine/core/text.hpp"
#include "pathmine/table/sharing.hpp"
#include "pathmine/table/table_builder.hpp"

namespace pathmine {
namespace {

struct RulesPlan {
    RulesPlan(const Keys& section, StudyPlan& plan)
        : keys(section),
          settings(read_settings<RulesSettings>(keys)),
          windows(keys, plan, wants_comparison()),
          strata(keys["strata"].texts()),
          age_band(keys["age_band"].whole(10, {1, 200})),
          follow_on(keys["follow_on"].whole(10, {0, 100})),
          follow_on_min_count(keys["follow_on_min_count"].whole(0, {1, 1e9})),
          follows_clustering(plan.has_section("cluster")),
          by_cluster(keys["by_cluster"].flag(follows_clustering)) {
        plan.need_section("cohort", keys);
        for (const std::string& name : strata) plan.need_variable(name, keys["strata"]);
        if (by_cluster) plan.need_variable("cluster", keys["by_cluster"]);
        if (wants_comparison()) comparison.emplace(keys["comparison"], plan);
    }

    [[nodiscard]] bool wants_comparison() const { return keys["comparison"].is_table() || keys["comparison"].flag(); }

    Keys keys;
    RulesSettings settings;
    CodeWindows windows;
    std::vector<std::string> strata;
    Day age_band;
    std::size_t follow_on;
    std::uint64_t follow_on_min_count;  ///< 0 if it is not stated.
    bool follows_clustering;
    bool by_cluster;
    std::optional<ComparisonPlan> comparison;
};

/// Patients whose codes are mined together.
struct PatientSet {
    std::string name;  ///< Starts the names of its tables, except for the first set.
    std::string title;
    std::vector<std::uint32_t> members;  ///< Places among the admitted patients.
};

class RulesRun {
public:
    RulesRun(const RulesPlan& plan, const Study& study, Context& context)
        : plan_(plan),
          study_(study),
          context_(context),
          executor_(context.executor),
          book_(plan.windows.code_book(study, plan.settings.codes, context)) {
        for (std::size_t place = 0; place < study.cohort.patients.size(); ++place) {
            if (plan.windows.fully_observed && !plan.windows.admits(study.people, study.cohort.patients[place]))
                continue;
            places_.push_back(place);
            patients_.push_back(study.cohort.patients[place]);
        }
        if (patients_.empty())
            plan.keys.fail("no patient is observed through both windows. Shorten before_days or after_days.");
        if (plan.comparison) comparison_ = plan.comparison->draw(study, patients_, plan.windows, context.run.seed);
    }

    Results run() {
        const CodeWindows& windows = plan_.windows;
        number_strata();
        introduce();
        std::vector<PatientSet> sets;
        if (windows.before_days > 0) {
            const Timelines before = windows.collect(study_, patients_, book_, false);
            const Patterns patterns = mine_window(before, false);
            sets = leading_sets(patterns, before);
        }
        if (windows.after_days > 0) {
            const Timelines after = windows.collect(study_, patients_, book_, true);
            mine_window(after, true);
            if (plan_.by_cluster) std::ranges::move(cluster_sets(), std::back_inserter(sets));
            for (const PatientSet& set : sets) follow(set, after);
        }
        results_.sections.insert(
            results_.sections.begin(),
            {"Who was mined",
             {TableView{"sets", "Sets of patients", "Each set is its own denominator.", {}, sets_.rows()}}});
        share(sets_, {.patients = "patients",
                      .labels = {"set", "definition"},
                      .counts = {{"patients"}, {"with_codes", "", "patients"}}});
        results_.tables.push_back(std::move(sets_));
        results_.tables.push_back(std::move(follow_on_));
        share_methods(results_);
        results_.shared_summary = {{"Rules are mined among {} patients.", {patients_.size()}}};
        return std::move(results_);
    }

    /// The follow-on sets are not known yet, and count as the later window again.
    Results estimate() {
        groups_.resize(patients_.size());
        Estimate estimate;
        Texts lines;
        for (const bool is_after : {false, true}) {
            if ((is_after ? plan_.windows.after_days : plan_.windows.before_days) == 0) continue;
            const Baskets baskets =
                share_of(item_range(0, patients_.size()), plan_.windows.collect(study_, patients_, book_, is_after));
            const RulesSettings settings = lines.empty() ? plan_.settings : later_settings();
            const Estimate earlier = estimate;
            plan_.keys.here([&] {
                lines.push_back(fmt::format("{} the index date, expect {}.", is_after ? "After" : "Before",
                                            estimate_patterns(baskets, book_, settings, estimate, executor_)));
            });
            if (is_after) estimate.seconds += estimate.seconds - earlier.seconds;
        }
        // The clustering has given the study's estimate already.
        Results results = plan_.follows_clustering ? Results{} : dry_run_results(estimate, context_);
        if (plan_.follows_clustering) {
            lines.push_back(fmt::format("Rules add about {} and {} per rank.", format_duration(estimate.seconds),
                                        format_bytes(estimate.memory_bytes)));
        }
        results.summary.insert(results.summary.begin(), lines.begin(), lines.end());
        return results;
    }

private:
    void number_strata() {
        Texts keys(patients_.size());
        for (const std::string& name : plan_.strata) {
            const Column column = take_rows(study_.variable(name), places_);
            const bool banded = name == "age" && !std::holds_alternative<Texts>(column.values);
            for (std::size_t p = 0; p < keys.size(); ++p)
                keys[p] +=
                    (banded ? fmt::to_string(std::floor(column.number(p) / plan_.age_band)) : column.text(p)) + '\n';
        }
        TextIndex numbers;
        for (const std::string& key : keys) groups_.push_back(numbers.add(key));
    }

    void introduce() {
        const std::size_t left_out = study_.cohort.patients.size() - patients_.size();
        results_.summary = {fmt::format(
            "Rules are mined among {} patients{}.", format_count(patients_.size()),
            left_out == 0
                ? ""
                : fmt::format("; {} more die, or are not observed, within the windows", format_count(left_out)))};
        results_.summary.insert(results_.summary.end(), book_.notes.begin(), book_.notes.end());
        Texts strata = plan_.strata;
        std::ranges::replace(strata, "age", fmt::format("age in bands of {} years", plan_.age_band));
        results_.methods = rules_methods(plan_.settings, fmt::format("{}", fmt::join(strata, " and ")));
        results_.methods.insert(results_.methods.begin(), plan_.windows.sentence());
        if (!plan_.comparison || !comparison_) return;
        results_.methods.push_back(plan_.comparison->sentence());
        results_.summary.push_back(
            fmt::format("The comparison group has {} people.", format_count(comparison_->people.size())));
    }

    /// The conditions on the sides choose among the first window's rules only.
    [[nodiscard]] RulesSettings later_settings() const {
        RulesSettings settings = plan_.settings;
        settings.lhs = settings.rhs = {};
        return settings;
    }

    /// This rank's.
    [[nodiscard]] Baskets share_of(std::span<const std::uint32_t> members, const Timelines& timelines) const {
        Baskets baskets{book_.names.size()};
        for (std::size_t i = executor_.rank(); i < members.size(); i += executor_.ranks()) {
            baskets.list.push_back(timelines.baskets()[members[i]]);
            baskets.groups.push_back(groups_[members[i]]);
        }
        return baskets;
    }

    Patterns mine(const PatientSet& set, const Timelines& timelines, const RulesSettings& settings) {
        Patterns patterns;
        plan_.keys.here([&] {
            patterns = mine_patterns(share_of(set.members, timelines), settings.apriori, rule_options(settings, book_),
                                     executor_);
        });
        const auto has_codes = [&](std::uint32_t member) { return !timelines.baskets()[member].empty(); };
        add_row(sets_, set.name, set.title, set.members.size(), std::ranges::count_if(set.members, has_codes),
                patterns.itemsets.min_count, patterns.itemsets.total(), patterns.rules.rules.size());
        return patterns;
    }

    Patterns mine_window(const Timelines& timelines, bool is_after) {
        const bool is_first = sets_.rows() == 0;
        const PatientSet set{is_after ? "after" : "before", is_after ? "After the index date" : "Before the index date",
                             item_range(0, patients_.size())};
        const RulesSettings settings = is_first ? plan_.settings : later_settings();
        Patterns patterns = mine(set, timelines, settings);
        const MinedWindow window{patterns, timelines, book_, is_first ? "" : "after_"};
        Results part = report_patterns(patterns, book_, settings, {window.prefix, "rules", !is_first}, context_);
        if (!settings.itemsets_only) part.append(order_rules(window, executor_));
        if (comparison_ && !patterns.rules.rules.empty()) {
            const Timelines others = plan_.windows.collect(study_, comparison_->people, book_, is_after);
            part.append(contrast_rules(window, *comparison_, others, executor_));
        }
        for (Section& section : part.sections) section.title = set.title + ": " + section.title;
        if (!part.summary.empty()) part.summary.front() = set.title + ": " + part.summary.front();
        if (!is_first) part.methods.clear();
        results_.append(std::move(part));
        return patterns;
    }

    /// Rules over the same codes have the same patients, and are followed once.
    [[nodiscard]] std::vector<PatientSet> leading_sets(const Patterns& patterns, const Timelines& before) const {
        const std::vector<Rule>& rules = patterns.rules.rules;
        std::vector<std::uint32_t> order = item_range(0, rules.size());
        std::ranges::stable_sort(order, std::greater{}, [&](std::uint32_t r) { return rules[r].table.both; });
        std::set<std::vector<Code>> seen;
        std::vector<PatientSet> sets;
        for (const std::uint32_t r : order) {
            if (sets.size() == plan_.follow_on) break;
            std::vector<Code> codes = patterns.itemsets.codes_of(rules[r].lhs);
            codes.insert(std::ranges::lower_bound(codes, rules[r].rhs), rules[r].rhs);
            if (!seen.insert(codes).second) continue;
            sets.push_back({fmt::format("after_rule{}", r + 1),
                            fmt::format("After rule {}, {}", r + 1, rule_text(rules[r], patterns.itemsets, book_)),
                            before.matching(codes)});
        }
        return sets;
    }

    [[nodiscard]] std::vector<PatientSet> cluster_sets() const {
        const Column clusters = take_rows(study_.variable("cluster"), places_);
        std::map<double, std::vector<std::uint32_t>> members;
        for (std::uint32_t p = 0; p < patients_.size(); ++p) members[clusters.number(p)].push_back(p);
        std::vector<PatientSet> sets;
        for (auto& [cluster, own] : members)
            sets.push_back({fmt::format("after_cluster{}", cluster),
                            fmt::format("After the index date, in cluster {}", cluster), std::move(own)});
        return sets;
    }

    /// The set's frequent codes, commonest first, beside their share among all.
    Table single_codes(const PatientSet& set, const Itemsets& itemsets, const Timelines& after) {
        Table table = empty_follow_on(set.name + "_codes");
        table.saved = false;
        const auto size = static_cast<double>(set.members.size());
        for (auto item = static_cast<std::uint32_t>(itemsets.codes.size()); item-- > 0;) {
            const Code code = itemsets.codes[item];
            const std::uint32_t count = itemsets.count({1, item});
            const double overall =
                static_cast<double>(after.matching({&code, 1}).size()) / static_cast<double>(patients_.size());
            for (Table* each : {&table, &follow_on_})
                add_row(*each, set.name, book_.readable()[code], count, set.members.size(), count / size,
                        count / size / overall);
        }
        return table;
    }

    void follow(const PatientSet& set, const Timelines& after) {
        // In a small set the usual support is one patient, and every subset of their codes would be frequent.
        constexpr std::uint64_t least_patients = 5;
        RulesSettings settings = later_settings();
        settings.apriori.min_count = plan_.follow_on_min_count > 0
                                         ? plan_.follow_on_min_count
                                         : std::max(least_patients, least_count(settings.apriori, set.members.size()));
        const Patterns patterns = mine(set, after, settings);
        Results part = report_patterns(patterns, book_, settings, {set.name + "_", "rules", true}, context_);
        executor_.on_coordinator([&] {
            const Table& codes = part.tables.emplace_back(single_codes(set, patterns.itemsets, after));
            Section section{set.title};
            section.items.emplace_back(TableView{codes.name,
                                                 "The commonest codes afterwards",
                                                 "The ratio compares the share with that among all the patients.",
                                                 {"code", "count", "patients", "share", "ratio"},
                                                 8});
            section.items.emplace_back(shared_only(TableView{
                codes.name, "The commonest codes afterwards", "", {"code", "count", "patients", "share"}, 8}));
            for (Section& own : part.sections) std::ranges::move(own.items, std::back_inserter(section.items));
            results_.append({.title = "", .tables = std::move(part.tables), .sections = {std::move(section)}});
        });
    }

    static Table empty_follow_on(std::string name) {
        Table table{std::move(name),
                    {{"set", Role::other, Texts{}},
                     {"code", Role::label, Texts{}},
                     {"count", Role::count, Integers{}},
                     {"patients", Role::count, Integers{}},
                     {"share", Role::derived, Reals{}, "count", "patients"},
                     {"ratio", Role::derived, Reals{}}}};
        share(table, {.patients = "count",
                      .plain = {"set"},
                      .labels = {"code"},
                      .counts = {{"count", "", "patients"}, {"patients"}}});
        return table;
    }

    const RulesPlan& plan_;
    const Study& study_;
    Context& context_;
    Executor& executor_;
    CodeBook book_;
    std::vector<std::size_t> places_;  ///< In the cohort, of the admitted patients.
    std::vector<Patient> patients_;
    std::vector<std::uint32_t> groups_;
    std::optional<Comparison> comparison_;
    Results results_{.title = "Association rules"};
    Table follow_on_ = empty_follow_on("follow_on");
    Table sets_{"sets",
                {{"set", Role::other, Texts{}},
                 {"definition", Role::label, Texts{}},
                 {"patients", Role::count, Integers{}},
                 {"with_codes", Role::count, Integers{}},
                 {"min_count", Role::other, Integers{}},
                 {"itemsets", Role::other, Integers{}},
                 {"rules", Role::other, Integers{}}}};
};

class RulesSection : public StudySection {
public:
    RulesSection(const Keys& keys, StudyPlan& plan) : plan_(keys, plan) {}

    [[nodiscard]] bool runs_dry() const override { return true; }

    Results run(Study& study, Context& context) override {
        const Phase phase = context.executor.phase("rules by window");
        RulesRun rules(plan_, study, context);
        return context.run.dry_run ? rules.estimate() : rules.run();
    }

private:
    RulesPlan plan_;
};

}  // namespace

std::unique_ptr<StudySection> rules_section(const Keys& keys, StudyPlan& plan) {
    return std::make_unique<RulesSection>(keys, plan);
}

}  // namespace pathmine
