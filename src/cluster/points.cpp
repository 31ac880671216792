#include "pathmine/cluster/points.hpp"

#include <algorithm>
#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cluster/points.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace pathmine::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// One pair a lane, so each sum runs over the dimensions in one order at every width.
void point_tile(const double* points, std::size_t dimensions, bool root, double scale, std::span<const Item> rows,
                std::span<const Item> columns, Tile& tile) {
    constexpr std::size_t vectors = 8;
    const hn::ScalableTag<double> d;
    const hn::Rebind<std::int32_t, decltype(d)> whole;
    const std::size_t lanes = hn::Lanes(d);
    const std::size_t width = vectors * lanes;
    std::vector<double> block(dimensions * width);
    for (std::size_t first = 0; first < columns.size(); first += width) {
        for (std::size_t c = 0; c < std::min(width, columns.size() - first); ++c) {
            for (std::size_t x = 0; x < dimensions; ++x)
                block[x * width + c] = points[columns[first + c] * dimensions + x];
        }
        for (std::size_t r = 0; r < rows.size(); ++r) {
            hn::Vec<decltype(d)> sums[vectors];
            for (auto& sum : sums) sum = hn::Zero(d);
            for (std::size_t x = 0; x < dimensions; ++x) {
                const auto own = hn::Set(d, points[rows[r] * dimensions + x]);
                for (std::size_t v = 0; v < vectors; ++v) {
                    const auto gap = hn::Sub(own, hn::LoadU(d, &block[x * width + v * lanes]));
                    sums[v] = hn::Add(sums[v], hn::Mul(gap, gap));
                }
            }
            for (std::size_t v = 0; v < vectors; ++v) {
                const auto scaled = hn::Mul(root ? hn::Sqrt(sums[v]) : sums[v], hn::Set(d, scale));
                hn::StoreU(hn::DemoteTo(whole, hn::Add(scaled, hn::Set(d, 0.5))), whole,
                           reinterpret_cast<std::int32_t*>(tile[r] + first + v * lanes));
            }
        }
    }
}

}  // namespace pathmine::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pathmine {

HWY_EXPORT(point_tile);

PointDistances::PointDistances(std::vector<double> coordinates, std::size_t dimensions, Form form)
    : coordinates_(std::move(coordinates)), dimensions_(dimensions), form_(form) {
    double diagonal = 0;
    for (std::size_t x = 0; x < dimensions_ && !coordinates_.empty(); ++x) {
        double least = coordinates_[x];
        double most = least;
        for (std::size_t at = x; at < coordinates_.size(); at += dimensions_) {
            least = std::min(least, coordinates_[at]);
            most = std::max(most, coordinates_[at]);
        }
        diagonal += (most - least) * (most - least);
    }
    const double largest = form == Form::euclidean ? std::sqrt(diagonal) : diagonal / 2;
    if (largest > 0) scale_ = std::ldexp(1.0, std::ilogb((distance_limit - 1) / largest));
}

void PointDistances::compute(std::span<const Item> rows, std::span<const Item> columns, Tile& tile) const {
    const bool root = form_ == Form::euclidean;
    HWY_DYNAMIC_DISPATCH(point_tile)
    (coordinates_.data(), dimensions_, root, root ? scale_ : scale_ / 2, rows, columns, tile);
}

}  // namespace pathmine
#endif
