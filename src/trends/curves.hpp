#pragma once

#include <span>
#include <vector>

#include "pathmine/trends/shapes.hpp"

namespace pathmine::trends {

using Curve = std::vector<double>;

/// Each area's centred series or fitted spline, at all periods.
[[nodiscard]] std::vector<Curve> make_curves(const Series& series, std::span<const std::size_t> areas,
                                             const ShapeOptions& options);

/// The curve or its mid-ranks, centred and of length one, so that a dot product is a correlation. Zero if it is flat.
[[nodiscard]] Curve direction_of(Curve curve, Correlation correlation);

}  // namespace pathmine::trends
