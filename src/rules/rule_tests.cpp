#include "rules/rule_tests.hpp"

#include <algorithm>
#include <unordered_map>

#include "pathmine/core/checked.hpp"
#include "pathmine/stats/multiple_testing.hpp"
#include "rules/rule_choice.hpp"

namespace pathmine::rules {
namespace {

/// The figures of every rule of the lattice, by its number.
struct Tests {
    std::vector<double> p;
    std::vector<double> expected;
    std::vector<double> adjusted_p;
};

struct Figures {
    double p;
    double expected;
    double adjusted_p;
};

class Tester {
public:
    Tester(const Search& search, std::size_t batch, Executor& executor)
        : search_(search),
          strata_(search.stratum_sizes.size()),
          batch_(std::max<std::size_t>(1, batch / strata_)),
          executor_(executor),
          item_counts_(search.shard.items() * strata_) {
        const Shard& shard = search.shard;
        for (std::size_t basket = 0; basket < shard.size(); ++basket) {
            for (const std::uint32_t item : shard[basket]) ++item_counts_[item * strata_ + shard.strata()[basket]];
        }
        executor.sum(item_counts_);
    }

    /// Adds the rules whose left side has `size` items.
    void test_level(std::uint32_t size, Tests& tests) const {
        const BasketList rules_of = rules_by_left_side(size);
        std::vector<std::uint32_t> sides;
        for (std::uint32_t side = 0; side < rules_of.size(); ++side) {
            if (!rules_of[side].empty()) sides.push_back(side);
        }
        const std::size_t offset = tests.p.size();
        for (auto* column : {&tests.p, &tests.expected, &tests.adjusted_p})
            column->resize(offset + rules_of.codes.size());
        const std::uint32_t* rule = rules_of.codes.data();
        for (std::size_t first = 0; first < sides.size(); first += batch_) {
            const auto places = std::span(sides).subspan(first, std::min(batch_, sides.size() - first));
            for (const auto& run : executor_.remember("tests", [&] { return test_batch(size, places, rules_of); })) {
                for (const auto [p, expected, adjusted_p] : run) {
                    const std::size_t number = offset + *rule++;
                    tests.p[number] = p;
                    tests.expected[number] = expected;
                    tests.adjusted_p[number] = adjusted_p;
                }
            }
        }
    }

private:
    [[nodiscard]] BasketList rules_by_left_side(std::uint32_t size) const {
        std::vector<BasketEntry> entries;
        for (const std::uint32_t side : search_.itemsets.levels[size].subsets)
            entries.push_back({side, narrow<std::uint32_t>(entries.size())});
        return group_entries(entries, search_.itemsets.levels[size - 1].itemsets());
    }

    [[nodiscard]] std::vector<std::uint32_t> count(std::uint32_t size, std::span<const std::uint32_t> places) const {
        std::vector<std::uint32_t> counts(places.size() * strata_);
        search_.projections.visit(size, places, [&](std::size_t itemset, Walker& walker) {
            walker.count_by_stratum(&counts[(std::ranges::lower_bound(places, itemset) - places.begin()) * strata_]);
        });
        executor_.sum(counts);
        return counts;
    }

    /// In the order of `rules_of`.
    [[nodiscard]] std::vector<std::vector<Figures>> test_batch(std::uint32_t size,
                                                               std::span<const std::uint32_t> places,
                                                               const BasketList& rules_of) const {
        constexpr std::size_t run = 32;
        const std::vector<std::uint32_t> counts = size == 1 ? std::vector<std::uint32_t>{} : count(size, places);
        return executor_.map({"Testing rules", divide_up(places.size(), run), Placement::owner}, [&](std::size_t task) {
            std::vector<Figures> figures;
            for (std::size_t i = task * run; i < std::min(places.size(), (task + 1) * run); ++i) {
                const std::uint32_t* own = size == 1 ? &item_counts_[places[i] * strata_] : &counts[i * strata_];
                test_side({size, places[i]}, own, rules_of[places[i]], figures);
            }
            return figures;
        });
    }

