#include "pathmine/episodes/selection.hpp"

#include <algorithm>
#include <cmath>

#include "pathmine/core/errors.hpp"
#include "pathmine/core/random.hpp"

namespace pathmine {
namespace {

constexpr std::uint64_t holdout_stream = 1ULL << 40U;

/// Scores candidates on a random fifth of some episodes.
class Holdout {
public:
    Holdout(const Episodes& episodes, EpisodeSubset training, const MixtureRecipe& recipe, Executor& executor)
        : executor_(executor) {
        for (std::uint32_t n = 0; n < training.size(); ++n) {
            if (training[n] != 0) held_.push_back(n);
        }
        if (held_.size() < 10)
            throw InputError("a held-out likelihood needs 10 episodes. Give --k as one number, without --tune.");
        RandomStream(recipe.mixture.seed, holdout_stream).shuffle(held_);
        held_.resize(held_.size() / 5);
        for (const std::uint32_t n : held_) training[n] = 0;
        grid_ = make_grid(episodes, training, recipe.stated, executor);
    }

    [[nodiscard]] const EpisodeGrid& grid() const { return grid_; }

    void score(const Mixture& mixture, const MixturePrior& prior) {
        const Memberships memberships = find_memberships(grid_, mixture, executor_);
        std::vector<double>& values = by_candidate_.emplace_back();
        RunningMoments moments;
        for (const std::uint32_t n : held_) moments.add({1, values.emplace_back(memberships.log_likelihoods[n])});
        scores_.push_back({mixture.k(), prior, moments.mean});
    }

    [[nodiscard]] HeldOutChoice best() const {
        HeldOutChoice choice{scores_};
        choice.chosen = std::ranges::max_element(scores_, {}, &HeldOutScore::log_likelihood) - scores_.begin();
        for (std::size_t c = 0; c < scores_.size(); ++c) {
            RunningMoments gaps;
            for (std::size_t i = 0; i < held_.size(); ++i)
                gaps.add({1, by_candidate_[choice.chosen][i] - by_candidate_[c][i]});
            choice.scores[c].se = gaps.sd() / std::sqrt(gaps.count);
        }
        return choice;
    }

private:
    Executor& executor_;
    std::vector<std::uint32_t> held_;
    EpisodeGrid grid_;
    std::vector<std::vector<double>> by_candidate_;
    std::vector<HeldOutScore> scores_;
};

HeldOutChoice choose_prior(const Episodes& episodes, const EpisodeSubset& training, const MixtureRecipe& recipe,
                           Executor& executor) {
    const Phase phase = executor.phase("tune");
    Holdout holdout(episodes, training, recipe, executor);
    MixtureOptions options = recipe.mixture;
    options.tolerance = std::max(options.tolerance, 1e-6);
    const Mixture start = fit_mixture(holdout.grid(), options, executor).mixture;
    const MixturePrior centre = options.prior;
    for (const double smoothing : {0.1, 1.0, 10.0}) {
        for (const double spread : {0.1, 1.0, 10.0}) {
            for (const double readings : {0.1, 1.0, 10.0}) {
                options.prior = {centre.smoothing_in(episodes.window) * std::sqrt(smoothing),
                                 centre.mean_variance * spread, centre.pseudo_readings * readings,
                                 centre.variance_floor};
                holdout.score(refine_mixture(holdout.grid(), start, options, executor).mixture, options.prior);
            }
        }
    }
    return holdout.best();
}

}  // namespace

HeldOutChoice choose_k(const Episodes& episodes, std::uint64_t least_k, const MixtureRecipe& recipe,
                       Executor& executor) {
    const Phase phase = executor.phase("choose k");
    Holdout holdout(episodes, EpisodeSubset(episodes.size(), 1), recipe, executor);
    MixtureOptions options = recipe.mixture;
    for (options.k = least_k; options.k <= recipe.mixture.k; ++options.k)
        holdout.score(fit_mixture(holdout.grid(), options, executor).mixture, options.prior);
    HeldOutChoice choice = holdout.best();
    // The margin keeps a further cluster that stays empty, and changes nothing but rounding, from winning.
    const double best = choice.scores[choice.chosen].log_likelihood;
    const auto is_close = [&](const HeldOutScore& score) {
        return best - score.log_likelihood <= score.se + 1e-4 * std::abs(best);
    };
    choice.chosen = std::ranges::find_if(choice.scores, is_close) - choice.scores.begin();
    return choice;
}

RecipeFit follow_recipe(const Episodes& episodes, const EpisodeGrid& grid, const MixtureRecipe& recipe,
                        Executor& executor) {
    MixtureOptions options = recipe.mixture;
    HeldOutChoice search;
    if (recipe.tune) {
        search = executor.remember("Prior", [&] { return choose_prior(episodes, grid.training, recipe, executor); });
        options.prior = search.scores[search.chosen].prior;
    }
    return {fit_mixture(grid, options, executor), options.prior, std::move(search)};
}

}  // namespace pathmine
