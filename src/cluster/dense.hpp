#pragma once

#include "cluster/forest.hpp"

namespace pathmine {

/// Gathers the matrix of sums between the present clusters in one sweep, and merges them all on the coordinator.
/// Only the coordinator's forest is complete afterwards. Collective.
void finish_densely(Forest& forest, Tiles& tiles, bool sweeps);

}  // namespace pathmine
