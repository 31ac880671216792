#include "pathmine/simulate/baskets.hpp"

#include <algorithm>
#include <cmath>

#include "pathmine/core/random.hpp"

namespace pathmine {

BasketSimulator::BasketSimulator(const BasketOptions& options) : options_(options) {
    double sum = 0;
    for (std::uint64_t rank = 1; rank <= options.codes; ++rank)
        cumulative_.push_back(sum += std::pow(static_cast<double>(rank), -options.skew));
    const auto pairs = static_cast<Code>(std::min(options.planted, options.codes / 4));
    // Common enough for the default support, yet not among the codes that most patients have.
    const auto first = static_cast<Code>(std::min<std::uint64_t>(20, options.codes / 2));
    for (Code pair = 0; pair < pairs; ++pair) planted_.push_back({first + pair, first + pairs + pair});
}

std::vector<Code> BasketSimulator::basket(std::uint64_t patient) const {
    constexpr double spread = 0.4;  // Of the logarithm of a basket's size.
    RandomStream random(options_.seed, 0, patient);
    const double wanted = options_.mean_size * std::exp(spread * random.normal() - spread * spread / 2);
    const auto size = std::clamp<std::size_t>(std::lround(wanted), 1, options_.codes);
    std::vector<Code> codes;
    const auto add = [&](Code code) {
        const auto place = std::ranges::lower_bound(codes, code);
        if (place == codes.end() || *place != code) codes.insert(place, code);
    };
    for (std::size_t draw = 0; codes.size() < size && draw < 50 * size; ++draw)
        add(std::ranges::lower_bound(cumulative_, random.uniform() * cumulative_.back()) - cumulative_.begin());
    for (const auto& [cause, effect] : planted_) {
        if (std::ranges::binary_search(codes, cause) && random.uniform() < options_.strength) add(effect);
    }
    return codes;
}

}  // namespace pathmine
