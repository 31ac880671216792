#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "pathmine/trends/change.hpp"

namespace pathmine::trends {

struct Statistic {
    double f;
    double share;        ///< The R² that goes with `f`, which is what permutations are compared with.
    double coefficient;  ///< By which the series is whitened.
};

struct Statistics {
    std::vector<Statistic> of_area;  ///< In the order of `areas`.
    NoiseSummary noise;
};

/// `areas` are testable, and in canonical order. Collective.
[[nodiscard]] Statistics compute_statistics(const Series& series, std::span<const std::size_t> areas,
                                            const ChangeOptions& options, Executor& executor);

}  // namespace pathmine::trends
