#include "pathmine/analysis/rules.hpp"

#include <algorithm>

#include "analysis/rules_report.hpp"
#include "pathmine/core/errors.hpp"
#include "pathmine/core/text.hpp"
#include "pathmine/records/codes.hpp"
#include "pathmine/table/sharing.hpp"

namespace pathmine {
namespace {

std::vector<bool> matching(const std::string& list, const CodeBook& book) {
    if (list.empty()) return {};
    const CodeList patterns(split(list, ','));
    std::vector<bool> matches;
    for (const std::string& name : book.names) matches.push_back(patterns.matches(plain_code(name)));
    return matches;
}

SideFilter side_filter(const SideSettings& side, const CodeBook& book, std::string_view flag) {
    SideFilter filter{matching(side.required, book), matching(side.forbidden, book)};
    if (!side.required.empty() && std::ranges::count(filter.required, true) == 0)
        throw InputError("{} matches none of the codes. Give them as they are after any roll-up, or as F20*.", flag);
    return filter;
}

void declare_choice(Settings& settings, RulesSettings& rules) {
    settings.add("min-confidence", rules.rules.min_confidence, "Least confidence of a rule, inclusive", {0, 1});
    settings.add("lhs", rules.lhs.required, "Keep rules with one of these codes on the left, as in E11,I1*");
    settings.add("rhs", rules.rhs.required, "Keep rules with one of these codes on the right");
    settings.add("not-lhs", rules.lhs.forbidden, "Drop rules with any of these codes on the left");
    settings.add("not-rhs", rules.rhs.forbidden, "Drop rules with any of these codes on the right");
    settings.add("drop-redundant", rules.rules.drop_redundant,
                 "Drop rules that are no more confident than a simpler one");
    settings.add("top", rules.rules.top, "Keep only so many rules", {.least = 1});
    settings.add_choice("rank-by", rules.rules.order, {"adjusted", "support", "confidence", "lift"},
                        "Order of the rules; adjusted is by the adjusted test");
    settings.add("fdr", rules.fdr, "False discovery rate at which rules are flagged", {0, 1});
}

}  // namespace

void declare(Settings& settings, RulesSettings& rules) {
    declare(settings, rules.codes);
    settings.add("min-support", rules.apriori.min_support, "Least share of all patients, inclusive", {0, 1});
    settings.add("min-count", rules.apriori.min_count, "Least number of patients, in place of --min-support",
                 {.least = 1});
    settings.add("max-size", rules.apriori.max_size, "Most codes in an itemset or rule (default: no limit)", {1, 1e6});
    settings.add("max-results", rules.apriori.max_results, "Refuse a run with more itemsets, or more rules", {1, 2e8});
    settings.add_choice("itemsets", rules.itemsets, {"frequent", "closed", "maximal"}, "Which itemsets to list");
    settings.add("itemsets-only", rules.itemsets_only, "Make no rules");
    declare_choice(settings, rules);
    settings.add("no-mapper", rules.no_mapper, "Make no Mapper graph of the rules");
    declare(settings, rules.mapper);
}

void declare(Settings& settings, RulesCommandSettings& command) {
    declare(settings, command.input);
    declare(settings, command.rules);
}

std::optional<RuleOptions> rule_options(const RulesSettings& settings, const CodeBook& book) {
    if (settings.itemsets_only) return std::nullopt;
    check_filters(settings.mapper, rule_measures);
    RuleOptions options = settings.rules;
    options.lhs = side_filter(settings.lhs, book, "--lhs");
    options.rhs = side_filter(settings.rhs, book, "--rhs");
    return options;
}

std::string estimate_patterns(const Baskets& baskets, const CodeBook& book, const RulesSettings& settings,
                              Estimate& estimate, Executor& executor) {
    const PatternForecast forecast =
        forecast_patterns(baskets, settings.apriori, rule_options(settings, book), executor);
    const std::uint64_t mapped = settings.no_mapper ? 0 : forecast.rules;
    const auto times = [](std::uint64_t count, double seconds) { return static_cast<double>(count) * seconds; };
    estimate.seconds += forecast.seconds + times(forecast.items, 4e-8) + times(forecast.rules, 1.2e-6) +
                        times(mapped, 1e-6 + 1e-6 / static_cast<double>(executor.workers()));
    estimate.memory_bytes +=
        forecast.bytes + 80 * forecast.itemsets + 12 * forecast.items + 350 * forecast.rules + 150 * mapped;
    return fmt::format("about {} itemsets{}", format_count(forecast.itemsets),
                       settings.itemsets_only ? "" : fmt::format(" and {} rules", format_count(forecast.rules)));
}

std::vector<std::string> rules_methods(const RulesSettings& settings, const std::string& strata) {
    const AprioriOptions& apriori = settings.apriori;
    std::vector<std::string> methods = {fmt::format(
        "Sets of {}codes found in at least {} patients were enumerated by the Apriori algorithm, counting each code "
        "once for each patient.",
        apriori.max_size ? fmt::format("up to {} ", *apriori.max_size) : "",
        apriori.min_count ? format_count(*apriori.min_count)
                          : fmt::format("{:.6g}% of the", 100 * apriori.min_support))};
    if (settings.itemsets_only) return methods;
    methods.push_back(fmt::format("Association rules had one code on the right and a confidence of at least {}{}.",
                                  settings.rules.min_confidence,
                                  settings.rules.drop_redundant ? ", above that of every simpler rule" : ""));
    methods.push_back(fmt::format(
        "Each was tested one-sidedly by the Mantel-Haenszel test, stratified by the patient's number of distinct "
        "codes{}; the adjusted lift is the observed over the expected count. Rules were flagged at a false discovery "
        "rate of {} (Benjamini-Hochberg) among all candidate rules.",
        strata.empty() ? "" : " and by " + strata, settings.fdr));
    return methods;
}

Results run_rules(const RulesCommandSettings& settings, Context& context) {
    Executor& executor = context.executor;
    auto [baskets, book] = read_baskets(settings.input, settings.rules.codes, context);
    if (context.run.dry_run) {
        Estimate estimate;
        const std::string yield = estimate_patterns(baskets, book, settings.rules, estimate, executor);
        Results results = dry_run_results(estimate, context);
        results.summary.insert(results.summary.begin(), fmt::format("Expect {}.", yield));
        return results;
    }
    const Patterns patterns =
        mine_patterns(std::move(baskets), settings.rules.apriori, rule_options(settings.rules, book), executor);
    Results results = report_patterns(patterns, book, settings.rules, {}, context);
    if (!executor.is_coordinator()) return {};
    results.summary.insert(results.summary.begin() + 1, book.notes.begin(), book.notes.end());
    results.summary.insert(results.summary.begin(),
                           fmt::format("{} patients, {} codes.", format_count(patterns.itemsets.patients),
                                       format_count(book.names.size())));
    const std::vector<std::string> methods = rules_methods(settings.rules, settings.input.strata);
    results.methods.insert(results.methods.begin(), methods.begin(), methods.end());
    share_methods(results);
    results.shared_summary = {{"{} patients.", {patterns.itemsets.patients}}};
    return results;
}

}  // namespace pathmine
