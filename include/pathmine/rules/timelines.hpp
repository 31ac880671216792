#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "pathmine/data/baskets.hpp"

namespace pathmine {

/// Baskets that know the first day of each code.
struct DatedBaskets {
    BasketList list;                 ///< Each basket's codes rise.
    std::vector<std::int32_t> days;  ///< Beside `list.codes`.
};

/// Among the patients with both sides of a rule. The others have the right side on the same day as, or between, codes
/// of the left.
struct RuleTiming {
    std::uint32_t lhs_first = 0;  ///< Every code of the left came before the right.
    std::uint32_t rhs_first = 0;  ///< The right came before every code of the left.
};

/// Finds the patients of one pattern at a time, through the holders of its rarest code.
class Timelines {
public:
    Timelines(DatedBaskets baskets, std::size_t codes);

    [[nodiscard]] const BasketList& baskets() const { return baskets_.list; }
    /// The patients, in rising order, who have all of these codes, of which there is at least one.
    [[nodiscard]] std::vector<std::uint32_t> matching(std::span<const Code> codes) const;
    [[nodiscard]] RuleTiming timing(std::span<const Code> lhs, Code rhs) const;

private:
    DatedBaskets baskets_;
    BasketList holders_;
};

}  // namespace pathmine
