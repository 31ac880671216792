#include "episodes/maximisation.hpp"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>
#include <numeric>

namespace pathmine::mixture {
namespace {

/// Cholesky with pivoting, stopped when every entry of the kernel is met to ten digits.
std::vector<double> factor_kernel(const EpisodeWindow& window, const MixturePrior& prior) {
    const std::size_t bins = window.bins();
    const double step = window.bin_hours / prior.smoothing_in(window);
    std::vector<double> basis;
    std::vector<double> unexplained(bins, 1);
    while (basis.size() < bins * bins) {
        const std::size_t pivot = std::ranges::max_element(unexplained) - unexplained.begin();
        if (unexplained[pivot] < 1e-10) break;
        const double root = std::sqrt(unexplained[pivot]);
        std::vector<double> column(bins);
        for (std::size_t t = 0; t < bins; ++t) {
            const double distance = (static_cast<double>(t) - static_cast<double>(pivot)) * step;
            column[t] = std::exp(-distance * distance / 2);
        }
        for (std::size_t earlier = 0; earlier < basis.size(); earlier += bins) {
            for (std::size_t t = 0; t < bins; ++t) column[t] -= basis[earlier + t] * basis[earlier + pivot];
        }
        for (std::size_t t = 0; t < bins; ++t) {
            basis.push_back(column[t] / root);
            unexplained[t] -= basis.back() * basis.back();
        }
    }
    for (double& entry : basis) entry *= std::sqrt(prior.mean_variance);
    return basis;
}

}  // namespace

Maximisation::Maximisation(const EpisodeWindow& window, const MixturePrior& prior)
    : prior_(prior), bins_(window.bins()), basis_(factor_kernel(window, prior)) {}

double Maximisation::update(const Expectation& sums, Mixture& mixture, Executor& executor) const {
    double episodes = 0;
    for (std::size_t c = 0; c < mixture.k(); ++c) episodes += sums.episodes(c);
    for (std::size_t c = 0; c < mixture.k(); ++c) mixture.weights[c] = sums.episodes(c) / episodes;
    std::vector<double> log_priors(mixture.variances.size() / mixture.k());
    executor.for_each_here(log_priors.size(),
                           [&](std::size_t v, std::size_t) { log_priors[v] = update_variable(sums, v, mixture); });
    return std::accumulate(log_priors.begin(), log_priors.end(), 0.0);
}

// Dot products throughout: Eigen's matrix product orders its sums by the size of the processor's cache.
double Maximisation::update_variable(const Expectation& sums, std::size_t variable, Mixture& mixture) const {
    const auto bins = static_cast<Eigen::Index>(bins_);
    const auto columns = static_cast<Eigen::Index>(basis_.size() / bins_);
    const Eigen::Map<const Eigen::MatrixXd> basis(basis_.data(), bins, columns);
    Eigen::VectorXd counts(bins);
    Eigen::VectorXd totals(bins);
    Eigen::VectorXd weighted(bins);
    Eigen::VectorXd curve(bins);
    Eigen::VectorXd z(columns);
    Eigen::MatrixXd system = Eigen::MatrixXd::Zero(columns, columns);
    const std::size_t first = variable * bins_;
    double log_prior = 0;
    for (std::size_t c = 0; c < mixture.k(); ++c) {
        double& variance = mixture.variances[variable * mixture.k() + c];
        for (Eigen::Index t = 0; t < bins; ++t) {
            counts[t] = sums.count(first + t, c);
            totals[t] = sums.sum(first + t, c);
        }
        for (Eigen::Index j = 0; j < columns; ++j) {
            weighted = counts.cwiseProduct(basis.col(j));
            for (Eigen::Index i = j; i < columns; ++i) system(i, j) = weighted.dot(basis.col(i));
            system(j, j) += variance;
            z[j] = totals.dot(basis.col(j));
        }
        Eigen::LLT<Eigen::Ref<Eigen::MatrixXd>>(system).solveInPlace(z);
        curve.setZero();
        for (Eigen::Index j = 0; j < columns; ++j) curve += z[j] * basis.col(j);
        for (Eigen::Index t = 0; t < bins; ++t) mixture.means[(first + t) * mixture.k() + c] = curve[t];

        const double residual = sums.squares(variable, c) - 2 * curve.dot(totals) + counts.dot(curve.cwiseAbs2());
        const double readings = prior_.pseudo_readings + counts.sum();
        variance = std::max(readings > 0 ? (prior_.pseudo_readings + residual) / readings : 1, prior_.variance_floor);
        log_prior -= (z.squaredNorm() + prior_.pseudo_readings * (std::log(variance) + 1 / variance)) / 2;
    }
    return log_prior;
}

}  // namespace pathmine::mixture
