#include "pathmine/rules/itemsets.hpp"

#include <algorithm>

namespace pathmine {

std::size_t Itemsets::total() const {
    std::size_t sum = 0;
    for (const ItemsetLevel& level : levels) sum += level.itemsets();
    return sum;
}

void Itemsets::items(ItemsetId id, std::vector<std::uint32_t>& out) const {
    out.resize(id.size);
    for (std::size_t k = id.size; k-- > 0; id.index = levels[k].prefix(id.index)) out[k] = levels[k].last[id.index];
}

std::vector<Code> Itemsets::codes_of(ItemsetId id) const {
    std::vector<Code> found;
    items(id, found);
    for (Code& item : found) item = codes[item];
    std::ranges::sort(found);
    return found;
}

std::vector<ItemsetKind> classify(const Itemsets& itemsets) {
    std::vector<ItemsetKind> kinds(itemsets.total(), ItemsetKind::maximal);
    ItemsetKind* below = kinds.data();
    for (std::size_t k = 1; k < itemsets.levels.size(); ++k) {
        const ItemsetLevel& level = itemsets.levels[k];
        const std::uint32_t* counts = itemsets.levels[k - 1].counts.data();
        const std::uint32_t* subset = level.subsets.data();
        for (const std::uint32_t count : level.counts) {
            for (const std::uint32_t* end = subset + k + 1; subset < end; ++subset) {
                below[*subset] = std::min(below[*subset], static_cast<ItemsetKind>(counts[*subset] != count));
            }
        }
        below += itemsets.levels[k - 1].itemsets();
    }
    return kinds;
}

// An itemset's text is that of the subset without its greatest code, and one more name.
std::vector<std::string> spell_itemsets(const Itemsets& itemsets, std::span<const std::string> names,
                                        std::string_view joint) {
    struct Greatest {
        Code code;
        std::uint32_t position;
    };
    std::vector<std::string> texts;
    texts.reserve(itemsets.total());
    std::vector<Greatest> greatest;
    greatest.reserve(itemsets.total());
    std::size_t below = 0;
    for (const ItemsetLevel& level : itemsets.levels) {
        const std::size_t start = texts.size();
        for (std::size_t i = 0; i < level.itemsets(); ++i) {
            Greatest top{itemsets.codes[level.last[i]], static_cast<std::uint32_t>(level.size - 1)};
            std::string& text = texts.emplace_back();
            if (level.size > 1) {
                if (const Greatest other = greatest[below + level.prefix(i)]; other.code > top.code) top = other;
                const std::string& rest = texts[below + level.without(i, top.position)];
                text.reserve(rest.size() + joint.size() + names[top.code].size());
                text.append(rest).append(joint);
            }
            text += names[top.code];
            greatest.push_back(top);
        }
        below = start;
    }
    return texts;
}

}  // namespace pathmine
