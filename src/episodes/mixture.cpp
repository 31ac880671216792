#include "pathmine/episodes/mixture.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "episodes/kernels.hpp"
#include "episodes/maximisation.hpp"
#include "episodes/moves.hpp"
#include "pathmine/core/errors.hpp"
#include "pathmine/core/random.hpp"

namespace pathmine {
namespace {

/// Restarts are compared once they gain less than this.
constexpr double rough_tolerance = 1e-5;
/// Fits that differ by rounding alone must not be told apart by it, or a change of unit would show.
constexpr double least_gain = 1e-9;
constexpr double clear_gain = 1e-4;
constexpr std::uint64_t trial_iterations = 10;
constexpr std::uint64_t split_stream = 4ULL << 40U;

bool beats(const MixtureFit& fit, const MixtureFit& other, double relative_gain) {
    return fit.objective.back() - other.objective.back() > relative_gain * std::abs(fit.objective.back());
}

class Fitter {
public:
    Fitter(const EpisodeGrid& grid, std::size_t k, const MixtureOptions& options, Executor& executor)
        : grid_(grid),
          options_(options),
          executor_(executor),
          sums_(grid, k, executor),
          step_(grid.scale.window, options.prior) {}

    /// Each cluster starts from a few random episodes. Sharing all of them out would make the clusters of a large
    /// cohort nearly equal, where EM crawls.
    Mixture start(std::vector<std::uint32_t>& candidates, std::uint64_t restart) {
        const std::size_t k = options_.k;
        RandomStream random(options_.seed, restart, k);
        std::vector<std::uint32_t> labels(grid_.episodes(), static_cast<std::uint32_t>(k));
        for (std::size_t i = 0; i < std::min<std::size_t>(3, candidates.size() / k) * k; ++i) {
            std::swap(candidates[i], candidates[i + random.below(candidates.size() - i)]);
            labels[candidates[i]] = static_cast<std::uint32_t>(i % k);
        }
        Mixture mixture = from_labels(labels);
        std::ranges::fill(mixture.variances, 1);
        return mixture;
    }

    /// EM can settle with one group split in two and two others joined. This merges the two closest clusters and
    /// halves a wide one (after Ueda, Nakano, Ghahramani and Hinton). True if that soon beats the fit, and replaced it.
    bool merge_and_split(MixtureFit& fit, double tolerance) {
        const std::vector<std::uint32_t> labels = find_memberships(grid_, fit.mixture, executor_).labels();
        sums_.assign(labels);
        const mixture::Move move = mixture::plan_move(fit.mixture, sums_, grid_.scale.window.bins());
        for (const std::size_t wide : move.to_split) {
            RandomStream random(options_.seed, split_stream, wide);
            std::vector<std::uint32_t> moved = labels;
            for (std::uint32_t& label : moved) {
                if (label == move.freed) {
                    label = move.kept;
                } else if (label == wide && random.below(2) == 0) {
                    label = move.freed;
                }
            }
            MixtureFit trial{from_labels(moved)};
            iterate(trial, 0, std::min(trial_iterations, options_.iterations));
            if (!beats(trial, fit, clear_gain)) continue;
            iterate(trial, tolerance, options_.iterations);
            fit = std::move(trial);
            return true;
        }
        return false;
    }

    void iterate(MixtureFit& fit, double tolerance, std::uint64_t iterations) {
        bool has_sums = false;  // They follow from the mixture, so a checkpoint need not hold them.
        executor_.repeat("EM", fit, [&] {
            fit.converged = has_settled(fit.objective, tolerance);
            if (fit.converged || fit.objective.size() >= iterations) return false;
            if (!std::exchange(has_sums, true)) sums_.update(fit.mixture);
            const double log_prior = step_.update(sums_, fit.mixture, executor_);
            sums_.update(fit.mixture);
            fit.objective.push_back(sums_.log_likelihood() + log_prior);
            return true;
        });
    }

private:
    Mixture from_labels(std::span<const std::uint32_t> labels) {
        const std::size_t k = options_.k;
        sums_.assign(labels);
        Mixture mixture{std::vector<double>(k), std::vector<double>(grid_.scale.cells() * k),
                        std::vector<double>(grid_.scale.variables() * k, 1)};
        step_.update(sums_, mixture, executor_);
        return mixture;
    }

    /// Two small gains in a row, because one may be the first step off a plateau.
    static bool has_settled(const std::vector<double>& objective, double tolerance) {
        return tolerance > 0 && objective.size() > 2 &&
               objective.back() - objective[objective.size() - 3] < 2 * tolerance * std::abs(objective.back());
    }

