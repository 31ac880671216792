#include "pathmine/rules/apriori.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "pathmine/core/checked.hpp"
#include "pathmine/core/errors.hpp"
#include "pathmine/core/text.hpp"
#include "rules/pairs.hpp"
#include "rules/projections.hpp"
#include "rules/rule_choice.hpp"
#include "rules/rule_tests.hpp"

namespace pathmine {
namespace rules {
namespace {

/// The candidates that extend a run of one level's itemsets by an item.
struct Candidates {
    std::size_t first = 0;  ///< The run's first itemset.
    BasketList items = {};  ///< For each itemset of the run.
    std::vector<std::uint32_t> counts = {};
};

class Miner {
public:
    /// The shard holds one in every `thinning` of the patients.
    Miner(Shard& shard, Itemsets& itemsets, const AprioriOptions& options, std::uint64_t thinning, Executor& executor)
        : shard_(shard),
          itemsets_(itemsets),
          options_(options),
          thinning_(thinning),
          executor_(executor),
          free_bytes_(executor.free_bytes()),
          projections_(shard, itemsets, options.kept_bytes.value_or(default_kept_bytes()), executor) {}

    void run() {
        check_room(itemsets_.total(), 1);
        while (!itemsets_.levels.empty() && itemsets_.levels.size() < options_.max_size.value_or(no_code)) {
            ItemsetLevel next{.size = itemsets_.levels.size() + 1};
            earlier_ = itemsets_.total();
            next.size == 2 ? add_pairs(next) : add_larger(next);
            if (next.itemsets() == 0) {
                itemsets_.failed_candidates = next.candidates;
                return;
            }
            std::vector<std::uint32_t>& starts = itemsets_.levels.back().first_child;
            starts.assign(itemsets_.levels.back().itemsets() + 1, 0);
            for (std::size_t i = 0; i < next.itemsets(); ++i) ++starts[next.prefix(i) + 1];
            std::partial_sum(starts.begin(), starts.end(), starts.begin());
            itemsets_.levels.push_back(std::move(next));
        }
    }

    Projections& projections() { return projections_; }

private:
    [[nodiscard]] std::uint64_t default_kept_bytes() const {
        return std::min<std::uint64_t>(free_bytes_ / 4, (64U << 20U) + 16 * shard_.entries());
    }

    void check_room(std::uint64_t found, std::size_t size) const {
        // An itemset's links, its text and its row of the table.
        const std::uint64_t fitting = free_bytes_ / 2 / (80 + 12 * size);
        if (found <= std::min(options_.max_results, fitting)) return;
        throw InputError(
            "more than {} itemsets have a count of at least {}, and the search has only reached size {}. Raise "
            "--min-support or --min-count{}, or else raise {}.",
            format_count(std::min(options_.max_results, fitting)), format_count(itemsets_.min_count * thinning_), size,
            size > 1 ? fmt::format(", set --max-size {}", size - 1) : "",
            fitting < options_.max_results ? "--memory" : "--max-results");
    }

    void add_pairs(ItemsetLevel& next) {
        const Phase phase = executor_.phase("count");
        next.candidates = pair_count(shard_.items());
        std::size_t first = 0;
        find_pairs(shard_, itemsets_.min_count, options_, executor_,
                   [&](const Extensions& found) { first = append(found, first, next); });
    }

    void add_larger(ItemsetLevel& next) {
        const Phase phase = executor_.phase("extend");
        for (std::size_t first = 0; first < top().itemsets();) {
            const Extensions found = executor_.remember("itemsets", [&] {
                Candidates candidates = propose(first);
                count(candidates);
                return frequent_ones(candidates);
            });
            first = append(found, first, next);
        }
    }

    [[nodiscard]] const ItemsetLevel& top() const { return itemsets_.levels.back(); }

    /// The last items of the top level's itemsets that begin with `parent`, of the level below.
    [[nodiscard]] std::span<const std::uint32_t> children(std::uint32_t parent) const {
        const std::vector<std::uint32_t>& starts = itemsets_.levels[top().size - 2].first_child;
        return {top().last.data() + starts[parent], top().last.data() + starts[parent + 1]};
    }

    [[nodiscard]] std::span<const std::uint32_t> later_siblings(std::size_t itemset) const {
        return {top().last.data() + itemset + 1, std::to_address(children(top().prefix(itemset)).end())};
    }

