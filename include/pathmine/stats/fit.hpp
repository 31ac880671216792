#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace pathmine {

/// The columns of a design matrix, all of one length.
using Predictors = std::vector<std::span<const double>>;

class SquareMatrix {
public:
    explicit SquareMatrix(std::size_t size = 0) : size_(size), cells_(size * size) {}

    [[nodiscard]] std::size_t size() const { return size_; }
    [[nodiscard]] double& operator()(std::size_t row, std::size_t column) { return cells_[row * size_ + column]; }
    [[nodiscard]] double operator()(std::size_t row, std::size_t column) const { return cells_[row * size_ + column]; }

private:
    std::size_t size_;
    std::vector<double> cells_;
};

enum class Estimability : std::uint8_t {
    finite,
    collinear,  ///< Constant, or determined by the columns before it. The coefficient stays at its start.
    separated,  ///< The likelihood rises without end. The coefficient is where the search stopped, and still predicts.
};

/// A coefficient with its standard error, the 95% limits of its ratio, and Wald's p.
struct Effect {
    double coefficient;
    double se;
    double ratio;
    double lower;
    double upper;
    double p;
};

/// A model at its maximum likelihood.
struct Fit {
    std::vector<double> coefficients;
    std::vector<Estimability> status;
    SquareMatrix covariance;
    double log_likelihood = 0;        ///< Less any penalty.
    double start_log_likelihood = 0;  ///< Where the search began.

    /// All NaN unless the coefficient is finite.
    [[nodiscard]] Effect effect(std::size_t index) const;
};

/// A statistic with a chi-squared distribution. With no degrees of freedom, p is NaN.
struct ChiSquaredTest {
    double statistic = 0;
    std::size_t df = 0;

    [[nodiscard]] double p() const;
};

}  // namespace pathmine
