#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "pathmine/cluster/dissimilarity.hpp"
#include "pathmine/data/sequences.hpp"

namespace pathmine {

/// The two lengths less twice the longest common prefix, or suffix.
class CommonPrefix final : public Dissimilarity {
public:
    CommonPrefix(const SequenceList& sequences, bool from_the_end);

    [[nodiscard]] std::size_t size() const override { return sorted_.size(); }
    [[nodiscard]] Distance bound() const override { return bound_; }
    [[nodiscard]] double unit() const override { return 1; }

private:
    void compute(std::span<const Item> rows, std::span<const Item> columns, Tile& tile) const override;

    SequenceList sorted_;      ///< As they are read, and in that dictionary order.
    std::vector<Item> place_;  ///< Of each item among them.
    Distance bound_;
};

}  // namespace pathmine
