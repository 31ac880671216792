#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <tuple>
#include <vector>

#include "pathmine/episodes/grid.hpp"

namespace pathmine {

/// A mixture of diagonal Gaussians over a grid's standardised values (Marlin, Kale, Khemani and Wetzel 2012).
/// A cluster's mean depends on the bin, and its variance does not. Gaps drop out of the likelihood.
struct Mixture {
    std::vector<double> weights;
    std::vector<double> means;      ///< At cell * k + cluster.
    std::vector<double> variances;  ///< At variable * k + cluster.

    [[nodiscard]] std::size_t k() const { return weights.size(); }
    auto fields() { return std::tie(weights, means, variances); }
};

/// Variances are shares of the variable's own.
struct MixturePrior {
    /// The length scale of the Gaussian kernel that smooths the means. By default it is 3.16 hours for each 24 of
    /// window.
    std::optional<double> smoothing_hours = {};
    double mean_variance = 0.1;    ///< How far a cluster's mean may stray from the population's.
    double pseudo_readings = 1;    ///< Pull each variance towards the variable's own.
    double variance_floor = 0.01;  ///< Capped scores, such as the coma scale, would drive a variance to zero.

    [[nodiscard]] double smoothing_in(const EpisodeWindow& window) const;
};

struct MixtureOptions {
    std::uint64_t k = 10;
    MixturePrior prior = {};
    /// Each runs until it nearly settles. The best of several is improved by merges and splits, and run to the end.
    std::uint64_t restarts = 5;
    std::uint64_t iterations = 500;
    double tolerance = 1e-8;  ///< Stop at this relative gain; 0 runs all iterations.
    std::uint64_t seed = 1;
};

struct MixtureFit {
    Mixture mixture;
    std::vector<double> objective = {};  ///< The log posterior after each iteration, without the prior's constants.
    bool converged = false;

    auto fields() { return std::tie(mixture, objective, converged); }
};

/// The maximum a posteriori mixture of the grid's training episodes, by EM. An iteration takes O(observations * k).
/// Sums over each block of episodes are joined in fixed point, so ranks and threads change nothing.
/// Collective, and resumable after any iteration.
/// @throws InputError if fewer than k training episodes have a value.
[[nodiscard]] MixtureFit fit_mixture(const EpisodeGrid& grid, const MixtureOptions& options, Executor& executor);

/// Runs EM from a given mixture; `k`, `restarts` and `seed` are ignored. Collective.
[[nodiscard]] MixtureFit refine_mixture(const EpisodeGrid& grid, Mixture start, const MixtureOptions& options,
                                        Executor& executor);

struct Memberships {
    std::size_t k = 0;
    std::vector<double> probabilities = {};    ///< At episode * k + cluster.
    std::vector<double> log_likelihoods = {};  ///< Of each episode's standardised values.

    [[nodiscard]] std::size_t episodes() const { return log_likelihoods.size(); }
    [[nodiscard]] std::span<const double> of(std::size_t episode) const {
        return std::span(probabilities).subspan(episode * k, k);
    }
    /// Each episode's most probable cluster.
    [[nodiscard]] std::vector<std::uint32_t> labels() const;
};

/// For all episodes of the grid, on every rank. One with no value gets the mixture's weights. Collective.
[[nodiscard]] Memberships find_memberships(const EpisodeGrid& grid, const Mixture& mixture, Executor& executor);

/// The same mixture, with clusters in falling order of how many episodes they are the most probable for. Collective.
[[nodiscard]] Mixture order_by_size(const EpisodeGrid& grid, const Mixture& mixture, Executor& executor);

}  // namespace pathmine
