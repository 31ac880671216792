#include "pathmine/stats/logistic.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "stats/kernels.hpp"
#include "stats/newton.hpp"

namespace pathmine {
namespace {

using Block = std::array<double, block_rows>;

/// The unpenalised likelihood, summed over blocks of rows.
class Likelihood {
public:
    explicit Likelihood(const LogisticData& data) : data_(data), probabilities_(data.outcomes.size()) { ones_.fill(1); }

    Derivatives operator()(std::span<const double> coefficients) {
        Derivatives sums(coefficients.size());
        const std::size_t rows = data_.outcomes.front().size();
        for (std::size_t first = 0; first < rows; first += block_rows) {
            const std::size_t count = std::min(block_rows, rows - first);
            x_ = slice(data_.predictors, first, count);
            x_.emplace(x_.begin(), ones_.data(), count);
            y_ = slice(data_.outcomes, first, count);
            weights_ = data_.weights.empty() ? x_.front() : data_.weights.subspan(first, count);
            sums.value += predict(coefficients);
            for (std::size_t a = 0; a < y_.size(); ++a) add_class(a, sums);
        }
        return sums;
    }

private:
    /// Fills `probabilities_` and returns the block's log-likelihood.
    double predict(std::span<const double> coefficients) {
        const std::size_t count = weights_.size();
        Block top{};  // Each row's largest linear predictor, which is taken off so that nothing overflows.
        double value = 0;
        for (std::size_t a = 0; a < y_.size(); ++a) {
            Block& linear = probabilities_[a];
            combine(x_, coefficients.subspan(a * x_.size()), {linear.data(), count});
            for (std::size_t i = 0; i < count; ++i) {
                top[i] = std::max(top[i], linear[i]);
                value += weights_[i] * y_[a][i] * linear[i];
            }
        }
        Block total;
        std::ranges::transform(top, total.begin(), std::negate{});
        exponentiate({total.data(), count});
        for (Block& odds : probabilities_) {
            for (std::size_t i = 0; i < count; ++i) odds[i] -= top[i];
            exponentiate({odds.data(), count});
            for (std::size_t i = 0; i < count; ++i) total[i] += odds[i];
        }
        for (Block& odds : probabilities_) {
            for (std::size_t i = 0; i < count; ++i) odds[i] /= total[i];
        }
        for (std::size_t i = 0; i < count; ++i) value -= weights_[i] * (top[i] + std::log(total[i]));
        return value;
    }

    void add_class(std::size_t a, Derivatives& sums) const {
        const std::size_t width = x_.size();
        Block block;
        const std::span<double> factors(block.data(), weights_.size());
        for (std::size_t i = 0; i < factors.size(); ++i) factors[i] = weights_[i] * (y_[a][i] - probabilities_[a][i]);
        add_products(x_, factors, std::span(sums.score).subspan(a * width));
        for (std::size_t b = 0; b <= a; ++b) {
            for (std::size_t i = 0; i < factors.size(); ++i)
                factors[i] = weights_[i] * probabilities_[a][i] * ((a == b ? 1 : 0) - probabilities_[b][i]);
            SquareMatrix part(width);
            add_cross_products(x_, factors, part);
            for (std::size_t j = 0; j < width; ++j) {
                for (std::size_t k = 0; k < width; ++k) {
                    sums.information(a * width + j, b * width + k) += part(j, k);
                    if (a != b) sums.information(b * width + k, a * width + j) += part(j, k);
                }
            }
        }
    }

    const LogisticData& data_;
    Block ones_;
    std::vector<Block> probabilities_;
    // Of the present block.
    Predictors x_;
    Predictors y_;
    std::span<const double> weights_;
};

}  // namespace

Fit fit_logistic(const LogisticData& data, const LogisticOptions& options) {
    const std::size_t width = data.predictors.size() + 1;
    std::vector<double> reach(width * data.outcomes.size(), 1);
    for (std::size_t j = 1; j < width; ++j) {
        reach[j] = 0;
        for (const double value : data.predictors[j - 1]) reach[j] = std::max(reach[j], std::abs(value));
    }
    for (std::size_t j = width; j < reach.size(); ++j) reach[j] = reach[j - width];
    std::vector<double> centre = options.centre;
    centre.resize(reach.size());

    Likelihood likelihood(data);
    const auto penalised = [&](std::span<const double> coefficients) {
        Derivatives at = likelihood(coefficients);
        for (std::size_t j = 0; j < centre.size(); ++j) {
            const double ridge = j % width == 0 ? options.intercept_ridge : options.ridge;
            const double distance = coefficients[j] - centre[j];
            at.value -= ridge / 2 * distance * distance;
            at.score[j] -= ridge * distance;
            at.magnitude[j] = at.information(j, j) += ridge;
        }
        return at;
    };
    return maximise(penalised, centre, reach);
}

double logistic_probability(std::span<const double> coefficients, std::span<const double> row) {
    return 1 / (1 + std::exp(-std::inner_product(row.begin(), row.end(), coefficients.begin() + 1, coefficients[0])));
}

}  // namespace pathmine
