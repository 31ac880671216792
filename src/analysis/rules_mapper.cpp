#include <fmt/format.h>

#include <cmath>

#include "analysis/rules_report.hpp"

namespace pathmine {
namespace {

/// Names the commonest codes on each side of some of the rules.
class TypicalCodes {
public:
    TypicalCodes(const Patterns& patterns, const CodeBook& book) : book_(book), counts_(book.names.size()) {
        std::vector<std::uint32_t> items;
        for (const Rule& rule : patterns.rules.rules) {
            patterns.itemsets.items(rule.lhs, items);
            for (std::uint32_t& item : items) item = patterns.itemsets.codes[item];
            left_.push_back(items);
            right_.push_back({&rule.rhs, 1});
        }
    }

    std::string operator()(std::span<const std::uint32_t> rules) {
        const std::string left = leading(left_, rules);
        return left + " → " + leading(right_, rules);
    }

private:
    std::string leading(const BasketList& sides, std::span<const std::uint32_t> rules) {
        std::vector<Code> seen;
        for (const std::uint32_t rule : rules) {
            for (const Code code : sides[rule]) {
                if (counts_[code]++ == 0) seen.push_back(code);
            }
        }
        std::vector<std::pair<std::uint64_t, std::string_view>> amounts;
        for (const Code code : seen) amounts.emplace_back(std::exchange(counts_[code], 0), book_.readable()[code]);
        return leading_shares(std::move(amounts), rules.size());
    }

    const CodeBook& book_;
    BasketList left_;
    BasketList right_;
    std::vector<std::uint64_t> counts_;  ///< By code; zero between calls.
};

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
        .typical = TypicalCodes(patterns, book)};
    Coordinates points{3};
    for (std::size_t i = 0; i < subject.measures.size(); ++i) {
        const std::span<const double> own = subject.measures[i];
        points.values.insert(points.values.end(), {std::log(own[0]), own[1], std::log(own[2])});
    }
    return map_points(std::move(points), subject, settings, placing, context);
}

}  // namespace pathmine
