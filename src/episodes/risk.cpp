#include "pathmine/episodes/risk.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "pathmine/core/random.hpp"
#include "pathmine/stats/logistic.hpp"

namespace pathmine {
namespace {

// A ridge r is a normal prior of variance 1 / r on a log odds ratio.
constexpr double common_ridge = 10;
constexpr double intercept_ridge = 4;
constexpr std::array<double, 4> ridges = {20, 100, 500, 2500};
constexpr std::size_t inner_folds = 3;
constexpr std::uint64_t inner_stream = 2ULL << 40U;
/// An episode with a smaller share in a cluster is left out of its fit.
constexpr double least_share = 1e-6;
/// In standard deviations. Extremes have long tails, whose few episodes would otherwise set a slope.
constexpr double farthest_feature = 3;

using Coefficients = std::vector<double>;

std::vector<double> features_of(const RiskModel& model, std::span<const double> extremes, std::size_t episode) {
    std::vector<double> features(model.feature_means.size());
    for (std::size_t j = 0; j < features.size(); ++j) {
        const double value = extremes[episode * features.size() + j];
        if (model.feature_sds[j] > 0 && !std::isnan(value))
            features[j] = std::clamp((value - model.feature_means[j]) / model.feature_sds[j], -farthest_feature,
                                     farthest_feature);
    }
    return features;
}

double mixed_risk(std::span<const double> by_cluster, std::span<const double> shares,
                  std::span<const double> features) {
    const std::size_t width = features.size() + 1;
    double risk = 0;
    for (std::size_t c = 0; c < shares.size(); ++c) {
        if (shares[c] > 0) risk += shares[c] * logistic_probability(by_cluster.subspan(c * width, width), features);
    }
    return std::min(risk, 1.0);
}

struct Case {
    std::vector<double> features;
    std::span<const double> shares;
    double outcome;
    std::size_t fold;
};

/// The cases outside one inner fold, as columns with the weights `weight_of` gives them.
class Design {
public:
    template <class Weight>
    Design(const std::vector<Case>& cases, std::size_t left_out, const Weight& weight_of)
        : columns_(cases.front().features.size()) {
        for (const Case& each : cases) {
            if (each.fold == left_out || weight_of(each) < least_share) continue;
            for (std::size_t j = 0; j < columns_.size(); ++j) columns_[j].push_back(each.features[j]);
            outcomes_.push_back(each.outcome);
            weights_.push_back(weight_of(each));
        }
    }

