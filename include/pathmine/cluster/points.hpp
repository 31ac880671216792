#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "pathmine/cluster/dissimilarity.hpp"

namespace pathmine {

/// Distances between points, rounded to 2^-29 of the diagonal of their bounding box.
class PointDistances final : public Dissimilarity {
public:
    enum class Form : std::uint8_t {
        euclidean,
        /// Half the squared distance. Between centred rows of length one, that is one minus their correlation.
        half_squared,
    };

    /// `coordinates` holds one point after another, in canonical order; all are finite.
    PointDistances(std::vector<double> coordinates, std::size_t dimensions, Form form = Form::euclidean);

    [[nodiscard]] std::size_t size() const override { return coordinates_.size() / dimensions_; }
    [[nodiscard]] Distance bound() const override { return distance_limit; }
    [[nodiscard]] double unit() const override { return 1 / scale_; }

private:
    void compute(std::span<const Item> rows, std::span<const Item> columns, Tile& tile) const override;

    std::vector<double> coordinates_;
    std::size_t dimensions_;
    Form form_;
    double scale_ = 1;
};

}  // namespace pathmine
