#include "pathmine/core/random.hpp"

#include <Random123/philox.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

namespace pathmine {

void RandomStream::refill() {
    const auto block = r123::Philox4x64()({{drawn_ / block_.size(), replicate_, row_, 0}}, {{seed_, 0}});
    std::ranges::copy(block, block_.begin());
}

// Multiply and reject (Lemire 2019).
std::uint64_t RandomStream::below(std::uint64_t limit) {
    while (true) {
        const __uint128_t product = static_cast<__uint128_t>(bits()) * limit;
        const auto fraction = static_cast<std::uint64_t>(product);
        if (fraction >= limit || fraction >= -limit % limit) return static_cast<std::uint64_t>(product >> 64U);
    }
}

double RandomStream::normal() {
    const double radius = std::sqrt(-2 * std::log(1 - uniform()));
    return radius * std::cos(2 * std::numbers::pi * uniform());
}

std::size_t RandomStream::choose(std::span<const double> weights) {
    double rest = uniform() * std::accumulate(weights.begin(), weights.end(), 0.0);
    std::size_t last_possible = 0;
    for (std::size_t i = 0; i < weights.size(); ++i) {
        if (rest < weights[i]) return i;
        if (weights[i] > 0) last_possible = i;
        rest -= weights[i];
    }
    return last_possible;
}

}  // namespace pathmine
