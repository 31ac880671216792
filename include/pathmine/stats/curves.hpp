#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "pathmine/stats/fit.hpp"
#include "pathmine/stats/follow_up.hpp"

namespace pathmine {

/// A curve just after a time at which the outcome occurred. The 95% limits are on the log scale, and at most 1.
struct CurvePoint {
    double time;
    double at_risk;
    double events;
    double estimate;
    double lower;  ///< NaN once the estimate is 0.
    double upper;
};
using Curve = std::vector<CurvePoint>;

/// The share that is free of the outcome; a competing event censors. The variance is the infinitesimal jackknife's,
/// which is Greenwood's unless there are sampling weights. O(n).
[[nodiscard]] Curve kaplan_meier(const FollowUp& patients);

/// The risk of the outcome when competing events prevent it (Aalen and Johansen 1978), with the same variance. O(n).
[[nodiscard]] Curve cumulative_incidence(const FollowUp& patients);

/// Whether the outcome's hazard differs between groups, numbered from 0. The variance is hypergeometric; with sampling
/// weights, this is the Cox model's robust score test.
[[nodiscard]] ChiSquaredTest log_rank(const FollowUp& patients, std::span<const std::uint32_t> group,
                                      std::size_t groups);

}  // namespace pathmine
