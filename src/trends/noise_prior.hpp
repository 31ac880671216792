#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <vector>

#include "pathmine/trends/change.hpp"

namespace pathmine::trends {

/// AR(1) coefficients lie on a grid of z = atanh(coefficient), from -0.96 to 0.998, which is a random walk in effect.
inline constexpr std::size_t grid_size = 221;
inline constexpr double grid_step = 0.025;
[[nodiscard]] constexpr double z_at(double place) {
    return -2 + grid_step * place;
}
using Grid = std::array<float, grid_size>;

/// What all areas together say about their coefficients. On the scale of z these are normal, but for a share of
/// outliers that lie anywhere. The mean, spread and share are averaged over their own posterior, so that few areas
/// give wide posteriors and many alike give one common coefficient.
class NoisePrior {
public:
    /// Each area's likelihood has a largest value of 1.
    explicit NoisePrior(std::span<const Grid> likelihoods);

    /// Adds up to 1.
    [[nodiscard]] Grid posterior(const Grid& likelihood) const;
    [[nodiscard]] NoiseSummary summary() const;

private:
    struct Candidate {
        Grid density;
        double weight;
    };
    std::vector<Candidate> candidates_;
};

}  // namespace pathmine::trends
