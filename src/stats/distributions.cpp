#include "pathmine/stats/distributions.hpp"

#include <boost/math/special_functions/beta.hpp>
#include <boost/math/special_functions/erf.hpp>
#include <boost/math/special_functions/gamma.hpp>
#include <cmath>
#include <limits>
#include <numbers>

namespace pathmine {
namespace {

namespace policies = boost::math::policies;
// Long doubles would be slower, and would differ between processors.
using Policy = policies::policy<policies::promote_double<false>, policies::overflow_error<policies::ignore_error>>;

constexpr double undefined = std::numeric_limits<double>::quiet_NaN();

}  // namespace

double normal_tail(double z) {
    return std::erfc(z / std::numbers::sqrt2) / 2;
}

double chi_squared_tail(double x, double df) {
    if (std::isnan(x) || !(df > 0)) return undefined;
    if (x <= 0) return 1;
    return std::isinf(x) ? 0 : boost::math::gamma_q(df / 2, x / 2, Policy{});
}

double f_tail(double f, double numerator_df, double denominator_df) {
    if (std::isnan(f) || !(numerator_df > 0) || !(denominator_df > 0)) return undefined;
    if (f <= 0) return 1;
    const double scaled = f * numerator_df;
    const double total = scaled + denominator_df;
    // Pass the smaller share, which has not been rounded towards 1.
    return scaled > denominator_df
               ? boost::math::ibeta(denominator_df / 2, numerator_df / 2, denominator_df / total, Policy{})
               : boost::math::ibetac(numerator_df / 2, denominator_df / 2, scaled / total, Policy{});
}

double t_tail(double t, double df) {
    const double half = f_tail(t * t, 1, df) / 2;
    return t > 0 ? half : 1 - half;
}

double normal_quantile(double p) {
    if (!(p >= 0 && p <= 1)) return undefined;
    return -std::numbers::sqrt2 * boost::math::erfc_inv(2 * p, Policy{});
}

}  // namespace pathmine
