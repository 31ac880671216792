#include "pathmine/rules/apriori.hpp"

#include <gmock/gmock.h>
#include <hwy/targets.h>

#include <algorithm>
#include <map>
#include <numeric>

#include "pathmine/core/errors.hpp"
#include "pathmine/core/random.hpp"
#include "pathmine/simulate/baskets.hpp"
#include "support/files.hpp"

namespace pathmine {
namespace {

using Set = std::vector<Code>;
using Counts = std::map<Set, std::uint32_t>;

Baskets baskets_of(const std::vector<Set>& sets, std::size_t codes) {
    Baskets baskets{codes};
    for (const Set& set : sets) baskets.list.push_back(set);
    return baskets;
}

Baskets random_baskets(std::uint64_t seed, std::size_t patients, std::size_t codes, std::size_t most) {
    Baskets baskets{codes};
    RandomStream random(seed);
    for (std::size_t patient = 0; patient < patients; ++patient) {
        Set set;
        for (std::size_t draws = random.below(most + 1); draws > 0; --draws) {
            const auto code = static_cast<Code>(random.below(1 + random.below(codes)));
            if (std::ranges::count(set, code) == 0) set.push_back(code);
        }
        baskets.list.push_back(set);
        baskets.groups.push_back(random.below(3));
    }
    return baskets;
}

Counts every_subset(const Baskets& baskets, std::uint32_t least) {
    Counts counts;
    for (std::size_t b = 0; b < baskets.list.size(); ++b) {
        Set basket(baskets.list[b].begin(), baskets.list[b].end());
        std::ranges::sort(basket);
        for (unsigned bits = 1; bits < 1U << basket.size(); ++bits) {
            Set subset;
            for (std::size_t i = 0; i < basket.size(); ++i) {
                if ((bits >> i & 1U) != 0) subset.push_back(basket[i]);
            }
            ++counts[subset];
        }
    }
    std::erase_if(counts, [&](const auto& entry) { return entry.second < least; });
    return counts;
}

std::vector<ItemsetId> all_ids(const Itemsets& itemsets) {
    std::vector<ItemsetId> ids;
    for (std::uint32_t k = 0; k < itemsets.levels.size(); ++k) {
        for (std::uint32_t i = 0; i < itemsets.levels[k].itemsets(); ++i) ids.push_back({k + 1, i});
    }
    return ids;
}

Counts mined(const Baskets& baskets, const AprioriOptions& options, std::size_t threads = 1) {
    Executor executor({.threads = threads, .backwards = threads > 1});
    const Itemsets itemsets = mine_patterns(baskets, options, std::nullopt, executor).itemsets;
    Counts counts;
    for (const ItemsetId id : all_ids(itemsets)) counts[itemsets.codes_of(id)] = itemsets.count(id);
    return counts;
}

Patterns with_rules(const Baskets& baskets, const AprioriOptions& options, const RuleOptions& rules) {
    Executor executor({.threads = 2});
    return mine_patterns(baskets, options, rules, executor);
}

TEST(Apriori, CountsFiveBasketsWorkedByHand) {
    const Baskets baskets = baskets_of({{0, 1, 2}, {2, 1, 0}, {0, 1}, {3, 0}, {}}, 4);
    EXPECT_EQ(mined(baskets, {.min_support = 0.4}),
              (Counts{{{0}, 4}, {{1}, 3}, {{2}, 2}, {{0, 1}, 3}, {{0, 2}, 2}, {{1, 2}, 2}, {{0, 1, 2}, 2}}));
    EXPECT_EQ(mined(baskets, {.min_support = 0.41, .max_size = 1}), (Counts{{{0}, 4}, {{1}, 3}}));
    EXPECT_TRUE(mined(baskets, {.min_support = 1}).empty());
}

TEST(Apriori, TheLeastSupportIsInclusiveDespiteRounding) {
    std::vector<Set> sets(100);
    std::fill_n(sets.begin(), 7, Set{0});
    EXPECT_EQ(mined(baskets_of(sets, 1), {.min_support = 0.07}).size(), 1U);  // 0.07 * 100 is above 7 in doubles.
}

TEST(Apriori, EqualsBruteForceUnderEveryPlanAndInstructionSet) {
    for (std::uint64_t seed = 0; seed < 8; ++seed) {
        const Baskets baskets = random_baskets(seed, 30 + 250 * seed, seed % 2 == 0 ? 12 : 150, 8);
        const std::uint32_t least = 1 + seed % 3;
        const Counts expected = every_subset(baskets, least);
        EXPECT_EQ(mined(baskets, {.min_count = least, .batch = 50, .triangle_items = 0, .kept_bytes = 0}, 3), expected);
        for (const auto target : hwy::SupportedAndGeneratedTargets()) {
            hwy::SetSupportedTargetsForTest(target);
            EXPECT_EQ(mined(baskets, {.min_count = least}), expected) << seed << hwy::TargetName(target);
        }
        hwy::SetSupportedTargetsForTest(0);
    }
}

TEST(Apriori, CountsRarePrefixesWithManyExtensions) {
    // Code 0 pairs with each of 400 codes, and so does code 1, but the two seldom meet.
    std::vector<Set> sets = {{0, 1, 7, 9}, {0, 1, 7}};
    for (Code code = 2; code < 402; ++code) {
        for (int copy = 0; copy < 2; ++copy) sets.insert(sets.end(), {{0, code}, {1, code}});
        sets.insert(sets.end(), 900, {code});
    }
    const Baskets baskets = baskets_of(sets, 402);
    EXPECT_EQ(mined(baskets, {.min_count = 2}), every_subset(baskets, 2));
}

TEST(Apriori, CountsLongBaskets) {
    std::vector<Set> sets;
    for (const Code size : {17, 33, 96, 97, 200}) {
        Set& set = sets.emplace_back();
        for (Code code = 0; code < size; ++code) set.push_back(code);
    }
    const Counts counts = mined(baskets_of(sets, 200), {.min_count = 1, .max_size = 2});
    EXPECT_EQ(counts.size(), 200U * 201 / 2);
    for (const auto& [set, count] : counts)
        EXPECT_EQ(count, std::ranges::count_if(sets, [&](const Set& basket) { return basket.size() > set.back(); }));
}

TEST(Apriori, ClosedAndMaximalItemsetsMeetTheirDefinitions) {
    const Baskets baskets = random_baskets(4, 60, 10, 8);
    const Counts counts = every_subset(baskets, 3);
    const Itemsets itemsets = with_rules(baskets, {.min_count = 3}, {}).itemsets;
    std::vector<ItemsetKind> expected;
    for (const ItemsetId id : all_ids(itemsets)) {
        ItemsetKind& kind = expected.emplace_back(ItemsetKind::maximal);
        for (const auto& [other, count] : counts) {
            if (other.size() > id.size && std::ranges::includes(other, itemsets.codes_of(id)))
                kind = std::min(kind, count == itemsets.count(id) ? ItemsetKind::frequent : ItemsetKind::closed);
        }
    }
    EXPECT_EQ(classify(itemsets), expected);
    EXPECT_THAT(expected, testing::IsSupersetOf({ItemsetKind::frequent, ItemsetKind::closed, ItemsetKind::maximal}));
}

TEST(Apriori, RefusesAnExplosionAndNamesTheSizeReached) {
    Set all(40);
    std::iota(all.begin(), all.end(), 0);
    EXPECT_THAT(test::input_error([&] { mined(baskets_of({all}, 40), {.max_results = 20'000}); }),
                testing::AllOf(testing::HasSubstr("size 4"), testing::HasSubstr("--max-size 3")));
    EXPECT_THAT(
        test::input_error([&] { with_rules(baskets_of({all}, 40), {.max_size = 3, .max_results = 20'000}, {}); }),
        testing::HasSubstr("more than 20,000 rules"));
}

MantelHaenszel plain_test(const Baskets& baskets, const Set& lhs, Code rhs) {
    std::map<std::pair<std::uint32_t, std::size_t>, std::array<double, 3>> strata;
    for (std::size_t b = 0; b < baskets.list.size(); ++b) {
        const auto has = [&](Code code) { return std::ranges::count(baskets.list[b], code) > 0; };
        auto& [x, y, total] = strata[{baskets.groups[b], baskets.list[b].size()}];
        x += std::ranges::all_of(lhs, has) ? 1 : 0;
        y += has(rhs) ? 1 : 0;
        ++total;
    }
    MantelHaenszel test;
    for (const auto& [key, margins] : strata) test.add_stratum(margins[0], margins[1], margins[2]);
    return test;
}

TEST(Rules, EqualBruteForceInCountsRedundancyAndAdjustment) {
    const Baskets baskets = random_baskets(9, 700, 12, 9);
    const Counts counts = every_subset(baskets, 8);
    const auto with = [&](Set set, Code code) {
        set.insert(std::ranges::lower_bound(set, code), code);
        return counts.at(set);
    };
    const Patterns patterns =
        with_rules(baskets, {.min_count = 8, .batch = 300, .kept_bytes = 0}, {.min_confidence = 0});
    std::size_t expected_rules = 0;
    for (const auto& [set, count] : counts) expected_rules += set.size() > 1 ? set.size() : 0;
    ASSERT_EQ(patterns.rules.rules.size(), expected_rules);
    for (const Rule& rule : patterns.rules.rules) {
        const Set lhs = patterns.itemsets.codes_of(rule.lhs);
        EXPECT_EQ(std::tuple(rule.table.both, rule.table.x, rule.table.y),
                  std::tuple(with(lhs, rule.rhs), counts.at(lhs), counts.at({rule.rhs})));
        EXPECT_EQ(rule.redundant, std::ranges::any_of(counts, [&](const auto& part) {
                      return part.first.size() < lhs.size() && std::ranges::includes(lhs, part.first) &&
                             with(part.first, rule.rhs) * rule.table.x >= rule.table.both * part.second;
                  }));
        const MantelHaenszel test = plain_test(baskets, lhs, rule.rhs);
        EXPECT_DOUBLE_EQ(rule.expected, test.expected());
        EXPECT_DOUBLE_EQ(rule.adjusted_p, test.p_greater(static_cast<double>(rule.table.both)));
    }
}

TEST(Rules, AStoppedSearchResumesWithTheSameResult) {
    const Baskets baskets = random_baskets(9, 700, 12, 9);
    const auto figures = [&](const AprioriOptions& options, Executor& executor) {
        const Patterns patterns = mine_patterns(baskets, options, RuleOptions{.min_confidence = 0}, executor);
        std::vector<std::tuple<Set, Code, std::uint64_t, double, double>> found;
        for (const Rule& rule : patterns.rules.rules)
            found.emplace_back(patterns.itemsets.codes_of(rule.lhs), rule.rhs, rule.table.both, rule.q,
                               rule.adjusted_q);
        return found;
    };
    for (const std::size_t triangle_items : {0, 100}) {
        const AprioriOptions options{.min_count = 15, .batch = triangle_items + 30, .triangle_items = triangle_items};
        Executor executor({.threads = 1});
        const auto expected = figures(options, executor);
        // The inputs are asked for at each batch. Every run is stopped some batches later than the last.
        const test::Scratch scratch;
        std::size_t stop_at = 0;
        std::size_t asked = 0;
        const CheckpointOptions saving{scratch / "saved", "rules", [&] {
                                           if (++asked == stop_at) request_stop();
                                           return std::vector<std::filesystem::path>{};
                                       }};
        std::size_t stops = 0;
        testing::internal::CaptureStderr();
        for (bool finished = false; !finished; asked = 0) {
            stop_at += 3 + stop_at / 4;
            try {
                executor.with_checkpoints(saving, [&] { EXPECT_EQ(figures(options, executor), expected); });
                finished = true;
            } catch (const Stopped&) {
                ++stops;
            }
        }
        EXPECT_THAT(testing::internal::GetCapturedStderr(), testing::HasSubstr("Resuming"));
        EXPECT_GT(stops, 3U);
    }
}

TEST(Apriori, ASampleForetellsTheNumberOfItemsets) {
    const Baskets baskets = random_baskets(1, 200'000, 40, 8);
    Executor executor({.threads = 1});
    const AprioriOptions options{.min_count = 800};
    EXPECT_NEAR(static_cast<double>(forecast_patterns(baskets, options, {}, executor).itemsets) /
                    static_cast<double>(mined(baskets, options).size()),
                1, 0.1);
}

TEST(Rules, FiltersChooseRulesAndLeaveTheirRatesAlone) {
    const Baskets baskets = random_baskets(2, 900, 8, 6);
    const Patterns all = with_rules(baskets, {}, {.min_confidence = 0});
    const std::vector<bool> only_two = {false, false, true, false, false, false, false, false};
    const std::vector<bool> low = {true, true, false, false, false, false, false, false};
    const Patterns some = with_rules(
        baskets, {}, {.min_confidence = 0.3, .top = 4, .lhs = {.required = only_two}, .rhs = {.forbidden = low}});
    std::vector<Rule> expected = all.rules.rules;
    std::erase_if(expected, [&](const Rule& rule) {
        return rule.confidence() < 0.3 || rule.rhs < 2 || std::ranges::count(all.itemsets.codes_of(rule.lhs), 2) == 0;
    });
    ASSERT_GT(expected.size(), 4U);
    ASSERT_EQ(some.rules.rules.size(), 4U);
    for (std::size_t i = 0; const Rule& rule : some.rules.rules) {
        const Rule& other = expected[i++];
        EXPECT_EQ(std::tie(rule.lhs.index, rule.rhs, rule.q, rule.adjusted_q),
                  std::tie(other.lhs.index, other.rhs, other.q, other.adjusted_q));
    }
}

TEST(Rules, AdjustmentClearsPairsLinkedOnlyByBasketSizeAndKeepsPlantedOnes) {
    const BasketSimulator simulator({.codes = 200, .strength = 0.1});
    Baskets baskets{200};
    for (std::uint64_t patient = 0; patient < 200'000; ++patient) baskets.list.push_back(simulator.basket(patient));
    const Patterns patterns = with_rules(baskets, {.min_support = 0.001, .max_size = 2}, {.min_confidence = 0});
    double plain = 0;
    double false_flags = 0;
    std::size_t found = 0;
    for (const Rule& rule : patterns.rules.rules) {
        const Code lhs = patterns.itemsets.codes_of(rule.lhs).front();
        const std::array pair = {std::min(lhs, rule.rhs), std::max(lhs, rule.rhs)};
        plain += rule.q <= 0.05 ? 1 : 0;
        if (rule.adjusted_q > 0.05) continue;
        std::ranges::count(simulator.planted(), pair) > 0 ? ++found : ++false_flags;
    }
    const auto rules = static_cast<double>(patterns.rules.rules.size());
    EXPECT_GT(plain / rules, 0.5);
    EXPECT_LT(false_flags / rules, 0.01);
    EXPECT_EQ(found, 2 * simulator.planted().size());
}

TEST(Contingency, FisherMatchesTheTeaTastingTable) {
    EXPECT_NEAR(fisher_greater({4, 4, 4, 8}), 1.0 / 70, 1e-14);
    EXPECT_NEAR(fisher_greater({3, 4, 4, 8}), 17.0 / 70, 1e-14);
    EXPECT_NEAR(fisher_greater({1, 4, 4, 8}), 69.0 / 70, 1e-14);
    EXPECT_EQ(fisher_greater({0, 4, 4, 8}), 1);
    EXPECT_EQ(odds_ratio({3, 4, 4, 8}), 9);
}

TEST(Contingency, MantelHaenszelMatchesRsPenicillinExample) {
    // mantelhaen.test(Rabbits) gives X-squared = 3.9286 and a two-sided p of 0.04747.
    MantelHaenszel test;
    for (const auto& [cured, total] : {std::pair{0, 11}, {3, 12}, {8, 12}, {11, 12}, {7, 7}})
        test.add_stratum(total == 7 ? 2 : 6, cured, total);
    EXPECT_NEAR(test.p_greater(16), 0.04747 / 2, 1e-5);
}

TEST(Contingency, MantelHaenszelStaysNearTheExactTailWhenFewAreExpected) {
    MantelHaenszel test;
    test.add_stratum(50, 100, 100'000);
    EXPECT_NEAR(test.p_greater(3) / fisher_greater({3, 50, 100, 100'000}), 1, 0.05);  // The normal tail is 1e-28.
}

}  // namespace
}  // namespace pathmine
