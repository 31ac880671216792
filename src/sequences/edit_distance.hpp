#pragma once

#include <cstddef>
#include <span>
#include <utility>

#include "pathmine/cluster/dissimilarity.hpp"
#include "sequences/gains.hpp"

namespace pathmine {

/// Optimal matching and all its variants, by one recurrence with a pair in each lane of 8, 16 or 32 bits.
class EditDistance final : public Dissimilarity {
public:
    EditDistance(const SequenceList& sequences, EditCosts costs) : gains_(sequences, std::move(costs)) {}

    [[nodiscard]] std::size_t size() const override { return gains_.tokens.size(); }
    [[nodiscard]] Distance bound() const override { return gains_.largest_total; }
    [[nodiscard]] double unit() const override { return 1 / gains_.scale; }

private:
    void compute(std::span<const Item> rows, std::span<const Item> columns, Tile& tile) const override;

    Gains gains_;
};

}  // namespace pathmine
