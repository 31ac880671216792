#pragma once

#include "analysis/mapper_subject.hpp"
#include "pathmine/analysis/rules.hpp"

namespace pathmine {

/// The options that the settings stand for; empty for itemsets only.
/// @throws InputError if a required list matches no code, or Mapper's filter is unknown.
[[nodiscard]] std::optional<RuleOptions> rule_options(const RulesSettings& settings, const CodeBook& book);

/// For a dry run: adds what mining and reporting these baskets will cost, and returns a line on what they will give.
/// Collective.
[[nodiscard]] std::string estimate_patterns(const Baskets& baskets, const CodeBook& book, const RulesSettings& settings,
                                            Estimate& estimate, Executor& executor);

/// `strata` names what the tests adjust for besides the number of codes; it may be empty.
[[nodiscard]] std::vector<std::string> rules_methods(const RulesSettings& settings, const std::string& strata);

/// Tables, charts and the Mapper graph of the rules. Collective; the results are on the coordinator.
[[nodiscard]] Results report_patterns(const Patterns& patterns, const CodeBook& book, const RulesSettings& settings,
                                      const Placing& placing, Context& context);

/// "A + B → C", with labels if there are any.
[[nodiscard]] std::string rule_text(const Rule& rule, const Itemsets& itemsets, const CodeBook& book);

inline const Texts rule_measures = {"support", "confidence", "lift", "adjusted_lift"};

/// Collective.
[[nodiscard]] Results map_rules(const Patterns& patterns, const CodeBook& book, const MapperSettings& settings,
                                const Placing& placing, Context& context);

}  // namespace pathmine
