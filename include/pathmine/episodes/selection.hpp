#pragma once

#include <cstddef>
#include <cstdint>
#include <tuple>
#include <vector>

#include "pathmine/episodes/mixture.hpp"

namespace pathmine {

/// Everything that leads from readings to a mixture, so that it can be repeated inside a fold.
struct MixtureRecipe {
    std::vector<StatedRange> stated = {};  ///< For each variable.
    MixtureOptions mixture = {};
    bool tune = false;  ///< Search for the prior.
};

/// How a candidate, fitted to four fifths of the training episodes, does on the other fifth.
struct HeldOutScore {
    std::uint64_t k = 0;
    MixturePrior prior = {};
    double log_likelihood = 0;  ///< The mean over episodes, of standardised values.
    double se = 0;              ///< Of the difference from the best candidate.
};

struct HeldOutChoice {
    std::vector<HeldOutScore> scores = {};
    std::size_t chosen = 0;

    auto fields() { return std::tie(scores, chosen); }
};

/// Tries each k from `least_k` to the recipe's, and chooses the least that is within a standard error of the best.
/// Collective.
[[nodiscard]] HeldOutChoice choose_k(const Episodes& episodes, std::uint64_t least_k, const MixtureRecipe& recipe,
                                     Executor& executor);

struct RecipeFit {
    MixtureFit fit;
    MixturePrior prior;
    HeldOutChoice search;  ///< Empty unless the recipe tunes.
};

/// Fits the training episodes of a grid that was made from `episodes`. Tuning first tries 27 priors around the
/// recipe's, each from the mixture that the recipe's own gives, and takes the best. Collective.
[[nodiscard]] RecipeFit follow_recipe(const Episodes& episodes, const EpisodeGrid& grid, const MixtureRecipe& recipe,
                                      Executor& executor);

}  // namespace pathmine