    const EpisodeGrid& grid_;
    const MixtureOptions& options_;
    Executor& executor_;
    mixture::Expectation sums_;
    mixture::Maximisation step_;
};

MixtureFit best_of_restarts(const EpisodeGrid& grid, std::vector<std::uint32_t>& candidates,
                            const MixtureOptions& options, Executor& executor) {
    Fitter fitter(grid, options.k, options, executor);
    const std::uint64_t restarts = options.k == 1 ? 1 : options.restarts;
    const double rough = restarts == 1 ? options.tolerance : std::max(options.tolerance, rough_tolerance);
    MixtureFit best;
    for (std::uint64_t restart = 0; restart < restarts; ++restart) {
        MixtureFit fit{fitter.start(candidates, restart)};
        fitter.iterate(fit, rough, options.iterations);
        if (restart == 0 || beats(fit, best, least_gain)) best = std::move(fit);
    }
    if (restarts == 1) return best;
    for (std::size_t moves = 0; moves < options.k && fitter.merge_and_split(best, rough);) ++moves;
    fitter.iterate(best, options.tolerance, options.iterations);
    return best;
}

}  // namespace

double MixturePrior::smoothing_in(const EpisodeWindow& window) const {
    return smoothing_hours.value_or(std::sqrt(10.0) * window.hours / 24);
}

MixtureFit fit_mixture(const EpisodeGrid& grid, const MixtureOptions& options, Executor& executor) {
    std::vector<std::uint32_t> candidates;
    for (std::uint32_t n = 0; n < grid.episodes(); ++n) {
        if (grid.training[n] != 0 && grid.observed[n] > 0) candidates.push_back(n);
    }
    if (candidates.size() < options.k) {
        throw InputError(
            "--k asks for {} clusters, but only {} of the episodes to be fitted have a usable reading. Lower --k.",
            options.k, candidates.size());
    }
    return executor.remember("Mixture", [&] { return best_of_restarts(grid, candidates, options, executor); });
}

MixtureFit refine_mixture(const EpisodeGrid& grid, Mixture start, const MixtureOptions& options, Executor& executor) {
    MixtureFit fit{std::move(start)};
    Fitter(grid, fit.mixture.k(), options, executor).iterate(fit, options.tolerance, options.iterations);
    return fit;
}

std::vector<std::uint32_t> Memberships::labels() const {
    std::vector<std::uint32_t> labels(episodes());
    for (std::size_t n = 0; n < labels.size(); ++n)
        labels[n] = static_cast<std::uint32_t>(std::ranges::max_element(of(n)) - of(n).begin());
    return labels;
}

Memberships find_memberships(const EpisodeGrid& grid, const Mixture& mixture, Executor& executor) {
    const mixture::Densities densities(mixture, grid.scale.window.bins());
    const auto of_block = [&](std::size_t b) {
        std::vector<double> shares(episodes_per_block * densities.stride);
        std::vector<double> log_likelihoods(episodes_per_block);
        find_shares(grid, b, densities, shares.data(), log_likelihoods.data());
        log_likelihoods.resize(rows_in_block(b, grid.episodes()));
        return std::pair(std::move(shares), std::move(log_likelihoods));
    };
    Memberships all{mixture.k()};
    all.probabilities.reserve(grid.episodes() * all.k);
    for (const auto& [shares, log_likelihoods] : executor.map(block_job("Scoring episodes", grid.blocks), of_block)) {
        for (std::size_t row = 0; row < log_likelihoods.size(); ++row) {
            const double* first = &shares[row * densities.stride];
            all.probabilities.insert(all.probabilities.end(), first, first + all.k);
            all.log_likelihoods.push_back(log_likelihoods[row]);
        }
    }
    return all;
}

Mixture order_by_size(const EpisodeGrid& grid, const Mixture& mixture, Executor& executor) {
    const std::size_t k = mixture.k();
    std::vector<std::size_t> sizes(k);
    std::vector<std::size_t> first(k, grid.episodes());
    const std::vector<std::uint32_t> labels = find_memberships(grid, mixture, executor).labels();
    for (std::size_t n = 0; n < labels.size(); ++n) {
        if (sizes[labels[n]]++ == 0) first[labels[n]] = n;
    }
    std::vector<std::size_t> order(k);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, [&](std::size_t a, std::size_t b) {
        return sizes[a] != sizes[b] ? sizes[a] > sizes[b] : first[a] < first[b];
    });
    const auto reordered = [&](const std::vector<double>& values) {
        std::vector<double> result(values.size());
        for (std::size_t i = 0; i < values.size(); ++i) result[i] = values[i / k * k + order[i % k]];
        return result;
    };
    return {reordered(mixture.weights), reordered(mixture.means), reordered(mixture.variances)};
}

}  // namespace pathmine
