#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <tuple>
#include <vector>

#include "pathmine/episodes/mixture.hpp"

namespace pathmine {

/// Three models of a binary outcome. The logistic ones take each variable's least and greatest reading, standardised
/// and capped; a variable that was never measured counts as average. Their coefficients start with the intercept.
struct RiskModel {
    std::vector<double> rates = {};  ///< By cluster, with one episode at the overall rate added to each.
    std::vector<double> feature_means = {};
    std::vector<double> feature_sds = {};
    std::vector<double> common = {};      ///< One logistic model for everybody.
    std::vector<double> by_cluster = {};  ///< One for each cluster in turn, shrunk towards `common`.
    double ridge = 0;                     ///< Of that shrinkage.

    auto fields() { return std::tie(rates, feature_means, feature_sds, common, by_cluster, ridge); }
};

/// What the outcome models know of all episodes.
struct RiskInput {
    const Memberships& memberships;
    std::span<const double> extremes;  ///< See `find_extremes`.
};

/// Fits the episodes whose outcome is 0 or 1, and not NaN. The shrinkage is chosen among them by cross-validated log
/// loss, so clusters that tell nothing fall back on the common model. Collective.
[[nodiscard]] RiskModel fit_risk_model(const RiskInput& input, std::span<const double> outcomes, std::uint64_t seed,
                                       Executor& executor);

/// An episode's probability of the outcome under each model.
struct EpisodeRisk {
    double baseline = 0;
    double bernoulli = 0;
    double logistic = 0;
};
[[nodiscard]] EpisodeRisk predict_risk(const RiskModel& model, const RiskInput& input, std::size_t episode);

/// The negative log likelihood of one outcome; finite even for a risk of 0 or 1.
[[nodiscard]] double log_loss(double risk, double outcome);

}  // namespace pathmine
