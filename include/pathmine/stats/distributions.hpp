#pragma once

namespace pathmine {

/// The normal quantile of two-sided 95% limits.
inline constexpr double z_95 = 1.959963984540054;

/// Upper tails, P(X > x), accurate far into the tail. They take infinities; NaN, or degrees of freedom that are not
/// positive, give NaN.
[[nodiscard]] double normal_tail(double z);
[[nodiscard]] double chi_squared_tail(double x, double df);
[[nodiscard]] double f_tail(double f, double numerator_df, double denominator_df);
[[nodiscard]] double t_tail(double t, double df);

/// The z with P(Z <= z) = p: infinite at 0 and 1, NaN outside them.
[[nodiscard]] double normal_quantile(double p);

}  // namespace pathmine
