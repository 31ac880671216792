#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "pathmine/cluster/dissimilarity.hpp"

namespace pathmine {

/// Items' weights as whole multiples of a unit. They total less than 2^32, so that weighted sums fit 128 bits.
struct Weights {
    std::vector<std::uint32_t> units;
    std::vector<std::uint32_t> rows;  ///< How many rows of the input each item stands for.
    double unit = 1;
    /// Sampling weights stand for a population. Frequency weights stand for repeated rows.
    bool sampling = false;

    [[nodiscard]] std::uint64_t total() const;
};

[[nodiscard]] Weights equal_weights(std::size_t items);

/// Adds each row's positive weight to its item's. Whole numbers and short decimals stay exact; others are rounded,
/// row by row, by at most 2^-30 of the total. Empty `row_weights` are all 1.
[[nodiscard]] Weights pool_weights(std::span<const Item> item_of_row, std::span<const double> row_weights,
                                   std::size_t items);

}  // namespace pathmine
