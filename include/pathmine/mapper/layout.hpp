#pragma once

#include "pathmine/mapper/mapper.hpp"

namespace pathmine {

struct NodePlace {
    double x = 0;
    double y = 0;
};

/// Places for the `count` largest nodes, with edges about one unit long. Each connected part starts from its cells'
/// places in the cover, is relaxed by stress majorisation (Gansner, Koren and North 2004), and is packed in rows by
/// falling size. Nothing is random. Time grows with the square of `count`.
[[nodiscard]] std::vector<NodePlace> lay_out(const MapperResult& mapper, std::size_t count);

}  // namespace pathmine
