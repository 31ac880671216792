#include "trends/noise_prior.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <numeric>

namespace pathmine::trends {
namespace {

constexpr int centres = 2 * grid_size - 1;  // Half a grid step apart.
constexpr double negligible = 7;            // In log posterior, below the best candidate.

// The first of each stands for "none".
constexpr std::array spreads = {0.015, 0.08, 0.12, 0.17, 0.23, 0.3, 0.4, 0.55, 0.8};
constexpr std::array outlier_shares = {1e-6, 0.003, 0.02, 0.08, 0.25};
using Scores = std::array<double, outlier_shares.size()>;

Grid normal_density(int centre, double spread) {
    Grid density{};
    double total = 0;
    for (std::size_t g = 0; g < grid_size; ++g) {
        const double distance = (static_cast<double>(g) - centre / 2.0) * grid_step / spread;
        if (std::abs(distance) < 5) total += density[g] = static_cast<float>(std::exp(-distance * distance / 2));
    }
    for (float& value : density) value /= static_cast<float>(total);
    return density;
}

/// The log posterior of a normal density with each share of outliers.
class Scorer {
public:
    explicit Scorer(std::span<const Grid> likelihoods) : areas_(likelihoods.size()), by_point_(grid_size * areas_) {
        for (std::size_t i = 0; i < areas_; ++i) {
            for (std::size_t g = 0; g < grid_size; ++g) by_point_[g * areas_ + i] = likelihoods[i][g];
            as_outlier_.push_back(std::accumulate(likelihoods[i].begin(), likelihoods[i].end(), 0.0) / grid_size);
        }
    }

    Scores operator()(int centre, double spread) const {
        const Grid density = normal_density(centre, spread);
        std::vector<float> as_usual(areas_);
        for (std::size_t g = 0; g < grid_size; ++g) {
            if (density[g] == 0) continue;
            for (std::size_t i = 0; i < areas_; ++i) as_usual[i] += density[g] * by_point_[g * areas_ + i];
        }
        // Changes that the spline misses look like autocorrelation in a few areas. That false evidence of unequal
        // coefficients grows with the areas, and costs short series their power, so the prior odds fall with them.
        const double odds = 0.1 * std::exp(-std::min(static_cast<double>(areas_), 900.0) / 150);
        Scores scores{};
        for (std::size_t s = 0; s < scores.size(); ++s) {
            const double share = outlier_shares[s];
            // The centre has the arcsine law, the reference prior of an AR(1) coefficient.
            double product =
                (spread == spreads[0] ? 1 : odds) * (s == 0 ? 1 : odds / 100) / std::cosh(z_at(centre / 2.0));
            for (std::size_t i = 0; i < areas_; ++i) {
                product *= (1 - share) * as_usual[i] + share * as_outlier_[i];
                if (product > 1e-250) continue;
                scores[s] += std::log(product);
                product = 1;
            }
            scores[s] += std::log(product);
        }
        return scores;
    }

private:
    std::size_t areas_;
    std::vector<float> by_point_;
    std::vector<double> as_outlier_;
};

/// Scores the centres that matter for one spread: a coarse scan, a climb, and then both slopes of the peak.
std::map<int, Scores> explore(const Scorer& scorer, double spread) {
    std::map<int, Scores> seen;
    const auto height = [&](int centre) {
        if (centre < 0 || centre >= centres) return -std::numeric_limits<double>::infinity();
        if (!seen.contains(centre)) seen[centre] = scorer(centre, spread);
        return std::ranges::max(seen[centre]);
    };
    int peak = 0;
    for (int centre = 0; centre < centres; centre += 16) peak = std::ranges::max({peak, centre}, {}, height);
    for (int stride = 8; stride > 0; stride /= 2)
        peak = std::ranges::max({peak, peak - stride, peak + stride}, {}, height);
    for (const int direction : {-1, 1}) {
        for (int centre = peak; height(centre) > height(peak) - negligible;) centre += direction;
    }
    return seen;
}

}  // namespace

NoisePrior::NoisePrior(std::span<const Grid> likelihoods) {
    const Scorer scorer(likelihoods);
    std::vector<std::map<int, Scores>> by_spread;
    double best = -std::numeric_limits<double>::infinity();
    for (double spread : spreads) {
        for (const auto& [centre, scores] : by_spread.emplace_back(explore(scorer, spread)))
            best = std::max(best, std::ranges::max(scores));
    }
    for (std::size_t spread = 0; spread < spreads.size(); ++spread) {
        for (const auto& [centre, scores] : by_spread[spread]) {
            for (std::size_t s = 0; s < scores.size(); ++s) {
                if (scores[s] < best - negligible) continue;
                Grid density = normal_density(centre, spreads[spread]);
                const double share = outlier_shares[s];
                for (float& value : density) value = static_cast<float>((1 - share) * value + share / grid_size);
                candidates_.push_back({density, std::exp(scores[s] - best)});
            }
        }
    }
}

Grid NoisePrior::posterior(const Grid& likelihood) const {
    Grid sum{};
    for (const auto& [density, weight] : candidates_) {
        const float marginal = std::transform_reduce(density.begin(), density.end(), likelihood.begin(), 0.0F);
        const auto factor = static_cast<float>(weight / marginal);
        for (std::size_t g = 0; g < grid_size; ++g) sum[g] += factor * density[g];
    }
    for (std::size_t g = 0; g < grid_size; ++g) sum[g] *= likelihood[g];
    const float total = std::accumulate(sum.begin(), sum.end(), 0.0F);
    for (float& value : sum) value /= total;
    return sum;
}

NoiseSummary NoisePrior::summary() const {
    Grid flat{};
    flat.fill(1);
    const Grid density = posterior(flat);
    const auto quantile = [&](double share) {
        std::size_t g = 0;
        for (; g + 1 < grid_size && share > density[g]; ++g) share -= density[g];
        return std::tanh(z_at(static_cast<double>(g) - 0.5 + share / density[g]));
    };
    return {quantile(0.5), quantile(0.05), quantile(0.95)};
}

}  // namespace pathmine::trends
