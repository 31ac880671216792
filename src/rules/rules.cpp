#include "pathmine/rules/rules.hpp"

#include <algorithm>
#include <cmath>

namespace pathmine {
namespace {

double ratio(std::uint64_t a, std::uint64_t b) {
    return static_cast<double>(a) / static_cast<double>(b);
}

}  // namespace

double Rule::support() const {
    return ratio(table.both, table.total);
}

double Rule::confidence() const {
    return ratio(table.both, table.x);
}

double Rule::lift() const {
    return ratio(table.both * table.total, table.x * table.y);
}

// The delta method for the logarithm, with the four cells multinomial.
double Rule::lift_margin() const {
    constexpr double z_95 = 1.959963984540054;
    const double variance = ratio(1, table.both) - ratio(1, table.x) - ratio(1, table.y) +
                            ratio(2 * table.both, table.x * table.y) - ratio(1, table.total);
    return std::exp(z_95 * std::sqrt(std::max(0.0, variance)));
}

double Rule::leverage() const {
    return support() - ratio(table.x, table.total) * ratio(table.y, table.total);
}

double Rule::conviction() const {
    return ratio(table.total - table.y, table.total) / ratio(table.x - table.both, table.x);
}

}  // namespace pathmine
