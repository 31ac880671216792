#pragma once

#include <cstdint>

namespace pathmine {

/// A two-by-two table by its margins: of `total` patients, `x` have X, `y` have Y, and `both` have both.
struct TwoByTwo {
    std::uint64_t both;
    std::uint64_t x;
    std::uint64_t y;
    std::uint64_t total;
};

/// Fisher's exact test against a positive association: the chance of `both` or more, given the margins.
[[nodiscard]] double fisher_greater(const TwoByTwo& table);

/// The cross-product ratio. Infinite or NaN where a cell is empty.
[[nodiscard]] double odds_ratio(const TwoByTwo& table);

/// The test of Mantel and Haenszel (1959): are X and Y associated within strata?
class MantelHaenszel {
public:
    void add_stratum(double x, double y, double total) {
        const double mean = x * y / total;
        expected_ += mean;
        if (total > 1) variance_ += mean * ((total - x) * (total - y)) / (total * (total - 1));
    }

    /// The patients with both, over all strata, if X and Y were independent within each.
    [[nodiscard]] double expected() const { return expected_; }
    /// One-sided, with the continuity correction. The normal tail is far too thin when few patients are expected, so
    /// this is the larger of it and the tail of the binomial with the same mean and variance.
    [[nodiscard]] double p_greater(double both) const;

private:
    double expected_ = 0;
    double variance_ = 0;
};

}  // namespace pathmine
