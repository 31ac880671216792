#include "rules/projections.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "pathmine/core/checked.hpp"

namespace pathmine::rules {
namespace {

std::size_t words_for(std::size_t baskets) {
    return round_up(divide_up(baskets + 1, word_bits), block_words);
}

std::span<const std::uint32_t> partners_of(const Itemsets& itemsets, std::uint32_t root) {
    const std::uint32_t* items = itemsets.levels[1].last.data();
    return {items + itemsets.levels[0].first_child[root], items + itemsets.levels[0].first_child[root + 1]};
}

}  // namespace

Walker::Walker(const Shard& shard, const Itemsets& itemsets)
    : shard_(shard), itemsets_(itemsets), slot_of_(shard.items(), no_code), tally_(shard.items()) {}

std::span<const std::uint32_t> Walker::select_partners(std::uint32_t root) {
    for (const std::uint32_t item : partners_) slot_of_[item] = no_code;
    partners_ = partners_of(itemsets_, root);
    for (std::uint32_t slot = 0; slot < partners_.size(); ++slot) slot_of_[partners_[slot]] = slot;
    holders_ = shard_.holders(root);
    return {std::ranges::lower_bound(partners_, shard_.first_common()), partners_.end()};
}

Projection Walker::project(std::uint32_t root) {
    const std::span<const std::uint32_t> common = select_partners(root);
    Projection projection{.words = words_for(holders_.size())};
    projection.bitmaps.resize(partners_.size() * projection.words);
    const std::size_t first_common = shard_.first_common();
    const auto word_at = [&](std::uint32_t item, std::size_t row) -> Word& {
        return projection.bitmaps[slot_of_[item] * projection.words + row / word_bits];
    };
    for (std::size_t row = 0; row < holders_.size(); row += word_bits) {
        std::array<Word, word_bits> square{};
        const std::size_t rows = std::min(word_bits, holders_.size() - row);
        for (std::size_t i = 0; i < rows; ++i) square[i] = shard_.common(holders_[row + i]);
        kernels_.transpose(square.data());
        for (const std::uint32_t item : common) word_at(item, row) = square[item - first_common];
        if (common.size() == partners_.size()) continue;
        std::array<std::span<const std::uint32_t>, word_bits> baskets;
        for (std::size_t i = 0; i < rows; ++i) __builtin_prefetch((baskets[i] = shard_[holders_[row + i]]).data());
        for (std::size_t i = 0; i < rows; ++i) {
            for (const std::uint32_t item : baskets[i]) {
                if (item >= first_common) break;
                if (slot_of_[item] != no_code) word_at(item, row) |= Word{1} << i;
            }
        }
    }
    for (std::uint32_t row = 0; row < holders_.size() && !shard_.strata().empty();) {
        const std::uint32_t stratum = shard_.strata()[holders_[row]];
        while (row < holders_.size() && shard_.strata()[holders_[row]] == stratum) ++row;
        projection.run_ends.push_back(row);
        projection.run_strata.push_back(stratum);
    }
    return projection;
}

void Walker::start(std::uint32_t root, const Projection& projection) {
    select_partners(root);
    projection_ = &projection;
    root_count_ = itemsets_.count({1, root});
    path_.assign(itemsets_.levels.size(), no_code);
    stack_.resize(std::max(stack_.size(), path_.size() * projection.words));
}

const Word* Walker::bitmap(std::uint32_t item) const {
    return projection_->bitmaps.data() + slot_of_[item] * projection_->words;
}

void Walker::move_to(ItemsetId id) {
    present_count_ = itemsets_.count(id);
    std::size_t known = id.size - 1;
    for (std::uint32_t index = id.index; known > 0 && path_[known] != index; --known) {
        path_[known] = index;
        index = itemsets_.levels[known].prefix(index);
    }
    const auto last_item = [&](std::size_t level) { return bitmap(itemsets_.levels[level].last[path_[level]]); };
    present_ = last_item(1);
    for (std::size_t level = 2; level < id.size; ++level) {
        Word* both = stack_.data() + level * projection_->words;
        if (level > known) kernels_.intersect(present_, last_item(level), projection_->words, both);
        present_ = both;
    }
}

void Walker::count_with(std::span<const std::uint32_t> items, std::uint32_t* counts) {
    // Visiting a basket costs about as much as this many words of a bitmap.
    constexpr std::uint64_t words_per_basket = 150;
    if (present_count_ * word_bits * words_per_basket < items.size() * root_count_)
        return count_in_baskets(items, counts);
    for (const std::uint32_t item : items)
        *counts++ = kernels_.count_common(present_, bitmap(item), projection_->words);
}

void Walker::count_in_baskets(std::span<const std::uint32_t> items, std::uint32_t* counts) {
    for (const std::uint32_t item : items) tally_[item] = 0;
    for (std::size_t word = 0; word < projection_->words; ++word) {
        for (Word bits = present_[word]; bits != 0; bits &= bits - 1) {
            for (const std::uint32_t item : shard_[holders_[word * word_bits + std::countr_zero(bits)]]) ++tally_[item];
        }
    }
    for (const std::uint32_t item : items) *counts++ = tally_[item];
}

void Walker::count_by_stratum(std::uint32_t* counts) const {
    kernels_.count_runs(present_, projection_->run_ends, projection_->run_strata.data(), counts);
}

Projections::Projections(Shard& shard, const Itemsets& itemsets, std::uint64_t kept_bytes, Executor& executor)
    : shard_(shard),
      itemsets_(itemsets),
      executor_(executor),
      kept_limit_(kept_bytes),
      of_root_(shard.items()),
      walkers_(executor.threads(), Walker(shard, itemsets)) {}

std::vector<Projections::Run> Projections::runs_by_root(std::uint32_t size,
                                                        std::span<const std::uint32_t> places) const {
    std::vector<Run> runs;
    std::vector<std::uint32_t> items;
    while (!places.empty()) {
        itemsets_.items({size, places.front()}, items);
        std::uint32_t end = items.front() + 1;
        for (std::size_t k = 1; k < size; ++k) end = itemsets_.levels[k - 1].first_child[end];
        runs.push_back({items.front(), {places.begin(), std::ranges::lower_bound(places, end)}});
        places = places.subspan(runs.back().places.size());
    }
    return runs;
}

std::uint64_t Projections::bytes_of(std::uint32_t root) const {
    return partners_of(itemsets_, root).size() * words_for(shard_.count(root)) * sizeof(Word);
}

void Projections::visit_runs(std::uint32_t size, std::span<const Run> runs, const Visitor& visitor) {
    executor_.for_each_here(runs.size(), [&](std::size_t i, std::size_t thread) {
        Projection& projection = of_root_[runs[i].root];
        if (projection.words == 0) projection = walkers_[thread].project(runs[i].root);
    });
    constexpr std::size_t task_itemsets = 512;
    std::vector<Run> tasks;
    for (const Run& run : runs) {
        for (std::size_t at = 0; at < run.places.size(); at += task_itemsets)
            tasks.push_back({run.root, run.places.subspan(at, std::min(task_itemsets, run.places.size() - at))});
    }
    executor_.for_each_here(tasks.size(), [&](std::size_t i, std::size_t thread) {
        const Run& task = tasks[tasks.size() - 1 - i];  // The commonest roots take longest.
        Walker& walker = walkers_[thread];
        walker.start(task.root, of_root_[task.root]);
        for (const std::uint32_t place : task.places) {
            walker.move_to({size, place});
            visitor(place, walker);
        }
    });
}

void Projections::visit(std::uint32_t size, std::span<const std::uint32_t> places, const Visitor& visitor) {
    if (places.empty()) return;
    std::vector<bool> roots(shard_.items());
    for (std::uint32_t item = 0; item < roots.size(); ++item) roots[item] = !partners_of(itemsets_, item).empty();
    shard_.index(roots);

    const std::vector<Run> runs = runs_by_root(size, places);
    for (std::size_t first = 0, end = 0; first < runs.size(); first = end) {
        std::vector<std::uint32_t> passing;
        for (std::uint64_t bytes = 0; end < runs.size() && bytes <= kept_limit_ / 4; ++end) {
            const std::uint32_t root = runs[end].root;
            if (of_root_[root].words != 0) continue;
            const bool fits = kept_bytes_ + bytes_of(root) <= kept_limit_;
            (fits ? kept_bytes_ : bytes) += bytes_of(root);
            if (!fits) passing.push_back(root);
        }
        visit_runs(size, std::span(runs).subspan(first, end - first), visitor);
        for (const std::uint32_t root : passing) of_root_[root] = {};
    }
}

}  // namespace pathmine::rules
