#pragma once

#include "pathmine/cluster/linkage.hpp"
#include "support/distances.hpp"

namespace pathmine::test {

/// The textbook algorithm, in exact fractions: scan all pairs, merge the least, and update by Lance and Williams.
[[nodiscard]] Tree plain_linkage(const StoredDistances& distances, const Weights& weights, Linkage method);

}  // namespace pathmine::test
