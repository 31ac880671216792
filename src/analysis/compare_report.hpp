#pragma once

#include <span>

#include "pathmine/cluster/discrepancy.hpp"
#include "pathmine/cluster/regression_tree.hpp"
#include "pathmine/data/sequences.hpp"
#include "pathmine/table/results.hpp"

namespace pathmine {

void report_discrepancy(const Sequences& sequences, std::span<const Covariate> covariates,
                        const DiscrepancyResult& found, Results& results);

void report_regression_tree(const Sequences& sequences, std::span<const Covariate> covariates,
                            std::span<const TreeNode> nodes, Results& results);

}  // namespace pathmine