    [[nodiscard]] Coefficients fit(const LogisticOptions& options) const {
        if (outcomes_.empty()) return options.centre;
        return fit_logistic({Predictors(columns_.begin(), columns_.end()), {outcomes_}, weights_}, options)
            .coefficients;
    }

private:
    std::vector<std::vector<double>> columns_;
    std::vector<double> outcomes_;
    std::vector<double> weights_;
};

Coefficients fit_common(const std::vector<Case>& cases, std::size_t left_out, double rate) {
    Coefficients centre(cases.front().features.size() + 1);
    centre[0] = std::log(rate / (1 - rate));
    return Design(cases, left_out, [](const Case&) { return 1.0; }).fit({common_ridge, 0.01, centre});
}

/// For each ridge, the coefficients of all clusters in turn.
std::vector<Coefficients> fit_clusters(const std::vector<Case>& cases, std::size_t left_out, const Coefficients& common,
                                       std::span<const double> candidates, Executor& executor) {
    const auto of_cluster = [&](std::size_t c) {
        const Design design(cases, left_out, [c](const Case& each) { return each.shares[c]; });
        std::vector<Coefficients> fits;
        for (const double ridge : candidates) fits.push_back(design.fit({ridge, intercept_ridge, common}));
        return fits;
    };
    std::vector<Coefficients> joined(candidates.size());
    for (const auto& fits :
         executor.map({"Fitting outcome models", cases.front().shares.size(), Placement::owner}, of_cluster)) {
        for (std::size_t r = 0; r < fits.size(); ++r) joined[r].insert(joined[r].end(), fits[r].begin(), fits[r].end());
    }
    return joined;
}

double choose_ridge(const std::vector<Case>& cases, double rate, Executor& executor) {
    const auto commons = executor.map({"Fitting outcome models", inner_folds, Placement::owner},
                                      [&](std::size_t fold) { return fit_common(cases, fold, rate); });
    std::array<double, ridges.size()> losses{};
    for (std::size_t fold = 0; fold < inner_folds; ++fold) {
        const std::vector<Coefficients> fits = fit_clusters(cases, fold, commons[fold], ridges, executor);
        for (const Case& each : cases) {
            for (std::size_t r = 0; each.fold == fold && r < ridges.size(); ++r)
                losses[r] += log_loss(mixed_risk(fits[r], each.shares, each.features), each.outcome);
        }
    }
    return ridges[std::ranges::min_element(losses) - losses.begin()];
}

void fit_feature_scale(const RiskInput& input, std::span<const std::size_t> known, RiskModel& model) {
    std::vector<RunningMoments> moments(input.extremes.size() / input.memberships.episodes());
    for (const std::size_t n : known) {
        for (std::size_t j = 0; j < moments.size(); ++j) {
            if (const double value = input.extremes[n * moments.size() + j]; !std::isnan(value))
                moments[j].add({1, value});
        }
    }
    for (const RunningMoments& feature : moments) {
        model.feature_means.push_back(feature.mean);
        model.feature_sds.push_back(feature.sd());
    }
}

std::vector<double> cluster_rates(const std::vector<Case>& cases, double rate) {
    std::vector<double> events(cases.front().shares.size(), rate);
    std::vector<double> sizes(events.size(), 1);
    for (const Case& each : cases) {
        for (std::size_t c = 0; c < events.size(); ++c) {
            events[c] += each.shares[c] * each.outcome;
            sizes[c] += each.shares[c];
        }
    }
    std::ranges::transform(events, sizes, events.begin(), std::divides{});
    return events;
}

}  // namespace

RiskModel fit_risk_model(const RiskInput& input, std::span<const double> outcomes, std::uint64_t seed,
                         Executor& executor) {
    const Phase phase = executor.phase("outcome models");
    std::vector<std::size_t> known;
    double events = 0;
    for (std::size_t n = 0; n < outcomes.size(); ++n) {
        if (std::isnan(outcomes[n])) continue;
        known.push_back(n);
        events += outcomes[n];
    }
    const double rate = events / static_cast<double>(known.size());
    RandomStream(seed, inner_stream).shuffle(known);
    std::ranges::stable_partition(known, [&](std::size_t n) { return outcomes[n] == 1; });

    RiskModel model;
    fit_feature_scale(input, known, model);
    std::vector<Case> cases;
    for (const std::size_t n : known)
        cases.push_back(
            {features_of(model, input.extremes, n), input.memberships.of(n), outcomes[n], cases.size() % inner_folds});
    model.rates = cluster_rates(cases, rate);
    model.by_cluster = model.common = fit_common(cases, inner_folds, rate);
    if (input.memberships.k == 1) return model;
    model.ridge = choose_ridge(cases, rate, executor);
    model.by_cluster = fit_clusters(cases, inner_folds, model.common, {&model.ridge, 1}, executor).front();
    return model;
}

EpisodeRisk predict_risk(const RiskModel& model, const RiskInput& input, std::size_t episode) {
    const std::vector<double> features = features_of(model, input.extremes, episode);
    const std::span<const double> shares = input.memberships.of(episode);
    return {logistic_probability(model.common, features),
            std::inner_product(shares.begin(), shares.end(), model.rates.begin(), 0.0),
            mixed_risk(model.by_cluster, shares, features)};
}

double log_loss(double risk, double outcome) {
    return -std::log(std::max(outcome == 1 ? risk : 1 - risk, 1e-15));
}

}  // namespace pathmine
