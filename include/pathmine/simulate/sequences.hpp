#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "pathmine/data/sequences.hpp"

namespace pathmine {

struct PathwayOptions {
    std::uint64_t periods = 52;
    std::uint64_t states = 4;  ///< Levels of treatment from 0; at least 2.
    double rare_share = 0;     ///< Of patients on a rare pathway, which alternates between none and the most.
    std::uint64_t seed = 1;
};

struct Pathway {
    std::string_view group;  ///< The planted truth.
    std::vector<State> states;
};

/// One patient's weekly levels of treatment: never treated (18%), or a Markov chain that mostly stays or moves one
/// level, drawn towards the level that the patient's group has at the time. Depends on the seed and `patient` alone.
[[nodiscard]] Pathway simulate_pathway(std::uint64_t patient, const PathwayOptions& options);

}  // namespace pathmine
