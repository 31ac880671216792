#pragma once

#include "pathmine/rules/apriori.hpp"
#include "rules/projections.hpp"

namespace pathmine::rules {

/// Patients of one group and one number of codes form a stratum.
struct Strata {
    std::vector<std::uint32_t> of_basket;
    std::vector<std::uint32_t> sizes;  ///< Over all ranks.
};
/// Collective.
[[nodiscard]] Strata stratify(const Baskets& baskets, Executor& executor);

/// What the search for itemsets leaves behind.
struct Search {
    const Itemsets& itemsets;
    const Shard& shard;
    Projections& projections;
    std::span<const std::uint32_t> stratum_sizes;
};

/// Of each rule of the lattice: its figures, their copy for checkpoints, and the sorting for the two rates.
inline constexpr std::uint64_t bytes_per_test = 96;

/// Collective.
[[nodiscard]] RuleSet find_rules(const Search& search, const AprioriOptions& apriori, const RuleOptions& options,
                                 Executor& executor);

}  // namespace pathmine::rules
