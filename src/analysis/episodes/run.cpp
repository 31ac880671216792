#include <algorithm>
#include <numeric>

#include "analysis/episodes/model.hpp"
#include "analysis/episodes/report.hpp"
#include "analysis/episodes/settings.hpp"
#include "pathmine/core/errors.hpp"
#include "pathmine/table/sharing.hpp"

namespace pathmine {
namespace episodes {
namespace {

/// A range is clipped so that every fold still has a few episodes for each cluster.
CountRange feasible_k(CountRange k, const EpisodeGrid& grid) {
    const std::uint64_t usable = grid.episodes() - std::ranges::count(grid.observed, 0U);
    if (usable == 0)
        throw InputError("no variable has readings that vary within the window. Check --value, --hours and --ranges.");
    if (k.least > usable)
        throw InputError("--k asks for {} clusters, but only {} episodes have a usable reading. Lower --k.", k.least,
                         usable);
    return {k.least, std::max(k.least, std::min(k.most, usable / 5))};
}

Estimate estimate(const EpisodesSettings& settings, const EpisodeGrid& grid, CountRange ks, const Executor& executor) {
    const std::uint64_t values = std::accumulate(grid.observed.begin(), grid.observed.end(), std::uint64_t{0});
    const auto episodes = static_cast<double>(grid.episodes());
    const auto workers = static_cast<double>(executor.workers());
    const double folds = settings.outcomes.outcome.empty() ? 0 : static_cast<double>(settings.outcomes.folds);
    const auto iteration = [&](double k) {
        return (k + 4) *
               (2.5e-10 * static_cast<double>(values) / workers + 2e-7 * static_cast<double>(grid.scale.cells()));
    };
    const auto iterations =
        static_cast<double>(std::min<std::uint64_t>(settings.mixture.iterations, 30) * (settings.mixture.restarts + 1));
    const auto features = static_cast<double>(2 * grid.scale.variables());
    const double outcome_models = 1e-8 * episodes * (features + 10) * (features + 10) / workers;
    double seconds = 0.2 + 3e-8 * static_cast<double>(values) * (folds + 1);
    for (std::uint64_t k = ks.least; k <= ks.most; ++k) {
        const double fit = iterations * iteration(static_cast<double>(k));
        seconds += fit * (1 + folds * (settings.tune ? 4 : 1) + (k == ks.most && ks.least < k ? 1 : 0)) +
                   folds * outcome_models;
    }
    if (settings.similar > 0)
        seconds += 200 * iteration(static_cast<double>(ks.most + 30)) + 1.5e-9 * episodes * episodes / workers;

    const std::uint64_t widest = ks.most + (settings.similar > 0 ? 64 : 4);
    const std::uint64_t per_episode = 200 + 24 * widest +
                                      (folds > 0 ? 80 * grid.scale.variables() + 24 * (ks.most - ks.least) + 300 : 0) +
                                      (settings.similar > 0 ? 3000 + 120 * settings.similar : 0);
    const std::uint64_t per_cell =
        ks.most * 300 + widest * (64 + 16 * executor.threads() + (settings.similar > 0 ? 800 : 0));
    return {seconds, 20 * values / executor.ranks() + grid.episodes() * per_episode + grid.scale.cells() * per_cell};
}

std::vector<std::string> describe_methods(const EpisodesSettings& settings, const RecipeFit& fit, CountRange ks) {
    std::vector<std::string> sentences = {
        fmt::format("Readings of the first {} hours were averaged in bins of {} h, without imputation{}.",
                    settings.window.hours, settings.window.bin_hours,
                    settings.keep_wild
                        ? ""
                        : ", after removing values outside a stated range or far beyond the tails of their variable"),
        fmt::format(
            "A mixture of {} diagonal Gaussians with empirical-Bayes priors (Marlin, Kale, Khemani and Wetzel 2012) "
            "was fitted by maximum a posteriori EM from {} random starts, with gaps taken as missing at random.",
            fit.fit.mixture.k(), settings.mixture.restarts),
        fmt::format("Mean curves had a Gaussian-kernel prior with a length scale of {:.3g} h and {:.3g} times the "
                    "variable's variance, and variances a prior worth {:.3g} readings{}.",
                    fit.prior.smoothing_in(settings.window), fit.prior.mean_variance, fit.prior.pseudo_readings,
                    settings.tune ? ", chosen among 27 settings by held-out likelihood" : "")};
    if (ks.least < ks.most) {
        sentences.push_back(
            fmt::format("The number of clusters was the least from {} to {} whose likelihood on a held-out fifth was "
                        "within a standard error of the best.",
                        ks.least, ks.most));
    }
    if (!settings.outcomes.outcome.empty()) {
        sentences.push_back(fmt::format(
            "The outcome was predicted by a rate per cluster, by a ridge logistic regression on each variable's "
            "minimum and maximum (standardised, and capped at 3 standard deviations), and by one such regression per "
            "cluster, shrunk towards the common one; "
            "all steps were repeated inside each of {} stratified folds{}.",
            settings.outcomes.folds, settings.outcomes.patient.empty() ? "" : " of patients"));
    }
    return sentences;
}

void add_matches(const Episodes& episodes, const EpisodeGrid& grid, const MixtureOptions& options, std::size_t count,
                 Model& model, Results& results, Executor& executor) {
    const Phase phase = executor.phase("similar episodes");
    model.ensemble = fit_ensemble(grid, options, executor);
    const std::vector<Signature> signatures = find_signatures(grid, model.ensemble, executor);
    std::vector<std::size_t> own(episodes.size());
    std::iota(own.begin(), own.end(), 0);
    const auto matches = find_matches(signatures, signatures, own, count, executor);
    if (!executor.is_coordinator()) return;
    results.tables.push_back(matches_table(episodes, matches, episodes.ids));
    results.tables.push_back(signatures_table(episodes, signatures));
    results.methods.push_back(fmt::format(
        "Two episodes' similarity was the mean cosine of their memberships under {} mixtures of {} to {} clusters.",
        model.ensemble.size(), model.ensemble.front().k(), model.ensemble.back().k()));
}

RecipeFit fit_all(const Episodes& episodes, const EpisodeGrid& grid, const MixtureRecipe& recipe, Executor& executor) {
    RecipeFit fit = [&] {
        const Phase phase = executor.phase("mixture");
        return follow_recipe(episodes, grid, recipe, executor);
    }();
    fit.fit.mixture = order_by_size(grid, fit.fit.mixture, executor);
    return fit;
}

Results analyse(const EpisodesSettings& settings, const EpisodeSource& source, Context& context) {
    Executor& executor = context.executor;
    const Episodes& episodes = source.episodes;
    MixtureRecipe recipe{stated_ranges(settings, source), settings.mixture, settings.tune};
    const std::uint64_t seed = recipe.mixture.seed = context.run.seed;
    const Outcomes outcomes = read_outcomes(settings.outcomes, source, context);
    const bool predicts = !outcomes.events.empty();
    const EpisodeFolds folds =
        predicts ? make_folds(outcomes.events, outcomes.patient_of, settings.outcomes.folds, seed) : EpisodeFolds{};
    const EpisodeGrid grid = make_grid(episodes, EpisodeSubset(episodes.size(), 1), recipe.stated, executor);
    const CountRange ks = feasible_k(settings.k, grid);
    const Estimate cost = estimate(settings, grid, ks, executor);
    executor.require_memory(cost.memory_bytes);
    if (context.run.dry_run) return dry_run_results(cost, context);

    recipe.mixture.k = ks.most;
    const auto risks = predicts ? cross_validate(episodes, folds, ks.least, recipe, executor)
                                : std::vector<std::vector<EpisodeRisk>>{};
    const HeldOutChoice choice = ks.least < ks.most ? choose_k(episodes, ks.least, recipe, executor) : HeldOutChoice{};
    recipe.mixture.k = ks.least + choice.chosen;
    const RecipeFit fit = fit_all(episodes, grid, recipe, executor);
    recipe.mixture.prior = fit.prior;

    const Phase phase = executor.phase("summarise clusters");
    Model model{settings.input, episodes.variables, grid.scale, fit.fit.mixture};
    const Memberships memberships = find_memberships(grid, model.mixture, executor);
    const auto by_cluster =
        cell_moments(grid.blocks, grid.scale.cells(), memberships.labels(), memberships.k, executor);
    const auto screened = count_screened(episodes, grid.scale.ranges, executor);
    if (predicts) {
        model.risk = executor.remember("Outcome models", [&] {
            return fit_risk_model({memberships, find_extremes(episodes, grid.scale.ranges, executor)}, outcomes.events,
                                  seed, executor);
        });
    }
    Results results{.title = "Clusters of episodes", .methods = describe_methods(settings, fit, ks)};
    share_methods(results);
    executor.on_coordinator([&] {
        const Integers patients = count_patients(memberships, outcomes.patient_of);
        results.append(report_readings(source, grid, screened, by_cluster));
        results.append(report_clusters(episodes, memberships, patients));
        results.append(report_fit(fit, choice, episodes.window, static_cast<std::size_t>(patients.back())));
        results.append(report_outcomes(outcomes, memberships));
        if (predicts) results.append(report_prediction(episodes, folds, risks, ks.least, memberships.k));
        results.append(report_profiles(episodes, grid.scale, model.mixture, by_cluster, patients));
    });
    if (settings.similar > 0) add_matches(episodes, grid, recipe.mixture, settings.similar, model, results, executor);
    executor.on_coordinator([&] { save_model(to_saved(model), context, context.subfolder); });
    return results;
}

}  // namespace
}  // namespace episodes

Results run_episodes(const EpisodesSettings& settings, Context& context) {
    episodes::check_outcome_input(settings.outcomes);
    return episodes::analyse(
        settings, read_episodes(settings.input, episodes::chosen_variables(settings), settings.window, context),
        context);
}

}  // namespace pathmine
