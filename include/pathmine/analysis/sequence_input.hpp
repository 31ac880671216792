#pragma once

#include <string>

#include "pathmine/analysis/context.hpp"
#include "pathmine/analysis/wide_input.hpp"
#include "pathmine/data/sequences.hpp"

namespace pathmine {

enum class StateCase : std::uint8_t { unstated, keep, lower };

struct SequenceInput {
    WideInput table;
    WeightInput weight;
    std::string states;
    StateCase state_case = StateCase::unstated;
};
void declare(Settings& settings, SequenceInput& input);

/// Reads on the coordinator, and gives every rank the cohort; only the coordinator has the ids. Trailing gaps shorten a
/// sequence, and other gaps are the state `missing`. Collective.
[[nodiscard]] Sequences read_sequences(const SequenceInput& input, Context& context);

/// The opening lines of a report on these sequences: how many there are, and what was odd about them.
[[nodiscard]] Results introduce(const Sequences& sequences, std::string title);

}  // namespace pathmine
