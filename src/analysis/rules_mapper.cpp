#include <fmt/core.h>

#include <cmath>
#include <map>

#include "analysis/rules_report.hpp"

namespace pathmine {
namespace {

std::string typical_codes(const Patterns& patterns, const CodeBook& book, std::span<const std::uint32_t> rules) {
    std::map<Code, std::uint64_t> left;
    std::map<Code, std::uint64_t> right;
    std::vector<std::uint32_t> items;
    for (const std::uint32_t number : rules) {
        const Rule& rule = patterns.rules.rules[number];
        patterns.itemsets.items(rule.lhs, items);
        for (const std::uint32_t item : items) ++left[patterns.itemsets.codes[item]];
        ++right[rule.rhs];
    }
    const auto leading = [&](const std::map<Code, std::uint64_t>& counts) {
        std::vector<std::pair<std::uint64_t, std::string_view>> amounts;
        for (const auto& [code, count] : counts) amounts.emplace_back(count, book.readable()[code]);
        return leading_shares(std::move(amounts), rules.size());
    };
    return leading(left) + " → " + leading(right);
}

}  // namespace

Results map_rules(const Patterns& patterns, const CodeBook& book, const MapperSettings& settings,
                  const Placing& placing, Context& context) {
    const Phase phase = context.executor.phase("mapper");
    const std::vector<Rule>& rules = patterns.rules.rules;
    Coordinates figures{rule_measures.size()};
    Texts ids;
    for (const Rule& rule : rules) {
        figures.values.insert(figures.values.end(),
                              {rule.support(), rule.confidence(), rule.lift(), rule.adjusted_lift()});
        ids.push_back(std::to_string(ids.size() + 1));
    }
    DistinctPoints distinct = distinct_points(figures);
    const MapperSubject subject{
        .noun = "rules",
        .of_patients = false,
        .ids = std::move(ids),
        .caption = [&](std::uint32_t rule) { return rule_text(rules[rule], patterns.itemsets, book); },
        .leaf = std::move(distinct.leaf),
        .measure_names = rule_measures,
        .measures = std::move(distinct.points),
        .distance = fmt::format(
            "Rules were compared by the Euclidean distance over their {}log support, confidence and log lift.",
            settings.scale == Scale::z ? "standardised " : ""),
        .typical = [&](auto numbers) { return typical_codes(patterns, book, numbers); }};
    Coordinates points{3};
    for (std::size_t i = 0; i < subject.measures.size(); ++i) {
        const std::span<const double> own = subject.measures[i];
        points.values.insert(points.values.end(), {std::log(own[0]), own[1], std::log(own[2])});
    }
    return map_points(std::move(points), subject, settings, placing, context);
}

}  // namespace pathmine
