#include "output/cell_rule.hpp"

#include <algorithm>
#include <cmath>

namespace pathmine::output {
namespace {

constexpr double base = 5;
constexpr double reach = 2;  // Of a multiple, among whole numbers.

}  // namespace

CellRule::CellRule(std::uint64_t min_cell)
    : least_(static_cast<double>(min_cell)), least_shown_(base * std::ceil(least_ / base)) {}

double CellRule::nearest(double count) const {
    return count == 0 ? 0 : std::max(least_shown_, base * std::round(count / base));
}

double CellRule::round(double count) const {
    const auto moved = moved_.find(count);
    return moved == moved_.end() ? nearest(count) : moved->second;
}

void CellRule::guard(double whole, std::span<const double> parts) {
    if (!enough(whole)) return;
    const auto lowest = [&](double count) { return nearest(count) == least_shown_ ? least_ : nearest(count) - reach; };
    // What a reader can tell about the sum of the suppressed parts.
    double at_least = lowest(whole);
    double at_most = nearest(whole) + reach;
    double suppressed = 0;
    for (const double part : parts) {
        if (small(part)) ++suppressed;
        if (!enough(part)) continue;
        at_least -= nearest(part) + reach;
        at_most -= lowest(part);
    }
    if (suppressed == 0) return;
    if (at_most == suppressed) {
        moved_[whole] = nearest(whole) + base;
    } else if (at_least == suppressed * (least_ - 1)) {
        moved_[whole] = std::max(least_shown_, nearest(whole) - base);
    }
}

}  // namespace pathmine::output
