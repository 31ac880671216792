#include "pathmine/cluster/dissimilarity.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace pathmine {

std::size_t cell_bytes(const Dissimilarity& distances) {
    if (distances.bound() <= UINT8_MAX) return 1;
    return distances.bound() <= UINT16_MAX ? 2 : 4;
}

double whole_number_scale(std::span<const double> values, double largest, double limit) {
    const auto makes_whole = [&](double scale) {
        return std::ranges::all_of(values, [&](double value) {
            return std::abs(value * scale - std::round(value * scale)) <= 1e-14 * value * scale;
        });
    };
    for (const double decade : {1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6}) {
        for (const double scale : {decade, 2 * decade, 4 * decade, 5 * decade}) {
            if (largest * scale <= limit && makes_whole(scale)) return scale;
        }
    }
    return largest > 0 ? std::ldexp(1.0, std::ilogb(limit / largest)) : 1;
}

std::vector<Item> item_range(std::size_t first, std::size_t count) {
    std::vector<Item> items(count);
    std::iota(items.begin(), items.end(), static_cast<Item>(first));
    return items;
}

}  // namespace pathmine
