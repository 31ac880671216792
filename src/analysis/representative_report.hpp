#pragma once

#include <span>

#include "analysis/sequence_charts.hpp"
#include "pathmine/cluster/representatives.hpp"

namespace pathmine {

/// Finds each group's representative sequences and its relative frequency plot. Collective; the coordinator gets them.
[[nodiscard]] Results represent_groups(const Sequences& sequences, std::span<const SequenceGroup> groups, Tiles& tiles,
                                       const Weights& weights, const RepresentativeOptions& options);

}  // namespace pathmine
