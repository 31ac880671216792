#pragma once

#include <functional>
#include <span>

#include "pathmine/sequences/costs.hpp"
#include "pathmine/sequences/measures.hpp"
#include "sequences/normalized.hpp"
#include "sequences/tokens.hpp"

namespace pathmine {

/// All that tells one edit distance from another (Studer and Ritschard 2016).
struct EditCosts {
    Reading reading;
    std::function<double(Element)> indel;
    /// Symmetric, and zero between equal elements. Infinite between two that may not be aligned.
    std::function<double(Element, Element)> substitution;
    double largest_cost;  ///< Between two states; rounding must stay well below it.
    EditScale scale;
    /// If set, the cost of an indel just after an element of the other sequence, which is at most `indel`.
    std::function<double(Element, Element)> local_indel = {};
    double stiffness = 0;  ///< A substitution costs this much more for each period between its two elements.
};

/// For om and its five variants.
[[nodiscard]] EditCosts edit_costs(Metric metric, const Costs& costs, const FittedMeasure& fitted,
                                   const SequenceList& sequences);

}  // namespace pathmine
