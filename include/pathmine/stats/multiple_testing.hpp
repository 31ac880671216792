#pragma once

#include <span>
#include <vector>

namespace pathmine {

/// The q-values of Benjamini and Hochberg (1995), in the order of `p`, as R's `p.adjust(p, "BH", n = tests)`.
/// A NaN stays NaN and is no test. `tests` may exceed the number of p-values, as when only the promising hypotheses
/// were evaluated: the others then count as p = 1. A smaller value is ignored.
[[nodiscard]] std::vector<double> benjamini_hochberg(std::span<const double> p, double tests = 0);

}  // namespace pathmine
