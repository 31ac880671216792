#pragma once

#include <cstddef>
#include <string>
#include <tuple>
#include <vector>

#include "cluster/forest.hpp"

namespace pathmine {

/// A cluster's nearest clusters. None that is left out is nearer than `bound`, which is infinite if none is.
struct Neighbours {
    std::vector<Link> links;
    Link bound;

    auto fields() { return std::tie(links, bound); }
};

struct PassPlan {
    std::size_t neighbours = 0;  ///< The most in a list; 0 if the dense finish comes instead.
    bool sweeps = false;  ///< A first pass or a finish goes through the tiles that may be kept, not through blocks.
};

/// One pass over the pairs of items. The coordinator gets each cluster's nearest, in the order of `Forest::roots`:
/// at least one, and usually over half of the most. Collective.
[[nodiscard]] std::vector<Neighbours> find_neighbours(const Forest& forest, Tiles& tiles, const PassPlan& plan,
                                                      const std::string& name);

}  // namespace pathmine
