#pragma once

#include <cstdint>
#include <optional>

#include "pathmine/parallel/executor.hpp"
#include "pathmine/rules/itemsets.hpp"
#include "pathmine/rules/rules.hpp"

namespace pathmine {

struct AprioriOptions {
    double min_support = 0.01;                    ///< The least share of all patients, inclusive.
    std::optional<std::uint64_t> min_count = {};  ///< The least number of patients; overrules `min_support`.
    std::optional<std::uint64_t> max_size = {};
    std::uint64_t max_results = 10'000'000;  ///< More itemsets, or more rules, are refused.

    // These never change the result.
    std::size_t batch = 1U << 21U;                 ///< Counts that are held, and summed over the ranks, at a time.
    std::size_t triangle_items = 4096;             ///< Up to so many frequent items, pairs are counted in an array.
    std::optional<std::uint64_t> kept_bytes = {};  ///< Of bitmaps, from one level to the next.
};

/// The least count that these options ask of so many patients.
[[nodiscard]] std::uint64_t least_count(const AprioriOptions& options, std::uint64_t patients);

/// The same on every rank.
struct Patterns {
    Itemsets itemsets;
    RuleSet rules;
};

/// Apriori (Agrawal and Srikant 1994) with count distribution (Agrawal and Shafer 1996): each rank counts a level's
/// candidates in its own baskets, and the sums decide what is extended. With `rule_options`, it goes on to test every
/// rule that has one item on its right. Collective, and resumable after each batch.
/// @throws InputError as soon as the output is known to pass `max_results` or the memory budget.
[[nodiscard]] Patterns mine_patterns(Baskets baskets, const AprioriOptions& options,
                                     const std::optional<RuleOptions>& rule_options, Executor& executor);

struct PatternForecast {
    std::uint64_t itemsets = 0;
    std::uint64_t items = 0;  ///< In all of those.
    std::uint64_t rules = 0;
    double seconds = 0;       ///< That `mine_patterns` takes beyond what the forecast did.
    std::uint64_t bytes = 0;  ///< That it needs beside the baskets.
};
/// Finds the itemsets of a sample of the patients, or of all if the least count is small. Collective.
/// @throws InputError as `mine_patterns` would.
[[nodiscard]] PatternForecast forecast_patterns(const Baskets& baskets, AprioriOptions options,
                                                const std::optional<RuleOptions>& rule_options, Executor& executor);

}  // namespace pathmine
