#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <tuple>
#include <vector>

namespace pathmine {

/// A diagnosis, drug or other item, by its place in a list of names.
using Code = std::uint32_t;
inline constexpr Code no_code = ~Code{0};

/// Each patient's codes, end to end.
struct BasketList {
    std::vector<Code> codes;
    std::vector<std::uint64_t> starts = {0};

    [[nodiscard]] std::size_t size() const { return starts.size() - 1; }
    [[nodiscard]] std::span<const Code> operator[](std::size_t i) const {
        return {codes.data() + starts[i], codes.data() + starts[i + 1]};
    }
    /// Ends the basket whose codes were just added.
    void close() { starts.push_back(codes.size()); }
    void push_back(std::span<const Code> basket);
    void append(BasketList more);
    /// Replaces each code c by `map[c]`, and drops repeats within a basket and `no_code`.
    void recode(std::span<const Code> map);

    auto fields() { return std::tie(codes, starts); }
};

/// One code of one patient, as a row of a long table gives it.
struct BasketEntry {
    std::uint32_t patient;
    Code code;
};
[[nodiscard]] BasketList group_entries(std::span<const BasketEntry> entries, std::size_t patients);
/// The baskets that hold each code, in rising order.
[[nodiscard]] BasketList transpose(const BasketList& list, std::size_t codes);

/// One rank's share of a cohort's baskets. No result depends on which rank holds a patient, or in what order.
struct Baskets {
    std::size_t codes = 0;                   ///< All codes are below this, which is the same on every rank.
    BasketList list = {};                    ///< No basket repeats a code. Empty baskets count in every denominator.
    std::vector<std::uint32_t> groups = {};  ///< Each patient's stratum, such as age and sex; empty if there is one.
};

}  // namespace pathmine
