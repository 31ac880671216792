#pragma once

#include <cstddef>
#include <vector>

#include "episodes/expectation.hpp"

namespace pathmine::mixture {

/// The M step. The smoothing kernel is all but singular, so it is never inverted: it is factored as B B', with as few
/// columns as reproduce it, and a mean curve is B z with a standard normal prior on z. A step then costs
/// O(bins * columns^2) for each cluster and variable, and finer bins add no columns.
class Maximisation {
public:
    Maximisation(const EpisodeWindow& window, const MixturePrior& prior);

    /// Updates the weights, then the means given the old variances, then the variances. Returns the log prior.
    double update(const Expectation& sums, Mixture& mixture, Executor& executor) const;

private:
    double update_variable(const Expectation& sums, std::size_t variable, Mixture& mixture) const;

    MixturePrior prior_;
    std::size_t bins_;
    std::vector<double> basis_;  ///< B, column by column.
};

}  // namespace pathmine::mixture
