#pragma once

#include <vector>

#include "pathmine/analysis/sequence_input.hpp"

namespace pathmine {

/// Reads long or spell tables, whose rows may come in any order, into a channel for each state column. Patients keep
/// the order of their first rows.
[[nodiscard]] std::vector<SequenceRows> read_spells(const SequenceInput& input, const ReadOptions& options);

}  // namespace pathmine
