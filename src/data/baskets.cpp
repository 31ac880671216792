#include "pathmine/data/baskets.hpp"

#include <algorithm>
#include <numeric>

#include "pathmine/core/checked.hpp"

namespace pathmine {

void BasketList::push_back(std::span<const Code> basket) {
    codes.insert(codes.end(), basket.begin(), basket.end());
    close();
}

void BasketList::append(BasketList more) {
    if (size() == 0) {
        *this = std::move(more);
        return;
    }
    for (std::size_t i = 1; i < more.starts.size(); ++i) starts.push_back(codes.size() + more.starts[i]);
    codes.insert(codes.end(), more.codes.begin(), more.codes.end());
}

void BasketList::recode(std::span<const Code> map) {
    Code most = 0;
    for (const Code code : map) most = std::max<Code>(most, code + 1);
    std::vector<std::uint32_t> seen_in(std::size_t{most} + 1);  // By code + 1, so that no_code wraps to the first.
    const auto baskets = narrow<std::uint32_t>(starts.size());
    std::uint64_t from = 0;
    std::uint64_t kept = 0;
    for (std::uint32_t basket = 1; basket < baskets; ++basket) {
        seen_in[0] = basket;
        for (const std::uint64_t end = starts[basket]; from < end; ++from) {
            const Code code = map[codes[from]];
            codes[kept] = code;
            kept += std::exchange(seen_in[Code{code + 1}], basket) != basket ? 1 : 0;
        }
        starts[basket] = kept;
    }
    codes.resize(kept);
}

BasketList group_entries(std::span<const BasketEntry> entries, std::size_t patients) {
    BasketList list{std::vector<Code>(entries.size()), std::vector<std::uint64_t>(patients + 1)};
    for (const BasketEntry& entry : entries) ++list.starts[entry.patient];
    std::partial_sum(list.starts.begin(), list.starts.end(), list.starts.begin());
    for (std::size_t i = entries.size(); i-- > 0;) list.codes[--list.starts[entries[i].patient]] = entries[i].code;
    return list;
}

BasketList transpose(const BasketList& list, std::size_t codes) {
    std::vector<BasketEntry> entries;
    entries.reserve(list.codes.size());
    for (std::uint32_t basket = 0; basket < list.size(); ++basket) {
        for (const Code code : list[basket]) entries.push_back({code, basket});
    }
    return group_entries(entries, codes);
}

}  // namespace pathmine
