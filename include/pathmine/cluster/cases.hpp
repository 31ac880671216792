#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <tuple>
#include <vector>

#include "pathmine/cluster/weights.hpp"

namespace pathmine {

/// Something known of each row of the input.
struct Covariate {
    std::string name;
    std::vector<std::string> levels;  ///< Empty for a quantity.
    std::vector<double> values;       ///< By row: a place in `levels`, or the quantity, which is NaN where missing.

    [[nodiscard]] bool is_quantity() const { return levels.empty(); }
    auto fields() { return std::tie(name, levels, values); }
};

/// What permutations and the bootstrap draw: patients, in an order that does not depend on the rows' order. A row with
/// a frequency weight gives so many cases. A row with a sampling weight is one case, which keeps its weight.
struct Cases {
    std::vector<Item> items;  ///< Rising.
    std::vector<std::uint32_t> units;
    std::vector<std::uint32_t> rows;
    bool sampling = false;

    [[nodiscard]] std::size_t size() const { return items.size(); }
    /// By item, scaled so that they total the number of cases.
    [[nodiscard]] Weights pooled() const;
};

inline constexpr std::size_t most_cases = 50'000'000;

/// Empty `row_weights` are all 1. @throws InputError if frequency weights are not whole, or total over `most_cases`.
[[nodiscard]] std::size_t count_cases(std::span<const Item> item_of_row, std::span<const double> row_weights,
                                      bool sampling);

/// Every item has a row. `covariates` are all that will be read through `Cases::rows`. @throws InputError likewise.
[[nodiscard]] Cases make_cases(std::span<const Item> item_of_row, std::span<const double> row_weights, bool sampling,
                               std::span<const Covariate> covariates = {});

}  // namespace pathmine