    /// An item may extend an itemset only if it extends each of its subsets to a frequent one.
    /// Writes them just before `end`, and returns their number.
    std::size_t extensions(std::size_t itemset, std::uint32_t* end) const {
        std::span<const std::uint32_t> left = later_siblings(itemset);
        for (std::size_t position = 0; position + 1 < top().size && !left.empty(); ++position) {
            const std::span<const std::uint32_t> allowed = children(top().without(itemset, position));
            std::size_t kept = 0;
            // From the end, since the commonest items are last and the earlier part of `allowed` is of no use.
            for (std::size_t a = left.size(), b = allowed.size(); a > 0 && b > 0;) {
                const std::uint32_t mine = left[a - 1];
                const std::uint32_t theirs = allowed[b - 1];
                *(end - kept - 1) = mine;
                kept += mine == theirs ? 1 : 0;
                a -= mine >= theirs ? 1 : 0;
                b -= theirs >= mine ? 1 : 0;
            }
            left = {end - kept, end};
        }
        return left.size();
    }

    [[nodiscard]] Candidates propose(std::size_t first) const {
        const std::size_t batch = batch_size(options_, itemsets_.patients);
        Candidates candidates{first};
        std::vector<std::uint64_t>& starts = candidates.items.starts;
        for (std::size_t i = first; i < top().itemsets() && starts.back() < batch; ++i)
            starts.push_back(starts.back() + later_siblings(i).size());
        std::vector<std::uint32_t>& items = candidates.items.codes;
        items.resize(starts.back());
        std::vector<std::uint32_t> sizes(candidates.items.size());
        for_runs(executor_, sizes.size(), 1024, [&](std::size_t begin, std::size_t end, std::size_t) {
            for (std::size_t i = begin; i < end; ++i) sizes[i] = extensions(first + i, items.data() + starts[i + 1]);
        });
        for (std::size_t i = 0; i < sizes.size(); ++i) {
            for (std::size_t j = 0; j < sizes[i]; ++j) items[starts[i] + j] = items[starts[i + 1] - sizes[i] + j];
            starts[i + 1] = starts[i] + sizes[i];
        }
        items.resize(starts.back());
        return candidates;
    }

    void count(Candidates& candidates) {
        const Phase phase = executor_.phase("count");
        std::vector<std::uint32_t> places;
        for (std::size_t i = 0; i < candidates.items.size(); ++i) {
            if (!candidates.items[i].empty()) places.push_back(candidates.first + i);
        }
        candidates.counts.resize(candidates.items.codes.size());
        projections_.visit(top().size, places, [&](std::size_t itemset, Walker& walker) {
            const std::size_t i = itemset - candidates.first;
            walker.count_with(candidates.items[i], &candidates.counts[candidates.items.starts[i]]);
        });
        executor_.sum(candidates.counts);
    }

    [[nodiscard]] Extensions frequent_ones(const Candidates& candidates) const {
        Extensions found{.candidates = candidates.counts.size()};
        for (std::size_t i = 0; i < candidates.items.size(); ++i) {
            found.numbers.push_back(0);
            for (std::size_t at = candidates.items.starts[i]; at < candidates.items.starts[i + 1]; ++at) {
                if (candidates.counts[at] >= itemsets_.min_count)
                    found.add(candidates.items.codes[at], candidates.counts[at]);
            }
        }
        return found;
    }

    /// Adds the extensions of the run that starts at `parent`, and returns the run's end.
    std::size_t append(const Extensions& found, std::size_t parent, ItemsetLevel& next) const {
        std::size_t first = next.itemsets();
        check_room(earlier_ + first + found.items.size(), next.size);
        next.candidates += found.candidates;
        next.last.insert(next.last.end(), found.items.begin(), found.items.end());
        next.counts.insert(next.counts.end(), found.counts.begin(), found.counts.end());
        next.subsets.resize(next.itemsets() * next.size);
        for (const std::uint32_t number : found.numbers) {
            if (number > 0) link_subsets(parent, first, first + number, next);
            first += number;
            ++parent;
        }
        return parent;
    }

    /// For the new itemsets from `first` to `end`, which all extend `parent`.
    void link_subsets(std::size_t parent, std::size_t first, std::size_t end, ItemsetLevel& next) const {
        for (std::size_t i = first; i < end && next.size == 2; ++i) next.subsets[2 * i] = next.last[i];
        for (std::size_t position = 0; position < top().size && next.size > 2; ++position) {
            const std::uint32_t* found = &children(top().without(parent, position)).back();
            for (std::size_t i = end; i-- > first;) {
                while (*found != next.last[i]) --found;
                next.subsets[i * next.size + position] = found - top().last.data();
            }
        }
        for (std::size_t i = first; i < end; ++i) next.subsets[i * next.size + top().size] = parent;
    }

