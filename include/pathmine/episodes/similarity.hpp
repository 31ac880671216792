#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "pathmine/episodes/mixture.hpp"

namespace pathmine {

/// One mixture only says whether two episodes share a cluster. Quick fits from different starts, with ever more
/// clusters from the given k upwards, grade the answer. Collective.
[[nodiscard]] std::vector<Mixture> fit_ensemble(const EpisodeGrid& grid, MixtureOptions options, Executor& executor);

struct SignatureEntry {
    std::uint32_t component;  ///< Counts through the clusters of all mixtures.
    float weight;
};

/// An episode's memberships under each mixture, without those below 0.001, scaled so that the product of two
/// signatures is the mean cosine of their memberships. Empty for an episode with no value.
using Signature = std::vector<SignatureEntry>;

/// Collective.
[[nodiscard]] std::vector<Signature> find_signatures(const EpisodeGrid& grid, std::span<const Mixture> ensemble,
                                                     Executor& executor);

struct EpisodeMatch {
    std::uint32_t reference;
    float similarity;  ///< Above 0, and at most 1.
};

/// The `count` most similar references of each query, best first; ties go to the earlier reference. `own[q]` is the
/// reference that query q must not match, if there is such. An inverted index visits only pairs that share a cluster,
/// and memory is linear. Collective.
[[nodiscard]] std::vector<std::vector<EpisodeMatch>> find_matches(std::span<const Signature> queries,
                                                                  std::span<const Signature> references,
                                                                  std::span<const std::size_t> own, std::size_t count,
                                                                  Executor& executor);

}  // namespace pathmine
