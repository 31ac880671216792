#include "rules/shard.hpp"

#include <algorithm>
#include <numeric>

namespace pathmine::rules {

Shard::Shard(BasketList list, std::span<const std::uint32_t> code_counts, std::span<const Code> frequent,
             std::vector<std::uint32_t> strata, Executor& executor)
    : list_(std::move(list)),
      items_(frequent.size()),
      sizes_(list_.size()),
      strata_(std::move(strata)),
      common_(list_.size()) {
    std::vector<std::uint32_t> item_of(code_counts.size(), no_code);
    std::vector<Word> bit_of(code_counts.size());
    for (std::uint32_t item = 0; item < items_; ++item) {
        item_of[frequent[item]] = item;
        if (item >= first_common()) bit_of[frequent[item]] = Word{1} << (item - first_common());
        counts_.push_back(code_counts[frequent[item]]);
    }
    const Kernels kernels = best_kernels();
    for_runs(executor, size(), 8192, [&](std::size_t first, std::size_t end, std::size_t) {
        for (std::size_t basket = first; basket < end; ++basket) {
            std::uint32_t* kept = list_.codes.data() + list_.starts[basket];
            std::uint32_t size = 0;
            Word bits = 0;
            for (const Code code : list_[basket]) {
                bits |= bit_of[code];
                kept[size] = item_of[code];
                size += item_of[code] != no_code ? 1 : 0;
            }
            sizes_[basket] = size;
            common_[basket] = bits;
        }
        for (std::size_t basket = first; basket < end; ++basket)
            kernels.sort({list_.codes.data() + list_.starts[basket], sizes_[basket]});
    });
}

void Shard::index(const std::vector<bool>& wanted) {
    if (holders_.size() > 0) return;
    for (std::size_t item = 0; item < items_; ++item)
        holders_.starts.push_back(holders_.starts.back() + (wanted[item] ? counts_[item] : 0));
    // Items that are not wanted all write to one spare cell, which saves a branch.
    holders_.codes.resize(holders_.starts.back() + 1);
    struct Cursor {
        std::uint32_t* next;
        std::size_t step;
    };
    std::vector<Cursor> cursors(items_, {&holders_.codes.back(), 0});
    for (std::size_t item = 0; item < items_; ++item) {
        if (wanted[item]) cursors[item] = {&holders_.codes[holders_.starts[item]], 1};
    }
    const auto add = [&](std::uint32_t basket) {
        for (const std::uint32_t item : (*this)[basket]) {
            *cursors[item].next = basket;
            cursors[item].next += cursors[item].step;
        }
    };
    if (strata_.empty()) {
        for (std::uint32_t basket = 0; basket < size(); ++basket) add(basket);
        return;
    }
    std::vector<BasketEntry> entries;
    for (std::uint32_t basket = 0; basket < size(); ++basket) entries.push_back({strata_[basket], basket});
    for_each_of(group_entries(entries, std::ranges::max(strata_) + 1).codes, add);
}

}  // namespace pathmine::rules
