#include "pathmine/episodes/validation.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "pathmine/core/errors.hpp"
#include "pathmine/core/random.hpp"
#include "pathmine/stats/auc.hpp"
#include "pathmine/stats/logistic.hpp"

namespace pathmine {
namespace {

constexpr std::uint64_t fold_stream = 3ULL << 40U;

void require_both_outcomes(const EpisodeFolds& folds) {
    std::vector<std::array<bool, 2>> seen(folds.count);
    for (std::size_t n = 0; n < folds.outcomes.size(); ++n) {
        if (!std::isnan(folds.outcomes[n])) seen[folds.fold_of[n]][folds.outcomes[n] == 1 ? 1 : 0] = true;
    }
    if (std::ranges::all_of(seen, [](const auto& fold) { return fold[0] && fold[1]; })) return;
    throw InputError(
        "{} episodes have the outcome and {} do not, which is too few to put both in each of {} folds. Lower --folds, "
        "or leave out --outcome.",
        std::ranges::count(folds.outcomes, 1.0), std::ranges::count(folds.outcomes, 0.0), folds.count);
}

/// For each k, the risks of the fold's episodes in their order.
std::vector<std::vector<EpisodeRisk>> predict_fold(const Episodes& episodes, const EpisodeFolds& folds,
                                                   std::size_t fold, std::uint64_t least_k, MixtureRecipe recipe,
                                                   Executor& executor) {
    EpisodeSubset training(episodes.size(), 1);
    std::vector<double> outcomes = folds.outcomes;
    for (std::size_t n = 0; n < episodes.size(); ++n) {
        if (folds.fold_of[n] != fold) continue;
        training[n] = 0;
        outcomes[n] = std::nan("");
    }
    const EpisodeGrid grid = make_grid(episodes, training, recipe.stated, executor);
    const std::vector<double> extremes = find_extremes(episodes, grid.scale.ranges, executor);
    const auto predict = [&] {
        const Memberships memberships =
            find_memberships(grid, follow_recipe(episodes, grid, recipe, executor).fit.mixture, executor);
        const RiskModel model = fit_risk_model({memberships, extremes}, outcomes, recipe.mixture.seed, executor);
        std::vector<EpisodeRisk> risks;
        for (std::size_t n = 0; n < episodes.size(); ++n) {
            if (training[n] == 0) risks.push_back(predict_risk(model, {memberships, extremes}, n));
        }
        return risks;
    };
    std::vector<std::vector<EpisodeRisk>> by_k;
    const std::uint64_t most_k = recipe.mixture.k;
    for (recipe.mixture.k = least_k; recipe.mixture.k <= most_k; ++recipe.mixture.k)
        by_k.push_back(executor.remember("Risks", predict));
    return by_k;
}

}  // namespace

EpisodeFolds make_folds(std::vector<double> outcomes, std::span<const std::uint32_t> patient_of, std::size_t count,
                        std::uint64_t seed) {
    std::vector<double> worst(outcomes.size(), -1);
    for (std::size_t n = 0; n < outcomes.size(); ++n)
        worst[patient_of[n]] = std::fmax(worst[patient_of[n]], outcomes[n]);
    std::vector<std::uint32_t> patients;
    for (std::uint32_t p = 0; p < worst.size(); ++p) {
        if (worst[p] >= 0) patients.push_back(p);
    }
    RandomStream(seed, fold_stream).shuffle(patients);
    std::ranges::stable_partition(patients, [&](std::uint32_t p) { return worst[p] == 1; });
    std::vector<std::size_t> fold_of_patient(worst.size(), count);
    for (std::size_t i = 0; i < patients.size(); ++i) fold_of_patient[patients[i]] = i % count;

    EpisodeFolds folds{count, std::move(outcomes)};
    for (const std::uint32_t p : patient_of) folds.fold_of.push_back(static_cast<std::uint32_t>(fold_of_patient[p]));
    require_both_outcomes(folds);
    return folds;
}

std::vector<std::vector<EpisodeRisk>> cross_validate(const Episodes& episodes, const EpisodeFolds& folds,
                                                     std::uint64_t least_k, const MixtureRecipe& recipe,
                                                     Executor& executor) {
    const Phase phase = executor.phase("cross-validate");
    std::vector<std::vector<EpisodeRisk>> risks(recipe.mixture.k - least_k + 1,
                                                std::vector<EpisodeRisk>(episodes.size()));
    for (std::size_t fold = 0; fold < folds.count; ++fold) {
        const auto of_fold =
            executor.remember("Fold", [&] { return predict_fold(episodes, folds, fold, least_k, recipe, executor); });
        for (std::size_t n = 0, place = 0; n < episodes.size(); ++n) {
            if (folds.fold_of[n] != fold) continue;
            for (std::size_t i = 0; i < risks.size(); ++i) risks[i][n] = of_fold[i][place];
            ++place;
        }
    }
    return risks;
}

RiskSample sample_risks(std::span<const EpisodeRisk> risks, double EpisodeRisk::*model, const EpisodeFolds& folds,
                        std::size_t fold) {
    RiskSample sample;
    for (std::size_t n = 0; n < risks.size(); ++n) {
        if (std::isnan(folds.outcomes[n]) || (fold != folds.count && folds.fold_of[n] != fold)) continue;
        sample.risks.push_back(risks[n].*model);
        sample.outcomes.push_back(folds.outcomes[n]);
    }
    return sample;
}

RiskScore score_risks(std::span<const EpisodeRisk> risks, double EpisodeRisk::*model, const EpisodeFolds& folds) {
    RunningMoments aucs;
    for (std::size_t fold = 0; fold < folds.count; ++fold) {
        const RiskSample sample = sample_risks(risks, model, folds, fold);
        aucs.add({1, auc(sample.risks, sample.outcomes)});
    }
    const RiskSample all = sample_risks(risks, model, folds, folds.count);
    double loss = 0;
    double squares = 0;
    double observed = 0;
    double expected = 0;
    std::vector<double> log_odds;
    for (std::size_t i = 0; i < all.risks.size(); ++i) {
        const double risk = all.risks[i];
        loss += log_loss(risk, all.outcomes[i]);
        squares += (risk - all.outcomes[i]) * (risk - all.outcomes[i]);
        observed += all.outcomes[i];
        expected += risk;
        log_odds.push_back(log_loss(risk, 0) - log_loss(risk, 1));
    }
    const auto size = static_cast<double>(all.risks.size());
    const double slope = fit_logistic({{log_odds}, {all.outcomes}}).effect(1).coefficient;
    return {aucs.mean, aucs.sd(), loss / size, squares / size, slope, observed / expected};
}

}  // namespace pathmine
