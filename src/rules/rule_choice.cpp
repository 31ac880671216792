#include "rules/rule_choice.hpp"

#include <algorithm>
#include <tuple>

#include "pathmine/core/errors.hpp"
#include "pathmine/core/text.hpp"

namespace pathmine::rules {
namespace {

/// Whether the items, but for the one at `skipped`, may form a side.
bool allows(const SideFilter& filter, std::span<const Code> codes, std::span<const std::uint32_t> items,
            std::size_t skipped) {
    if (filter.required.empty() && filter.forbidden.empty()) return true;
    bool has_required = filter.required.empty();
    for (std::size_t i = 0; i < items.size(); ++i) {
        if (i == skipped) continue;
        if (!filter.forbidden.empty() && filter.forbidden[codes[items[i]]]) return false;
        has_required = has_required || filter.required[codes[items[i]]];
    }
    return has_required;
}

void visit_rules(const Itemsets& itemsets, const RuleOptions& options, const RuleVisitor& visit) {
    std::size_t number = 0;
    // For each rule of the level below: the best confidence of it and its simpler forms.
    std::vector<double> best_below;
    std::vector<std::uint32_t> items;
    for (std::uint32_t k = 1; k < itemsets.levels.size(); ++k) {
        const ItemsetLevel& level = itemsets.levels[k];
        std::vector<double> best(level.subsets.size());
        for (std::uint32_t i = 0; i < level.itemsets(); ++i) {
            itemsets.items({k + 1, i}, items);
            for (std::size_t right = 0; right <= k; ++right, ++number) {
                double simpler = 0;
                for (std::size_t dropped = 0; dropped <= k && k > 1; ++dropped) {
                    if (dropped == right) continue;
                    const std::size_t there = right - (dropped < right ? 1 : 0);
                    simpler = std::max(simpler, best_below[std::size_t{level.without(i, dropped)} * k + there]);
                }
                const ItemsetId lhs{k, level.without(i, right)};
                Rule rule{lhs,
                          itemsets.codes[items[right]],
                          false,
                          {level.counts[i], itemsets.count(lhs), itemsets.count({1, items[right]}), itemsets.patients}};
                const double confidence = rule.confidence();
                rule.redundant = simpler >= confidence;
                best[i * level.size + right] = std::max(simpler, confidence);
                if (confidence >= options.min_confidence && !(rule.redundant && options.drop_redundant) &&
                    allows(options.lhs, itemsets.codes, items, right) &&
                    allows(options.rhs, itemsets.codes, {&items[right], 1}, 1)) {
                    visit(rule, number);
                }
            }
        }
        best_below = std::move(best);
    }
}

double demerit(const Rule& rule, RuleOrder order) {
    if (order == RuleOrder::adjusted) return rule.adjusted_p;
    if (order == RuleOrder::support) return -rule.support();
    return order == RuleOrder::confidence ? -rule.confidence() : -rule.lift();
}

void keep_best(std::vector<Rule>& rules, std::size_t most, RuleOrder order) {
    std::vector<std::tuple<double, double, std::size_t>> keys;
    for (const Rule& rule : rules) keys.emplace_back(demerit(rule, order), -rule.adjusted_lift(), keys.size());
    std::ranges::sort(keys);
    std::vector<Rule> best;
    best.reserve(std::min(most, rules.size()));
    for (std::size_t i = 0; i < std::min(most, rules.size()); ++i) best.push_back(rules[std::get<2>(keys[i])]);
    rules = std::move(best);
}

}  // namespace

std::uint64_t count_rules(const Itemsets& itemsets, const RuleOptions& options, std::uint64_t limit) {
    std::uint64_t count = 0;
    visit_rules(itemsets, options, [&](const Rule& rule, std::size_t) {
        if (++count <= limit || options.top.value_or(count) <= limit) return;
        throw InputError(
            "there are more than {} rules, reached at size {}. Raise --min-support or --min-confidence, set "
            "--max-size, --top, --drop-redundant or --itemsets-only, or else raise --max-results.",
            format_count(limit), rule.lhs.size + 1);
    });
    return count;
}

std::vector<Rule> best_rules(const Itemsets& itemsets, const RuleOptions& options, const RuleVisitor& add_tests) {
    const std::size_t most = options.top.value_or(~std::size_t{0});
    std::vector<Rule> rules;
    visit_rules(itemsets, options, [&](Rule& rule, std::size_t number) {
        add_tests(rule, number);
        rules.push_back(rule);
        if (rules.size() / 2 > most) keep_best(rules, most, options.order);
    });
    keep_best(rules, most, options.order);
    return rules;
}

}  // namespace pathmine::rules
