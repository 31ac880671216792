#include "episodes/moves.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace pathmine::mixture {
namespace {

/// Ward's criterion over the observed cells.
double merge_cost(const Mixture& mixture, const Expectation& sums, std::size_t bins, std::size_t a, std::size_t b) {
    const std::size_t k = mixture.k();
    double cost = 0;
    for (std::size_t cell = 0; cell < mixture.means.size() / k; ++cell) {
        const double gap = mixture.means[cell * k + a] - mixture.means[cell * k + b];
        const double variance = mixture.variances[cell / bins * k + a] + mixture.variances[cell / bins * k + b];
        const double size = sums.count(cell, a) * sums.count(cell, b) / (sums.count(cell, a) + sums.count(cell, b) + 1);
        cost += size * gap * gap / variance;
    }
    return cost;
}

/// The mean log variance over the cluster's values; lowest if it has too few episodes to split.
double width(const Mixture& mixture, const Expectation& sums, std::size_t bins, std::size_t cluster) {
    if (sums.episodes(cluster) < 4) return std::numeric_limits<double>::lowest();
    double total = 0;
    double values = 1;
    for (std::size_t cell = 0; cell < mixture.means.size() / mixture.k(); ++cell) {
        total += sums.count(cell, cluster) * std::log(mixture.variances[cell / bins * mixture.k() + cluster]);
        values += sums.count(cell, cluster);
    }
    return total / values;
}

}  // namespace

Move plan_move(const Mixture& mixture, const Expectation& sums, std::size_t bins) {
    Move move;
    double least = std::numeric_limits<double>::infinity();
    std::vector<double> widths;
    for (std::uint32_t a = 0; a < mixture.k(); ++a) {
        widths.push_back(width(mixture, sums, bins, a));
        for (std::uint32_t b = 0; b < a; ++b) {
            const double cost = merge_cost(mixture, sums, bins, a, b);
            if (cost < least) move = {b, a};
            least = std::min(least, cost);
        }
    }
    for (std::size_t c = 0; c < mixture.k(); ++c) {
        if (c != move.kept && c != move.freed) move.to_split.push_back(c);
    }
    std::ranges::stable_sort(move.to_split, std::greater{}, [&](std::size_t c) { return widths[c]; });
    move.to_split.resize(std::min<std::size_t>(move.to_split.size(), 3));
    return move;
}

}  // namespace pathmine::mixture