    void test_side(ItemsetId side, const std::uint32_t* by_stratum, std::span<const std::uint32_t> rules,
                   std::vector<Figures>& figures) const {
        std::vector<std::uint32_t> occupied;
        for (std::uint32_t s = 0; s < strata_; ++s) {
            if (by_stratum[s] > 0) occupied.push_back(s);
        }
        const Itemsets& itemsets = search_.itemsets;
        std::vector<std::uint32_t> items;
        for (const std::uint32_t rule : rules) {
            const ItemsetId whole{side.size + 1, rule / (side.size + 1)};
            itemsets.items(whole, items);
            const std::uint32_t right = items[rule % whole.size];
            MantelHaenszel test;
            for (const std::uint32_t s : occupied)
                test.add_stratum(by_stratum[s], item_counts_[right * strata_ + s], search_.stratum_sizes[s]);
            const TwoByTwo table{itemsets.count(whole), itemsets.count(side), itemsets.count({1, right}),
                                 itemsets.patients};
            figures.push_back({fisher_greater(table), test.expected(), test.p_greater(itemsets.count(whole))});
        }
    }

    const Search& search_;
    std::size_t strata_;
    std::size_t batch_;
    Executor& executor_;
    std::vector<std::uint32_t> item_counts_;  ///< By item, then stratum.
};

}  // namespace

Strata stratify(const Baskets& baskets, Executor& executor) {
    const auto key_of = [&](std::size_t basket) {
        return std::uint64_t{baskets.groups.empty() ? 0 : baskets.groups[basket]} << 32U | baskets.list[basket].size();
    };
    std::unordered_map<std::uint64_t, std::uint32_t> place_of;
    std::vector<std::uint64_t> mine;
    for (std::size_t basket = 0; basket < baskets.list.size(); ++basket) {
        if (place_of.try_emplace(key_of(basket)).second) mine.push_back(key_of(basket));
    }
    std::vector<std::uint64_t> keys;
    for (const auto& of_rank : executor.all_gather(std::move(mine)))
        keys.insert(keys.end(), of_rank.begin(), of_rank.end());
    std::ranges::sort(keys);
    keys.erase(std::ranges::unique(keys).begin(), keys.end());
    for (auto& [key, place] : place_of) place = std::ranges::lower_bound(keys, key) - keys.begin();

    Strata strata{{}, std::vector<std::uint32_t>(keys.size())};
    for (std::size_t basket = 0; basket < baskets.list.size(); ++basket)
        ++strata.sizes[strata.of_basket.emplace_back(place_of[key_of(basket)])];
    executor.sum(strata.sizes);
    return strata;
}

RuleSet find_rules(const Search& search, const AprioriOptions& apriori, const RuleOptions& options,
                   Executor& executor) {
    const Itemsets& itemsets = search.itemsets;
    RuleSet found{.tests = itemsets.failed_candidates * (itemsets.levels.size() + 1),
                  .strata = search.stratum_sizes.size()};
    std::uint64_t tested = 0;
    for (std::size_t k = 1; k < itemsets.levels.size(); ++k) {
        found.tests += itemsets.levels[k].candidates * (k + 1);
        tested += itemsets.levels[k].subsets.size();
    }
    const std::uint64_t chosen_count =
        executor.from_coordinator([&] { return count_rules(itemsets, options, apriori.max_results); });
    if (chosen_count == 0) return found;
    executor.require_memory(bytes_per_test * tested + 400 * std::min(chosen_count, options.top.value_or(chosen_count)) +
                            4 * search.shard.items() * found.strata);

    Tests tests;
    const Tester tester(search, batch_size(apriori, itemsets.patients), executor);
    for (std::uint32_t size = 1; size < itemsets.levels.size(); ++size) tester.test_level(size, tests);
    const std::vector<double> q = benjamini_hochberg(tests.p, static_cast<double>(found.tests));
    const std::vector<double> adjusted_q = benjamini_hochberg(tests.adjusted_p, static_cast<double>(found.tests));
    found.rules = best_rules(itemsets, options, [&](Rule& rule, std::size_t number) {
        rule.p = tests.p[number];
        rule.q = q[number];
        rule.expected = tests.expected[number];
        rule.adjusted_p = tests.adjusted_p[number];
        rule.adjusted_q = adjusted_q[number];
    });
    return found;
}

}  // namespace pathmine::rules
