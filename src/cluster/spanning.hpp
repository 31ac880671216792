#pragma once

#include <vector>

#include "cluster/forest.hpp"
#include "cluster/neighbours.hpp"

namespace pathmine {

/// Single linkage's way to merge from the coordinator's lists: Boruvka's rounds. Any cluster's shortest edge belongs to
/// the minimum spanning tree, so a pass at least halves the clusters. Collective.
void grow_spanning_forest(Forest& forest, std::vector<Neighbours> lists, Executor& executor);

}  // namespace pathmine
