#pragma once

#include <span>
#include <vector>

#include "cluster/permutations.hpp"
#include "pathmine/cluster/discrepancy.hpp"

namespace pathmine {

/// The columns that a covariate adds to a linear model.
[[nodiscard]] std::size_t term_width(const Covariate& covariate);

/// Tests each covariate given the others, and then, if there are several, the whole model. Collective.
[[nodiscard]] std::vector<TermTest> test_design(Tiles& tiles, const Cases& cases, std::span<const Covariate> covariates,
                                                const Margins& margins, const DiscrepancyOptions& options);

}  // namespace pathmine