    Shard& shard_;
    Itemsets& itemsets_;
    const AprioriOptions& options_;
    std::uint64_t thinning_;
    Executor& executor_;
    std::uint64_t free_bytes_;
    std::uint64_t earlier_ = 0;  ///< The itemsets of the finished levels.
    Projections projections_;
};

Itemsets single_items(std::vector<std::uint32_t> counts, std::uint64_t baskets, const AprioriOptions& options,
                      Executor& executor) {
    executor.sum(std::span(&baskets, 1));
    if (baskets >= no_code) throw InputError("there are more than 4 billion patients. Mine a part of them.");
    executor.sum(counts);
    Itemsets itemsets{baskets, least_count(options, baskets)};
    for (Code code = 0; code < counts.size(); ++code) {
        if (counts[code] >= itemsets.min_count) itemsets.codes.push_back(code);
    }
    std::ranges::stable_sort(itemsets.codes, {}, [&](Code code) { return counts[code]; });
    ItemsetLevel level{.candidates = counts.size(), .subsets = std::vector<std::uint32_t>(itemsets.codes.size())};
    for (const Code code : itemsets.codes) {
        level.last.push_back(level.itemsets());
        level.counts.push_back(counts[code]);
    }
    if (level.itemsets() > 0) itemsets.levels.push_back(std::move(level));
    return itemsets;
}

Patterns mine(Baskets baskets, const AprioriOptions& options, const std::optional<RuleOptions>& rule_options,
              std::uint64_t thinning, Executor& executor) {
    const Phase phase = executor.phase("count");
    executor.require_memory(
        std::ranges::max(executor.all_gather(4 * baskets.list.codes.size() + 32 * baskets.list.size())));
    std::vector<std::uint32_t> counts(baskets.codes);
    for (const Code code : baskets.list.codes) ++counts[code];
    Patterns patterns{single_items(counts, baskets.list.size(), options, executor), {}};
    Strata strata = rule_options ? stratify(baskets, executor) : Strata{};
    Shard shard(std::move(baskets.list), counts, patterns.itemsets.codes, std::move(strata.of_basket), executor);
    Miner miner(shard, patterns.itemsets, options, thinning, executor);
    miner.run();
    if (rule_options) {
        const Phase testing = executor.phase("test rules");
        patterns.rules =
            find_rules({patterns.itemsets, shard, miner.projections(), strata.sizes}, options, *rule_options, executor);
    }
    return patterns;
}

Baskets thin(const Baskets& baskets, std::size_t step) {
    Baskets sample{baskets.codes};
    for (std::size_t b = 0; b < baskets.list.size(); b += step) sample.list.push_back(baskets.list[b]);
    return sample;
}

double counting_seconds(const Executor& executor) {
    const auto found = std::ranges::find(executor.phases(), "count", &PhaseRecord::name);
    return found == executor.phases().end() ? 0 : found->seconds;
}

}  // namespace
}  // namespace rules

std::uint64_t least_count(const AprioriOptions& options, std::uint64_t patients) {
    // The slack keeps 7% of 100 patients at 7, whatever the rounding.
    const double least = std::ceil(options.min_support * static_cast<double>(patients) * (1 - 1e-12));
    return std::max<std::uint64_t>(1, options.min_count.value_or(least));
}

Patterns mine_patterns(Baskets baskets, const AprioriOptions& options, const std::optional<RuleOptions>& rule_options,
                       Executor& executor) {
    return rules::mine(std::move(baskets), options, rule_options, 1, executor);
}

PatternForecast forecast_patterns(const Baskets& baskets, AprioriOptions options,
                                  const std::optional<RuleOptions>& rule_options, Executor& executor) {
    std::uint64_t patients = baskets.list.size();
    executor.sum(std::span(&patients, 1));
    // With a least count of 200 in the sample, chance moves few itemsets across the threshold.
    const std::uint64_t least = least_count(options, patients);
    const std::uint64_t thinning = std::max<std::uint64_t>(1, std::min(least / 200, patients / 50'000));
    options.min_count = least / thinning;
    const double before = rules::counting_seconds(executor);
    const Itemsets itemsets = rules::mine(rules::thin(baskets, thinning), options, {}, thinning, executor).itemsets;

    PatternForecast forecast{.itemsets = itemsets.total()};
    forecast.seconds = (rules::counting_seconds(executor) - before) * static_cast<double>(thinning - 1);
    for (const ItemsetLevel& level : itemsets.levels) forecast.items += level.subsets.size();
    forecast.bytes = std::ranges::max(executor.all_gather(8 * baskets.list.codes.size() + 16 * baskets.list.size())) +
                     4 * forecast.items + 24 * forecast.itemsets;
    if (!rule_options) return forecast;
    const std::uint64_t passing =
        executor.from_coordinator([&] { return rules::count_rules(itemsets, *rule_options, options.max_results); });
    forecast.rules = std::min(passing, rule_options->top.value_or(passing));
    const std::uint64_t tested = passing > 0 ? forecast.items : 0;
    forecast.seconds += static_cast<double>(tested) * (3e-7 + 5e-7 / static_cast<double>(executor.workers()));
    forecast.bytes += rules::bytes_per_test * tested;
    return forecast;
}

}  // namespace pathmine
