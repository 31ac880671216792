#pragma once

#include <cstddef>
#include <cstdint>

namespace pathmine {

/// What the time and memory of a tree depend on.
struct Workload {
    double items;
    double seconds_per_pair;
    bool sketched;  ///< Whether passes can skip distant pairs.
    double sum_bytes;
    double cell_bytes;
    double all_tiles_bytes;  ///< On each rank.
    double later_sweeps;
    double later_bytes;
    double ranks;
    double workers;
    double budget_bytes;  ///< On each rank, for lists, sums and kept tiles.
    /// On a shared machine the budget is only a guess at what is free, so much memory must buy much time.
    bool frugal;
};

struct Plan {
    std::size_t neighbours = 0;  ///< For the next pass; 0 if the dense finish comes next.
    bool sweeps = false;         ///< Whether the next step goes through the tiles that may be kept.
    std::uint64_t kept_bytes = 0;
    double seconds = 0;
    std::uint64_t bytes = 0;
};

/// The least budget with which `items` can be clustered.
[[nodiscard]] std::uint64_t least_plan_bytes(const Workload& work);

/// The fastest plan under the budget.
[[nodiscard]] Plan first_plan(const Workload& work);

/// The fastest way on from `clusters`, with tiles kept as the first plan chose.
[[nodiscard]] Plan next_plan(const Workload& work, std::size_t clusters, std::uint64_t kept_bytes);

}  // namespace pathmine
