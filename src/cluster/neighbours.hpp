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

/// One pass over all pairs of items. The coordinator gets each cluster's nearest, in the order of `Forest::roots`:
/// at least one, and usually over half of `count`, which is the most. Collective.
[[nodiscard]] std::vector<Neighbours> find_neighbours(const Forest& forest, Tiles& tiles, std::size_t count,
                                                      const std::string& name);

}  // namespace pathmine
