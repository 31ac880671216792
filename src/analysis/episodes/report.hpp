#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "analysis/episodes/outcomes.hpp"
#include "pathmine/episodes/similarity.hpp"
#include "pathmine/episodes/validation.hpp"

// The tables and report sections of `episodes`, and of `assign` for its models. None of these is collective.
namespace pathmine::episodes {

[[nodiscard]] inline std::string cluster_name(std::size_t cluster) {
    return "Cluster " + std::to_string(cluster + 1);
}

/// The readings: what was screened, how sparse they are, and how long the episodes last.
[[nodiscard]] Results report_readings(const EpisodeSource& source, const EpisodeGrid& grid,
                                      std::span<const ScreeningCount> screened,
                                      std::span<const RunningMoments> by_cluster);

/// The distinct patients of each cluster, and then of all. With no `patient_of`, each episode is one.
[[nodiscard]] Integers count_patients(const Memberships& memberships, std::span<const std::uint32_t> patient_of);

/// Each episode's cluster, and the clusters' sizes.
[[nodiscard]] Results report_clusters(const Episodes& episodes, const Memberships& memberships,
                                      const Integers& patients);
/// `by_cluster` are the grid's moments by cell and cluster.
[[nodiscard]] Results report_profiles(const Episodes& episodes, const EpisodeScale& scale, const Mixture& mixture,
                                      std::span<const RunningMoments> by_cluster, const Integers& patients);
[[nodiscard]] Results report_fit(const RecipeFit& fit, const HeldOutChoice& ks, const EpisodeWindow& window,
                                 std::size_t patients);

/// Outcome rates and the mix of categories, by cluster.
[[nodiscard]] Results report_outcomes(const Outcomes& outcomes, const Memberships& memberships);
/// `risks` are for each k from `least_k`.
[[nodiscard]] Results report_prediction(const Episodes& episodes, const EpisodeFolds& folds,
                                        std::span<const std::vector<EpisodeRisk>> risks, std::size_t least_k,
                                        std::size_t k);

[[nodiscard]] Table matches_table(const Episodes& episodes, std::span<const std::vector<EpisodeMatch>> matches,
                                  std::span<const std::string> reference_ids);
/// What `assign --similar` needs of the fitted episodes. It is kept apart from the model, because it names them.
[[nodiscard]] Table signatures_table(const Episodes& episodes, std::span<const Signature> signatures);

}  // namespace pathmine::episodes
