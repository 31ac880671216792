#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "cluster/forest.hpp"

namespace pathmine {

/// A present cluster, by its place in `Forest::roots`.
using Position = std::uint32_t;

/// The present clusters in blocks of about a tile's side. If the measure has sketches, each block holds clusters whose
/// sketches are close, and most clusters of two blocks can be shown to be too far apart to matter.
class Blocks {
public:
    /// While every cluster is an item, no block holds more than `Tile::side`.
    Blocks(const Forest& forest, std::span<const Node> roots, const Sketches& sketches, Distance bound);

    [[nodiscard]] std::size_t size() const { return blocks_.size(); }
    /// In rising order.
    [[nodiscard]] std::span<const Position> operator[](std::size_t block) const { return blocks_[block].positions; }

    /// Splits a block into those that may be linked to some cluster of `other` at no more than their own limit, and
    /// the rest. `limits` are by position.
    void split_by_reach(std::size_t block, std::size_t other, std::span<const double> limits,
                        std::vector<Position>& reaching, std::vector<Position>& rest) const;

private:
    struct Block {
        std::vector<Position> positions;
        std::vector<float> means = {};  ///< By dimension and cluster.
        std::vector<float> offsets = {};
        std::vector<float> spreads = {};
        std::array<float, Sketches::most_dimensions> low = {};
        std::array<float, Sketches::most_dimensions> high = {};
        float most_offset = 0;
        float most_spread = 0;
    };

    void describe(Block& block, const Forest& forest, std::span<const Node> roots, std::span<const float> means) const;

    std::size_t dimensions_;
    bool squared_;
    float rounding_;  ///< Of a distance between sketches, in floats.
    std::vector<Block> blocks_;
};

}  // namespace pathmine
