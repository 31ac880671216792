#include "rules/pairs.hpp"

#include <algorithm>

#include "pathmine/core/checked.hpp"

namespace pathmine::rules {
namespace {

std::vector<std::uint32_t> count_triangle(const Shard& shard, Executor& executor) {
    const std::size_t items = shard.items();
    const std::size_t cells = pair_count(items);
    // Each copy has to pay for its own clearing and adding.
    const std::size_t copies = std::clamp<std::size_t>(
        std::min(shard.entries(), executor.memory_bytes() / 32) / (cells + 1), 1, executor.threads());
    std::vector<std::vector<std::uint32_t>> triangles(copies);
    executor.for_each_here(copies, [&](std::size_t copy, std::size_t) {
        triangles[copy].resize(cells);
        std::uint32_t* const triangle = triangles[copy].data();
        for (std::size_t b = shard.size() * copy / copies; b < shard.size() * (copy + 1) / copies; ++b) {
            const std::span<const std::uint32_t> basket = shard[b];
            for (std::size_t j = 1; j < basket.size(); ++j) {
                std::uint32_t* const row = triangle + std::size_t{basket[j]} * (basket[j] - 1) / 2;
                for (std::size_t i = 0; i < j; ++i) ++row[basket[i]];
            }
        }
    });
    for (std::size_t copy = 1; copy < copies; ++copy)
        std::ranges::transform(triangles[0], triangles[copy], triangles[0].begin(), std::plus{});
    executor.sum(triangles[0]);
    return std::move(triangles[0]);
}

struct Partner {
    std::uint32_t item;
    std::uint32_t count;
};
using Partners = std::vector<Partner>;

/// Counts by item, in time that follows the items that occur.
class Tally {
public:
    explicit Tally(std::size_t items) : counts_(items) {}

    void add(std::uint32_t item, std::uint32_t count) {
        if (counts_[item] == 0) touched_.push_back(item);
        counts_[item] += count;
    }

    Partners take(std::uint64_t least) {
        Partners partners;
        for (const std::uint32_t item : touched_) {
            if (const std::uint32_t count = std::exchange(counts_[item], 0); count >= least)
                partners.push_back({item, count});
        }
        touched_.clear();
        return partners;
    }

private:
    std::vector<std::uint32_t> counts_;
    std::vector<std::uint32_t> touched_;
};

/// The frequent partners of the items from `first` to `end`. Item first + i is added up on rank i % ranks.
std::vector<std::vector<Partners>> count_partners(const Shard& shard, std::size_t first, std::size_t end,
                                                  std::uint64_t min_count, std::vector<Tally>& tallies,
                                                  Executor& executor) {
    const std::size_t ranks = executor.ranks();
    const std::size_t share = divide_up(end - first, ranks);
    std::vector<std::vector<Partners>> lists(ranks, std::vector<Partners>(share));
    executor.for_each_here(end - first, [&](std::size_t i, std::size_t thread) {
        for (const std::uint32_t holder : shard.holders(first + i)) {
            const std::span<const std::uint32_t> basket = shard[holder];
            for (auto item = basket.rbegin(); *item != first + i; ++item) tallies[thread].add(*item, 1);
        }
        lists[i % ranks][i / ranks] = tallies[thread].take(ranks == 1 ? min_count : 1);
    });
    lists = executor.exchange(std::move(lists));
    std::vector<Partners> frequent(share);
    executor.for_each_here(share, [&](std::size_t i, std::size_t thread) {
        for (const std::vector<Partners>& of_rank : lists) {
            for (const Partner& partner : of_rank[i]) tallies[thread].add(partner.item, partner.count);
        }
        frequent[i] = tallies[thread].take(min_count);
        std::ranges::sort(frequent[i], {}, &Partner::item);
    });
    return executor.all_gather(std::move(frequent));
}

void find_sparse_pairs(Shard& shard, std::uint64_t min_count, std::size_t batch, Executor& executor,
                       const PairSink& found) {
    shard.index(std::vector<bool>(shard.items(), true));
    std::vector<std::uint64_t> most_partners(shard.items());
    for (std::size_t b = 0; b < shard.size(); ++b) {
        for (std::size_t left = shard[b].size(); const std::uint32_t item : shard[b]) most_partners[item] += --left;
    }
    for (std::uint64_t& most : most_partners) most = std::min<std::uint64_t>(most, shard.items());
    executor.sum(most_partners);
    std::vector<Tally> tallies(executor.threads(), Tally(shard.items()));
    for (std::uint32_t first = 0, end = 0; first < shard.items(); first = end) {
        for (std::uint64_t held = 0; end < shard.items() && held < batch; ++end) held += most_partners[end];
        const auto lists = count_partners(shard, first, end, min_count, tallies, executor);
        for (std::uint32_t i = 0; i < end - first; ++i) {
            for (const Partner& partner : lists[i % lists.size()][i / lists.size()])
                found(first + i, partner.item, partner.count);
        }
    }
}

}  // namespace

void find_pairs(Shard& shard, std::uint64_t min_count, const AprioriOptions& options, Executor& executor,
                const PairSink& found) {
    if (shard.items() > options.triangle_items || pair_count(shard.items()) > executor.memory_bytes() / 32)
        return find_sparse_pairs(shard, min_count, options.batch, executor, found);
    const std::vector<std::uint32_t> triangle = count_triangle(shard, executor);
    for (std::uint32_t first = 0; first < shard.items(); ++first) {
        for (std::uint32_t second = first + 1; second < shard.items(); ++second) {
            if (const std::uint32_t count = triangle[pair_count(second) + first]; count >= min_count)
                found(first, second, count);
        }
    }
}

}  // namespace pathmine::rules
