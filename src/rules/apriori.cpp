#include "pathmine/rules/apriori.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "pathmine/core/checked.hpp"
#include "pathmine/core/errors.hpp"
#include "pathmine/core/text.hpp"
#include "rules/pairs.hpp"
#include "rules/projections.hpp"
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
    Miner(Shard& shard, Itemsets& itemsets, const AprioriOptions& options, Executor& executor)
        : shard_(shard),
          itemsets_(itemsets),
          options_(options),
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
            "more than {} itemsets occur in at least {} patients, and the search has only reached size {}. Raise "
            "--min-support or --min-count{}, or else raise {}.",
            format_count(std::min(options_.max_results, fitting)), format_count(itemsets_.min_count), size,
            size > 1 ? fmt::format(", set --max-size {}", size - 1) : "",
            fitting < options_.max_results ? "--memory" : "--max-results");
    }

    void add_pairs(ItemsetLevel& next) {
        const Phase phase = executor_.phase("count");
        next.candidates = pair_count(shard_.items());
        find_pairs(shard_, itemsets_.min_count, options_, executor_,
                   [&](std::uint32_t first, std::uint32_t second, std::uint32_t count) {
                       next.last.push_back(second);
                       next.counts.push_back(count);
                       next.subsets.insert(next.subsets.end(), {second, first});
                       check_room(earlier_ + next.itemsets(), 2);
                   });
    }

    void add_larger(ItemsetLevel& next) {
        const Phase phase = executor_.phase("extend");
        for (std::size_t first = 0; first < top().itemsets();) {
            Candidates candidates = propose(first);
            count(candidates);
            keep_frequent(candidates, next);
            first += candidates.items.size();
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
        Candidates candidates{first};
        std::vector<std::uint64_t>& starts = candidates.items.starts;
        for (std::size_t i = first; i < top().itemsets() && starts.back() < options_.batch; ++i)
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

    void keep_frequent(const Candidates& candidates, ItemsetLevel& next) const {
        const auto is_frequent = [&](std::uint32_t count) { return count >= itemsets_.min_count; };
        const std::size_t before = next.itemsets();
        const std::size_t after = before + std::ranges::count_if(candidates.counts, is_frequent);
        check_room(earlier_ + after, next.size);
        next.candidates += candidates.counts.size();
        next.last.resize(after);
        next.counts.resize(after);
        next.subsets.resize(after * next.size);
        std::size_t added = before;
        for (std::size_t i = 0; i < candidates.items.size(); ++i) {
            const std::size_t first_added = added;
            for (std::size_t at = candidates.items.starts[i]; at < candidates.items.starts[i + 1]; ++at) {
                if (!is_frequent(candidates.counts[at])) continue;
                next.last[added] = candidates.items.codes[at];
                next.counts[added++] = candidates.counts[at];
            }
            if (added > first_added) link_subsets(candidates.first + i, first_added, added, next);
        }
    }

    /// For the new itemsets from `first` to `end`, which all extend `parent`.
    void link_subsets(std::size_t parent, std::size_t first, std::size_t end, ItemsetLevel& next) const {
        for (std::size_t position = 0; position < top().size; ++position) {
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

}  // namespace
}  // namespace rules

std::uint64_t least_count(const AprioriOptions& options, std::uint64_t patients) {
    // The slack keeps 7% of 100 patients at 7, whatever the rounding.
    const double least = std::ceil(options.min_support * static_cast<double>(patients) * (1 - 1e-12));
    return std::max<std::uint64_t>(1, options.min_count.value_or(least));
}

Patterns mine_patterns(Baskets baskets, const AprioriOptions& options, const std::optional<RuleOptions>& rule_options,
                       Executor& executor) {
    const Phase phase = executor.phase("count");
    executor.require_memory(
        std::ranges::max(executor.all_gather(4 * baskets.list.codes.size() + 32 * baskets.list.size())));
    std::vector<std::uint32_t> counts(baskets.codes);
    for (const Code code : baskets.list.codes) ++counts[code];
    Patterns patterns{rules::single_items(counts, baskets.list.size(), options, executor), {}};
    rules::Strata strata = rule_options ? rules::stratify(baskets, executor) : rules::Strata{};
    rules::Shard shard(std::move(baskets.list), counts, patterns.itemsets.codes, std::move(strata.of_basket), executor);
    rules::Miner miner(shard, patterns.itemsets, options, executor);
    miner.run();
    if (rule_options) {
        const Phase testing = executor.phase("test rules");
        patterns.rules = rules::find_rules({patterns.itemsets, shard, miner.projections(), strata.sizes}, options,
                                           *rule_options, executor);
    }
    return patterns;
}

}  // namespace pathmine
