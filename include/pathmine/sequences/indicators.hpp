#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "pathmine/data/sequences.hpp"

namespace pathmine {

/// A run of one state.
struct Spell {
    State state;
    std::uint32_t duration;
};
[[nodiscard]] std::vector<Spell> spells_of(Sequence sequence);

struct Indicators {
    double entropy;     ///< Of the time in each state, over that of the whole alphabet: 0 to 1.
    double turbulence;  ///< Elzinga's; 1 for a constant sequence.
    double complexity;  ///< Gabadinho's index: 0 to 1.
    std::uint32_t transitions;
    std::uint32_t visited;  ///< Different states.
};

/// As TraMineR's seqient, seqST, seqici and seqtransn, for an alphabet of `states` states.
[[nodiscard]] Indicators indicators_of(Sequence sequence, std::size_t states);

}  // namespace pathmine
