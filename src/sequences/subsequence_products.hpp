#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "sequences/tokens.hpp"

namespace pathmine {

/// Inner products of subsequence counts, in time proportional to the product of the two lengths. Swapping two sequences
/// changes no bit of their product.
struct SubsequenceProducts {
    /// Takes a row's products with some columns, from the place `first` on.
    using Consumer = std::function<void(std::size_t row, std::size_t first, std::span<const double> products)>;

    SubsequenceProducts(const SequenceList& sequences, std::optional<double> tpow);
    void compute(std::span<const Item> rows, std::span<const Item> columns, const Consumer& consume) const;

    TokenList tokens;
    std::vector<double> times;  ///< What each token adds to an embedding's count; empty if each embedding counts 1.
};

}  // namespace pathmine
