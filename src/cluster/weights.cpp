#include "pathmine/cluster/weights.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace pathmine {

std::uint64_t Weights::total() const {
    return std::accumulate(units.begin(), units.end(), std::uint64_t{0});
}

Weights equal_weights(std::size_t items) {
    return {.units = std::vector<std::uint32_t>(items, 1), .rows = std::vector<std::uint32_t>(items, 1)};
}

Weights pool_weights(std::span<const Item> item_of_row, std::span<const double> row_weights, std::size_t items) {
    std::vector<double> sorted(row_weights.begin(), row_weights.end());
    std::ranges::sort(sorted);  // The total, and so the scale, must not depend on the rows' order.
    const double total = std::accumulate(sorted.begin(), sorted.end(), 0.0);
    const double scale = whole_number_scale(sorted, total, 0x1p32 - 1 - static_cast<double>(sorted.size()));

    Weights weights{.units = std::vector<std::uint32_t>(items), .rows = std::vector<std::uint32_t>(items)};
    for (std::size_t row = 0; row < item_of_row.size(); ++row) {
        const double units = row_weights.empty() ? 1 : std::max(1.0, std::round(row_weights[row] * scale));
        weights.units[item_of_row[row]] += static_cast<std::uint32_t>(units);
        ++weights.rows[item_of_row[row]];
    }
    // Smaller numbers allow narrower sums.
    std::uint32_t common = 0;
    for (const std::uint32_t units : weights.units) common = std::gcd(common, units);
    common = std::max(common, 1U);
    for (std::uint32_t& units : weights.units) units /= common;
    weights.unit = common / scale;
    return weights;
}

}  // namespace pathmine
