#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "cluster/products.hpp"
#include "pathmine/cluster/cases.hpp"

namespace pathmine {

/// A cohort's weights, and its sums of distances, which no permutation changes.
struct Margins {
    /// Costs one sweep. Collective.
    Margins(Tiles& tiles, const Cases& cases);

    Weights weights;
    std::vector<std::uint64_t> sums;  ///< Of each item's weighted distances to all.
    double units;                     ///< The total weight.
    double pairs;                     ///< The weighted sum over all ordered pairs.

    /// In units of weight times units of distance.
    [[nodiscard]] double sum_of_squares() const { return pairs / (2 * units); }
};

/// The columns of one arrangement of the covariates, and their products with the distances.
struct Replicate {
    std::size_t number;  ///< 0 is the data as they are.
    std::size_t items;
    std::span<const std::uint32_t> columns;
    std::span<const std::uint64_t> products;

    [[nodiscard]] auto column(std::size_t j) const { return columns.subspan(j * items, items); }
    [[nodiscard]] auto product(std::size_t j) const { return products.subspan(j * items, items); }
    /// Column j times the distances times column l, from the products of unordered pairs.
    [[nodiscard]] double form(std::size_t j, std::size_t l) const;
};

struct PermutationTest {
    std::string name;
    std::size_t cases;
    std::size_t permutations;
    std::uint64_t seed;
    std::uint64_t stream = 0;
    std::size_t width;  ///< Columns for each replicate.
    Pairs pairs;
    /// Adds to zeroed columns, giving each case the covariates of its donor.
    std::function<void(std::span<const std::uint32_t> donors, std::span<std::uint32_t> columns)> fill;
    /// Statistics for which large values speak against the null.
    std::function<std::vector<double>(const Replicate&)> judge;
    double give_up_above = 1;  ///< Ends the test once the first p-value is sure to be larger. It is then 1.
};

struct PermutationResult {
    std::vector<double> observed;
    std::vector<double> p;  ///< (1 + permutations at least as extreme) / (1 + permutations); NaN with its statistic.
};

[[nodiscard]] std::vector<std::uint32_t> donors_of(const PermutationTest& test, std::size_t replicate);

/// Keeps the tiles for later sweeps, in part of the budget, if computing them is slow. Collective.
void keep_if_costly(Tiles& tiles);

/// Evaluates as many permutations in each sweep as the budget holds. Collective.
[[nodiscard]] PermutationResult run_permutations(Tiles& tiles, const PermutationTest& test);

}  // namespace pathmine
