#include "pathmine/stats/multiple_testing.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <utility>

namespace pathmine {

std::vector<double> benjamini_hochberg(std::span<const double> p, double tests) {
    std::vector<std::pair<double, std::size_t>> sorted;
    sorted.reserve(p.size());
    for (std::size_t i = 0; i < p.size(); ++i) {
        if (!std::isnan(p[i])) sorted.emplace_back(p[i], i);
    }
    std::ranges::sort(sorted, {}, &std::pair<double, std::size_t>::first);
    tests = std::max(tests, static_cast<double>(sorted.size()));

    std::vector<double> q(p.begin(), p.end());
    double least = 1;
    for (std::size_t rank = sorted.size(); rank > 0; --rank) {
        const auto [value, index] = sorted[rank - 1];
        least = std::min(least, tests / static_cast<double>(rank) * value);
        q[index] = least;
    }
    return q;
}

}  // namespace pathmine
