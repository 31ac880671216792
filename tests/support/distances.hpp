#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include "pathmine/cluster/dissimilarity.hpp"

namespace pathmine::test {

/// A matrix held whole.
class StoredDistances final : public Dissimilarity {
public:
    /// `distance(i, j)` is asked for i < j.
    StoredDistances(std::size_t size, const std::function<Distance(Item, Item)>& distance);

    [[nodiscard]] Distance at(std::size_t i, std::size_t j) const { return cells_[i * size_ + j]; }
    [[nodiscard]] std::size_t size() const override { return size_; }
    [[nodiscard]] Distance bound() const override { return bound_; }
    [[nodiscard]] double unit() const override { return 1; }

private:
    void compute(std::span<const Item> rows, std::span<const Item> columns, Tile& tile) const override;

    std::size_t size_;
    Distance bound_ = 0;
    std::vector<Distance> cells_;
};

[[nodiscard]] StoredDistances distances_on_a_line(const std::vector<Distance>& points);

/// Runs `check` once for each instruction set that this machine and this build have in common.
void on_every_simd_target(const std::function<void()>& check);

}  // namespace pathmine::test
