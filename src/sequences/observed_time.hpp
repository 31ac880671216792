#pragma once

#include <memory>

#include "pathmine/cluster/dissimilarity.hpp"
#include "pathmine/sequences/costs.hpp"

namespace pathmine {

/// The mean substitution cost over the periods in which both patients are observed: neither has ended, or is in the
/// state `missing` or `unobserved`. Two who share no such period are the largest cost apart.
/// @throws InputError if a patient is never observed.
[[nodiscard]] std::unique_ptr<Dissimilarity> jointly_observed(const Sequences& sequences, const Costs& costs);

}  // namespace pathmine
