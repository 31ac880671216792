#pragma once

#include <functional>

#include "pathmine/rules/apriori.hpp"
#include "rules/shard.hpp"

namespace pathmine::rules {

using PairSink = std::function<void(std::uint32_t first, std::uint32_t second, std::uint32_t count)>;

/// Passes the frequent pairs of items to `found`, in dictionary order, on every rank. Collective.
void find_pairs(Shard& shard, std::uint64_t min_count, const AprioriOptions& options, Executor& executor,
                const PairSink& found);

}  // namespace pathmine::rules
