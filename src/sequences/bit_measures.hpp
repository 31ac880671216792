#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "pathmine/cluster/dissimilarity.hpp"
#include "pathmine/data/sequences.hpp"

namespace pathmine {

/// Sequences with a bit for each period: one plane marks the periods present, and one holds each bit of the state.
struct BitPlanes {
    BitPlanes(const SequenceList& list, std::size_t state_count);

    const SequenceList& sequences;
    std::size_t states;
    std::size_t longest;
    std::size_t word_bits;  ///< 64 if one word will do; else 63, which leaves room for a carry.
    std::size_t words;
    std::size_t planes;
    std::vector<std::uint64_t> bits;  ///< By sequence, word and plane.
};

/// LCS by bit-parallel addition (Crochemore et al. 2001; Hyyro 2004), or Hamming with unit costs by counting bits.
/// A pair takes one SIMD lane; LCS costs four operations for each period and word.
class BitMeasure final : public Dissimilarity {
public:
    enum class Kind : std::uint8_t { lcs, hamming };

    BitMeasure(const SequenceList& sequences, std::size_t states, Kind kind)
        : planes_(sequences, states), kind_(kind) {}

    [[nodiscard]] std::size_t size() const override { return planes_.sequences.size(); }
    [[nodiscard]] Distance bound() const override {
        return static_cast<Distance>(planes_.longest * (kind_ == Kind::lcs ? 2 : 1));
    }
    [[nodiscard]] double unit() const override { return 1; }

private:
    void compute(std::span<const Item> rows, std::span<const Item> columns, Tile& tile) const override;

    BitPlanes planes_;
    Kind kind_;
};

}  // namespace pathmine
