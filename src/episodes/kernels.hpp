#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "pathmine/episodes/mixture.hpp"

// The two passes of an EM iteration over one block. Each lane holds a cluster, so the order of every sum is the same at
// any vector width. A block is walked cell by cell: the cell's parameters or sums stay in registers, and the episodes'
// shares in the first-level cache.
namespace pathmine::mixture {

inline constexpr std::size_t most_lanes = 4;

/// Rows of k numbers are padded to this length.
[[nodiscard]] constexpr std::size_t stride_of(std::size_t k) {
    return (k + most_lanes - 1) / most_lanes * most_lanes;
}

/// The log density of each cell as a quadratic in its value.
struct Densities {
    Densities(const Mixture& mixture, std::size_t bins);

    std::size_t stride;
    std::vector<double> log_weights;
    std::vector<double> cell_terms;    ///< Two rows for each cell: the constant and the linear coefficient.
    std::vector<double> square_terms;  ///< A row for each variable.
};

/// Fills a row of `shares` and one log likelihood for each episode of a full block.
void find_shares(const EpisodeGrid& grid, std::size_t block, const Densities& densities, double* shares,
                 double* log_likelihoods);

/// Where the sums of shares times powers of the values go, in multiples of 1 / `unit`.
struct MomentTarget {
    std::size_t stride;
    double unit;
    std::uint64_t* cells;    ///< Two rows for each cell: powers 0 and 1. Negative sums wrap around.
    std::uint64_t* squares;  ///< A row for each variable.
};
void add_moments(const EpisodeGrid& grid, std::size_t block, const double* shares, const MomentTarget& target);

}  // namespace pathmine::mixture
