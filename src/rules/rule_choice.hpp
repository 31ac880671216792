#pragma once

#include <functional>

#include "pathmine/rules/rules.hpp"

namespace pathmine::rules {

/// How many rules pass the filters. @throws InputError if more than `limit` would be reported.
[[nodiscard]] std::uint64_t count_rules(const Itemsets& itemsets, const RuleOptions& options, std::uint64_t limit);

/// Receives a rule and its number. Rules are numbered by level, then itemset, then position of the right side.
using RuleVisitor = std::function<void(Rule& rule, std::size_t number)>;

/// The rules that pass the filters, in the order asked for, once `add_tests` has completed each.
[[nodiscard]] std::vector<Rule> best_rules(const Itemsets& itemsets, const RuleOptions& options,
                                           const RuleVisitor& add_tests);

}  // namespace pathmine::rules
