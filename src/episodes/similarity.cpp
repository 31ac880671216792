#include "pathmine/episodes/similarity.hpp"

#include <algorithm>
#include <cmath>

#include "pathmine/core/checked.hpp"

namespace pathmine {
namespace {

constexpr std::size_t ensemble_size = 16;
constexpr double least_membership = 1e-3;

struct Posting {
    std::uint32_t reference;
    float weight;
};
using Index = std::vector<std::vector<Posting>>;  // By component.

Index invert(std::span<const Signature> references) {
    Index index;
    for (std::uint32_t r = 0; r < references.size(); ++r) {
        for (const auto [component, weight] : references[r]) {
            if (component >= index.size()) index.resize(component + 1);
            index[component].push_back({r, weight});
        }
    }
    return index;
}

/// Scores are compared to five decimals, so that rounding does not order equal episodes.
float rounded(float score) {
    return std::min(1.0F, std::round(score * 1e5F) / 1e5F);
}

std::vector<EpisodeMatch> best_of(std::span<const float> scores, std::size_t count) {
    constexpr std::size_t stretch = 64;
    std::vector<EpisodeMatch> best;
    float bar = 0;
    for (std::size_t first = 0; first < scores.size(); first += stretch) {
        int higher = 0;  // Counted first, which the compiler vectorises; it is nearly always none.
        const std::size_t end = std::min(scores.size(), first + stretch);
        const float least = bar + 4e-6F;
        for (std::size_t r = first; r < end; ++r) higher += scores[r] > least ? 1 : 0;
        for (std::size_t r = first; higher > 0 && r < end; ++r) {
            if (scores[r] <= least || rounded(scores[r]) <= bar) continue;
            const EpisodeMatch match{static_cast<std::uint32_t>(r), rounded(scores[r])};
            best.insert(std::ranges::upper_bound(best, match.similarity, std::greater{}, &EpisodeMatch::similarity),
                        match);
            if (best.size() > count) best.pop_back();
            if (best.size() == count) bar = best.back().similarity;
        }
    }
    return best;
}

}  // namespace

std::vector<Mixture> fit_ensemble(const EpisodeGrid& grid, MixtureOptions options, Executor& executor) {
    const std::uint64_t usable = grid.episodes() - std::ranges::count(grid.observed, 0U);
    const std::uint64_t first_k = options.k;
    options.restarts = 1;
    options.iterations = std::min<std::uint64_t>(options.iterations, 10);
    std::vector<Mixture> ensemble;
    for (std::size_t fit = 0; fit < ensemble_size; ++fit, ++options.seed) {
        options.k = std::min(first_k + 4 * fit, std::max(first_k, usable / 5));
        ensemble.push_back(fit_mixture(grid, options, executor).mixture);
    }
    return ensemble;
}

std::vector<Signature> find_signatures(const EpisodeGrid& grid, std::span<const Mixture> ensemble, Executor& executor) {
    std::vector<Signature> signatures(grid.episodes());
    std::uint32_t first = 0;
    for (const Mixture& mixture : ensemble) {
        const Memberships memberships = find_memberships(grid, mixture, executor);
        for (std::size_t n = 0; n < grid.episodes(); ++n) {
            if (grid.observed[n] == 0) continue;
            const std::span<const double> shares = memberships.of(n);
            double squares = 0;
            for (const double share : shares) squares += share < least_membership ? 0 : share * share;
            const double length = std::sqrt(squares * static_cast<double>(ensemble.size()));
            for (std::uint32_t c = 0; c < shares.size(); ++c) {
                if (shares[c] >= least_membership)
                    signatures[n].push_back({first + c, static_cast<float>(shares[c] / length)});
            }
        }
        first += narrow<std::uint32_t>(mixture.k());
    }
    return signatures;
}

std::vector<std::vector<EpisodeMatch>> find_matches(std::span<const Signature> queries,
                                                    std::span<const Signature> references,
                                                    std::span<const std::size_t> own, std::size_t count,
                                                    Executor& executor) {
    const Index index = invert(references);
    const auto of_block = [&](std::size_t block) {
        std::vector<std::vector<EpisodeMatch>> matches;
        std::vector<float> scores;
        for (std::size_t row = 0; row < rows_in_block(block, queries.size()); ++row) {
            const std::size_t query = block * episodes_per_block + row;
            scores.assign(references.size(), 0);
            for (const auto [component, weight] : queries[query]) {
                if (component >= index.size()) continue;
                for (const Posting posting : index[component]) scores[posting.reference] += weight * posting.weight;
            }
            if (own[query] < scores.size()) scores[own[query]] = 0;
            matches.push_back(best_of(scores, count));
        }
        return matches;
    };
    std::vector<std::vector<EpisodeMatch>> all;
    const Job job{
        .name = "Matching episodes", .tasks = divide_up(queries.size(), episodes_per_block), .resumable = true};
    for (auto& matches : executor.map(job, of_block)) std::ranges::move(matches, std::back_inserter(all));
    return all;
}

}  // namespace pathmine
