#pragma once

#include <functional>

#include "pathmine/rules/apriori.hpp"
#include "rules/shard.hpp"

namespace pathmine::rules {

/// The frequent itemsets that add an item to each of a run of itemsets. A checkpoint holds one for each batch.
struct Extensions {
    std::uint64_t candidates = 0;
    std::vector<std::uint32_t> numbers = {};  ///< For each itemset of the run.
    std::vector<std::uint32_t> items = {};
    std::vector<std::uint32_t> counts = {};

    /// To the run's last itemset.
    void add(std::uint32_t item, std::uint32_t count) {
        ++numbers.back();
        items.push_back(item);
        counts.push_back(count);
    }

    auto fields() { return std::tie(candidates, numbers, items, counts); }
};

/// Passes the frequent partners of one run of items after another to `found`, on every rank. Collective.
void find_pairs(Shard& shard, std::uint64_t min_count, const AprioriOptions& options, Executor& executor,
                const std::function<void(const Extensions&)>& found);

}  // namespace pathmine::rules
