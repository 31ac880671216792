#include "pathmine/analysis/rules.hpp"

#include <algorithm>

#include "analysis/rules_report.hpp"
#include "pathmine/core/errors.hpp"
#include "pathmine/core/text.hpp"
#include "pathmine/records/codes.hpp"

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

Estimate estimate_patterns(const Baskets& baskets, const RulesSettings& settings, Executor& executor) {
    const std::uint64_t entries = std::ranges::max(executor.all_gather(baskets.list.codes.size()));
    const double each = settings.itemsets_only ? 1e-7 : 2e-7;
    return {0.2 + each * static_cast<double>(entries) / static_cast<double>(executor.threads()),
            24 * entries + (200U << 20U)};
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
    const std::optional<RuleOptions> options = rule_options(settings.rules, book);
    if (context.run.dry_run) {
        Results results = dry_run_results(estimate_patterns(baskets, settings.rules, executor), context);
        results.summary.emplace_back("That allows for a few hundred thousand itemsets; a very low support needs more.");
        return results;
    }
    const Patterns patterns = mine_patterns(std::move(baskets), settings.rules.apriori, options, executor);
    if (!executor.is_coordinator()) return {};
    Results results = report_patterns(patterns, book, settings.rules, {}, context);
    results.summary.insert(results.summary.begin() + 1, book.notes.begin(), book.notes.end());
    results.summary.insert(results.summary.begin(),
                           fmt::format("{} patients, {} codes.", format_count(patterns.itemsets.patients),
                                       format_count(book.names.size())));
    const std::vector<std::string> methods = rules_methods(settings.rules, settings.input.strata);
    results.methods.insert(results.methods.begin(), methods.begin(), methods.end());
    return results;
}

}  // namespace pathmine
