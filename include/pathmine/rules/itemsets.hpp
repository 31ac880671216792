#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "pathmine/data/baskets.hpp"

namespace pathmine {

/// The frequent itemsets of one size, in dictionary order of their items. An item is a place in `Itemsets::codes`.
struct ItemsetLevel {
    std::size_t size = 1;
    std::uint64_t candidates = 0;            ///< That were counted, frequent or not.
    std::vector<std::uint32_t> last = {};    ///< Each itemset's last item.
    std::vector<std::uint32_t> counts = {};  ///< Of patients.
    /// For each itemset and each of its items, the place in the level below of the itemset without that item.
    std::vector<std::uint32_t> subsets = {};
    /// Where the itemsets that begin with each of these start in the next level, and where the last of them end.
    std::vector<std::uint32_t> first_child = {};

    [[nodiscard]] std::size_t itemsets() const { return last.size(); }
    [[nodiscard]] std::uint32_t without(std::size_t itemset, std::size_t position) const {
        return subsets[itemset * size + position];
    }
    [[nodiscard]] std::uint32_t prefix(std::size_t itemset) const { return without(itemset, size - 1); }
};

/// An itemset by its size and its place in that level.
struct ItemsetId {
    std::uint32_t size;
    std::uint32_t index;
};

/// The lattice of frequent itemsets.
struct Itemsets {
    std::uint64_t patients = 0;
    std::uint64_t min_count = 1;
    std::vector<Code> codes = {};           ///< The frequent ones, rarest first.
    std::vector<ItemsetLevel> levels = {};  ///< From size 1; none is empty.
    std::uint64_t failed_candidates = 0;    ///< Counted for the size after the last, of which none is frequent.

    [[nodiscard]] std::size_t total() const;
    [[nodiscard]] std::uint32_t count(ItemsetId id) const { return levels[id.size - 1].counts[id.index]; }
    /// Writes the items in rising order.
    void items(ItemsetId id, std::vector<std::uint32_t>& out) const;
    /// In rising order.
    [[nodiscard]] std::vector<Code> codes_of(ItemsetId id) const;
};

/// Each kind is also of the kinds before it.
enum class ItemsetKind : std::uint8_t {
    frequent,
    closed,   ///< Every larger itemset of the lattice has fewer patients.
    maximal,  ///< No larger itemset of the lattice holds it.
};
/// The narrowest kind of each itemset, level after level.
[[nodiscard]] std::vector<ItemsetKind> classify(const Itemsets& itemsets);

/// Each itemset's names in the order of their codes, joined by `joint`, level after level.
[[nodiscard]] std::vector<std::string> spell_itemsets(const Itemsets& itemsets, std::span<const std::string> names,
                                                      std::string_view joint);

}  // namespace pathmine
