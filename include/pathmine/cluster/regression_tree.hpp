#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "pathmine/cluster/cases.hpp"
#include "pathmine/parallel/executor.hpp"

namespace pathmine {

/// The defaults are TraMineR's.
struct RegressionTreeOptions {
    std::size_t permutations = 999;
    std::uint64_t seed = 1;
    double level = 0.01;        ///< A split is kept if its p is at most this.
    double least_share = 0.05;  ///< Each side weighs more than this share of the cohort.
    std::size_t depth = 5;      ///< The root is at depth 1.
};

struct Split {
    std::size_t covariate = 0;
    std::vector<bool> left_levels = {};  ///< For a covariate with levels.
    double threshold = 0;                ///< A quantity goes left if it is at most this.
    bool missing_left = false;
    double r2 = 0;  ///< The share of the node's discrepancy that the split explains.
    double p = 1;
    std::size_t left = 0;  ///< The children's places among the nodes.
    std::size_t right = 0;

    [[nodiscard]] bool goes_left(double value) const;
};

struct TreeNode {
    std::size_t parent = 0;
    std::size_t depth = 1;
    double share = 1;  ///< Of the cohort's weight.
    double discrepancy = 0;
    Item medoid = 0;
    std::vector<std::uint32_t> rows = {};  ///< Of the input, rising.
    std::optional<Split> split = {};
};

/// The regression tree of Studer et al. (2011): each node takes the binary split that leaves the least discrepancy.
/// Every permutation repeats the search over all covariates, so a p-value allows for it. A quantity is cut at the
/// node's 5% quantiles. Up to 12 levels are split in every way, and more by a greedy search. Returns the nodes from
/// the root, each before its children, left first. Collective.
[[nodiscard]] std::vector<TreeNode> grow_regression_tree(const Dissimilarity& distances, const Cases& cases,
                                                         std::span<const Covariate> covariates,
                                                         const RegressionTreeOptions& options, Executor& executor);

}  // namespace pathmine
