#include "support/distances.hpp"

#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <algorithm>

namespace pathmine::test {

StoredDistances::StoredDistances(std::size_t size, const std::function<Distance(Item, Item)>& distance)
    : size_(size), cells_(size * size) {
    for (Item i = 0; i < size; ++i) {
        for (Item j = i + 1; j < size; ++j) {
            cells_[i * size + j] = cells_[j * size + i] = distance(i, j);
            bound_ = std::max(bound_, at(i, j));
        }
    }
}

void StoredDistances::compute(std::span<const Item> rows, std::span<const Item> columns, Tile& tile) const {
    for (std::size_t r = 0; r < rows.size(); ++r) {
        for (std::size_t c = 0; c < columns.size(); ++c) tile[r][c] = at(rows[r], columns[c]);
    }
}

StoredDistances distances_on_a_line(const std::vector<Distance>& points) {
    return {points.size(),
            [&](Item i, Item j) { return std::max(points[i], points[j]) - std::min(points[i], points[j]); }};
}

void on_every_simd_target(const std::function<void()>& check) {
    for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
        SCOPED_TRACE(hwy::TargetName(target));
        hwy::SetSupportedTargetsForTest(target);
        check();
    }
    hwy::SetSupportedTargetsForTest(0);
}

}  // namespace pathmine::test
