#pragma once

#include "trends/statistics.hpp"

namespace pathmine::trends {

/// The p-value of each of `areas`, which are in canonical order and have these `statistics`. Collective.
[[nodiscard]] std::vector<double> permutation_p(const Series& series, std::span<const std::size_t> areas,
                                                std::span<const Statistic> statistics, const ChangeOptions& options,
                                                Executor& executor);

}  // namespace pathmine::trends
