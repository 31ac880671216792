#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <vector>

#include "pathmine/data/series.hpp"
#include "pathmine/parallel/executor.hpp"

namespace pathmine {

inline constexpr std::size_t least_series_periods = 5;
inline constexpr std::size_t max_basis = 50;

enum class Noise : std::uint8_t {
    ar1,          ///< First-order autoregressive, with each area's coefficient shrunk towards the common one.
    independent,  ///< Exchangeable periods. Autocorrelation then counts as change.
};

enum class NullScope : std::uint8_t {
    pooled,  ///< One null for all areas with the same number of observed periods.
    area,    ///< Each area's own permutations.
};

struct ChangeOptions {
    Noise noise = Noise::ar1;
    NullScope null = NullScope::pooled;
    std::size_t basis = 0;  ///< Spline columns; 0 is `default_basis` of each series' length.
    /// If a series has no more orderings than this, all are used. With 0 there is no test, only the statistic.
    std::uint64_t permutations = 10'000;
    std::uint64_t seed = 1;
};

enum class Testable : std::uint8_t { yes, constant, too_short };

/// What does not apply is NaN.
struct AreaTest {
    static constexpr double none = std::numeric_limits<double>::quiet_NaN();

    Testable testable = Testable::yes;
    double f = none;  ///< Infinite if the spline fits exactly.
    double p = none;
    double q = none;                ///< Benjamini and Hochberg's, over the testable areas.
    double autocorrelation = none;  ///< The area's shrunken estimate, over the usual step between periods.
};

/// The distribution of the areas' coefficients.
struct NoiseSummary {
    double common = AreaTest::none;
    double lower = AreaTest::none;  ///< Nine in ten of the coefficients lie from `lower` to `upper`.
    double upper = AreaTest::none;
};

struct ChangeResult {
    std::vector<AreaTest> areas;  ///< In the order of the input.
    NoiseSummary noise;
};

/// 3 columns up to 17 periods, 6 at 52, and at most 12.
[[nodiscard]] std::size_t default_basis(std::size_t periods);

/// Tests each series for a smooth trend: the F statistic of a cubic B-spline of time, against permutations.
///
/// Under `Noise::ar1` the fit is by generalised least squares, `f` is the value whose normal-theory tail is the mean
/// of the tails over the posterior of the area's coefficient, and the whitened series is what is permuted.
/// Costs periods * basis multiplications for each area and permutation. Collective: every rank gets the result.
[[nodiscard]] ChangeResult test_change(const Series& series, const ChangeOptions& options, Executor& executor);

}  // namespace pathmine
