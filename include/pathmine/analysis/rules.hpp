#pragma once

#include "pathmine/analysis/basket_input.hpp"
#include "pathmine/analysis/mapper.hpp"
#include "pathmine/rules/apriori.hpp"

namespace pathmine {

/// Comma lists of codes, prefixes and ranges.
struct SideSettings {
    std::string required;
    std::string forbidden;
};

/// How to mine baskets, wherever they come from.
struct RulesSettings {
    CodeSettings codes;
    AprioriOptions apriori;
    ItemsetKind itemsets = ItemsetKind::frequent;
    bool itemsets_only = false;
    RuleOptions rules;  ///< Its filters are made from the next two.
    SideSettings lhs;
    SideSettings rhs;
    double fdr = 0.05;
    bool no_mapper = false;
    MapperSettings mapper;
};
void declare(Settings& settings, RulesSettings& rules);

struct RulesCommandSettings {
    BasketInput input;
    RulesSettings rules;
};
void declare(Settings& settings, RulesCommandSettings& command);

[[nodiscard]] Results run_rules(const RulesCommandSettings& settings, Context& context);

}  // namespace pathmine
