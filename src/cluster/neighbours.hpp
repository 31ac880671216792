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

/// How many links a list holds at most while it is being collected.
[[nodiscard]] constexpr std::size_t list_capacity(std::size_t count) {
    return count + count / 2 + 1;
}

/// One pass over all pairs of items. The coordinator gets the `count` nearest of each cluster, in the order of
/// `Forest::roots`. Collective.
[[nodiscard]] std::vector<Neighbours> find_neighbours(const Forest& forest, Tiles& tiles, std::size_t count,
                                                      const std::string& name);

}  // namespace pathmine
