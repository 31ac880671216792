#pragma once

#include "pathmine/analysis/sequence_input.hpp"

namespace pathmine {

/// Each patient's indicators, and the cohort's tables and plots. For the coordinator; not collective.
[[nodiscard]] Results describe_sequences(const Sequences& sequences, Context& context);

[[nodiscard]] Results run_describe(const SequenceInput& input, Context& context);

}  // namespace pathmine
