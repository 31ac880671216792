#pragma once

#include <memory>

#include "pathmine/cluster/dissimilarity.hpp"
#include "pathmine/data/sequences.hpp"

namespace pathmine {

/// The cheapest edits of a measure that works period by period.
struct LeastCosts {
    double indel;
    double substitution;
};

/// The same measure, with the time in each state as its sketches: an indel changes one of those times by a period, and
/// a substitution two.
[[nodiscard]] std::unique_ptr<Dissimilarity> sketch(std::unique_ptr<Dissimilarity> distances,
                                                    const Sequences& sequences, LeastCosts least);

}  // namespace pathmine
