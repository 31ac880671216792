#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "pathmine/episodes/risk.hpp"
#include "pathmine/episodes/selection.hpp"

namespace pathmine {

struct EpisodeFolds {
    std::size_t count = 0;
    std::vector<double> outcomes = {};        ///< For each episode: 0, 1 or NaN.
    std::vector<std::uint32_t> fold_of = {};  ///< From 0. An episode with no outcome may be in none, which is `count`.
};

/// Stratified folds that keep a patient's episodes together. `patient_of` numbers the patients below the number of
/// episodes. @throws InputError unless every fold gets both outcomes.
[[nodiscard]] EpisodeFolds make_folds(std::vector<double> outcomes, std::span<const std::uint32_t> patient_of,
                                      std::size_t count, std::uint64_t seed);

/// For each k from `least_k` to the recipe's, each episode's risks under models that never saw its fold: screening,
/// scaling, tuning, mixture and outcome models are all fitted to the other folds. Collective.
[[nodiscard]] std::vector<std::vector<EpisodeRisk>> cross_validate(const Episodes& episodes, const EpisodeFolds& folds,
                                                                   std::uint64_t least_k, const MixtureRecipe& recipe,
                                                                   Executor& executor);

/// One model's risks beside the outcomes.
struct RiskSample {
    std::vector<double> risks = {};
    std::vector<double> outcomes = {};
};
/// Of the episodes with an outcome, in one fold, or in all if `fold` is `folds.count`.
[[nodiscard]] RiskSample sample_risks(std::span<const EpisodeRisk> risks, double EpisodeRisk::*model,
                                      const EpisodeFolds& folds, std::size_t fold);

struct RiskScore {
    double auc;     ///< The mean over folds.
    double auc_sd;  ///< Between folds.
    double log_loss;
    double brier;
    double calibration_slope;  ///< Of the outcome on the risk's log odds. Below 1, risks are too extreme.
    double observed_over_expected;
};
[[nodiscard]] RiskScore score_risks(std::span<const EpisodeRisk> risks, double EpisodeRisk::*model,
                                    const EpisodeFolds& folds);

}  // namespace pathmine
