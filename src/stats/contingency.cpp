#include "pathmine/stats/contingency.hpp"

#include <algorithm>
#include <boost/math/special_functions/beta.hpp>
#include <cmath>
#include <numbers>

namespace pathmine {
namespace {

double log_factorial(double n) {
    int sign = 0;
    return lgamma_r(n + 1, &sign);  // std::lgamma writes to a global.
}

/// The sum of the hypergeometric terms from the table (a, b, c, d) on, as a and d rise. They must be falling.
double falling_tail(double a, double b, double c, double d) {
    const double log_first = log_factorial(a + b) + log_factorial(c + d) + log_factorial(a + c) + log_factorial(b + d) -
                             log_factorial(a + b + c + d) - log_factorial(a) - log_factorial(b) - log_factorial(c) -
                             log_factorial(d);
    double sum = 0;
    for (double term = 1; term > sum * 1e-16; term *= b-- * c-- / (++a * ++d)) sum += term;
    return std::exp(log_first + std::log(sum));
}

struct Cells {
    explicit Cells(const TwoByTwo& table)
        : a(static_cast<double>(table.both)),
          b(static_cast<double>(table.x - table.both)),
          c(static_cast<double>(table.y - table.both)),
          d(static_cast<double>(table.total) - a - b - c) {}
    double a;
    double b;
    double c;
    double d;
};

}  // namespace

double fisher_greater(const TwoByTwo& table) {
    const auto [a, b, c, d] = Cells(table);
    if (a == 0 || d == 0) return 1;
    if (a * d >= b * c) return std::min(1.0, falling_tail(a, b, c, d));
    return 1 - falling_tail(b + 1, a - 1, d - 1, c + 1);
}

double odds_ratio(const TwoByTwo& table) {
    const auto [a, b, c, d] = Cells(table);
    return a * d / (b * c);
}

double MantelHaenszel::p_greater(double both) const {
    if (variance_ <= 0 || both <= 0) return 1;
    const double normal = std::erfc((both - expected_ - 0.5) / std::sqrt(variance_) / std::numbers::sqrt2) / 2;
    const double chance = 1 - variance_ / expected_;
    const double trials = expected_ / chance;
    // From a chance of one half on, the binomial leans the other way and has the thinner tail.
    if (both <= expected_ || chance <= 0 || chance >= 0.5 || both >= trials + 1) return normal;
    using InDoubles = boost::math::policies::policy<boost::math::policies::promote_double<false>>;
    return std::max(normal, boost::math::ibeta(both, trials - both + 1, chance, InDoubles()));
}

}  // namespace pathmine
