#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "episodes/expectation.hpp"

namespace pathmine::mixture {

/// The two clusters whose merge costs least, and up to three others to try splitting, the widest first.
struct Move {
    std::uint32_t kept = 0;
    std::uint32_t freed = 0;
    std::vector<std::size_t> to_split = {};
};

/// `sums` are those of the mixture's episodes.
[[nodiscard]] Move plan_move(const Mixture& mixture, const Expectation& sums, std::size_t bins);

}  // namespace pathmine::mixture
