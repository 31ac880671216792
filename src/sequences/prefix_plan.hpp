#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "pathmine/cluster/dissimilarity.hpp"
#include "pathmine/data/sequences.hpp"

namespace pathmine {

/// A walk through the trie of a tile's rows. Kernels read a row's states from left to right, so what they know after a
/// prefix serves every row that starts with it; in weekly pathways that is about two fifths of the work.
struct PrefixPlan {
    static constexpr std::uint32_t no_row = UINT32_MAX;

    /// Starts from the work saved in `slot` (0 holds the empty prefix) and reads on. Then it either ends a row, or is
    /// saved in the next slot.
    struct Step {
        const State* sequence;
        std::uint32_t begin;
        std::uint32_t end;
        std::uint32_t slot;
        std::uint32_t row;
    };

    /// `sequences` is in dictionary order.
    PrefixPlan(const SequenceList& sequences, std::span<const Item> rows);

    std::vector<Step> steps;
    std::size_t slots = 1;
};

}  // namespace pathmine
