#include "rules/pairs.hpp"

#include <algorithm>
#include <array>

#include "pathmine/core/checked.hpp"

namespace pathmine::rules {
namespace {

using Sink = std::function<void(const Extensions&)>;

/// Pairs that are counted between two chances to save: some seconds' worth.
constexpr std::uint64_t batch_work = 1ULL << 33U;

/// The counts of the pairs whose rarer item is from `first` to `end`, in dictionary order.
class Triangle {
public:
    Triangle(std::size_t items, std::uint32_t first, std::uint32_t end) : first_(first), end_(end), rows_(end) {
        std::size_t cells = items;  // A spare row, so that each row can be indexed by the partner itself.
        for (std::uint32_t item = first; item < end; ++item) {
            rows_[item] = cells - item - 1;
            cells += items - item - 1;
        }
        counts.resize(cells);
    }

    [[nodiscard]] std::uint32_t* row(std::uint32_t item) { return counts.data() + rows_[item]; }

    void add(const Shard& shard, std::size_t first_basket, std::size_t end_basket) {
        const auto first_common = static_cast<std::uint32_t>(shard.first_common());
        const std::uint32_t end = std::min(end_, first_common);
        for (std::size_t b = first_basket; b < end_basket && first_ < end; ++b) {
            const std::span<const std::uint32_t> basket = shard[b];
            for (std::size_t i = 0; i < basket.size() && basket[i] < end; ++i) {
                if (basket[i] < first_) continue;
                std::uint32_t* const own = row(basket[i]);
                for (const std::uint32_t partner : basket.subspan(i + 1)) ++own[partner];
            }
        }
        if (end_ > first_common) add_common(shard, first_basket, end_basket);
    }

    std::vector<std::uint32_t> counts;

private:
    /// The commonest items meet so often that bitmaps count their pairs faster.
    void add_common(const Shard& shard, std::size_t first_basket, std::size_t end_basket) {
        constexpr std::size_t words = 64;
        const Kernels kernels = best_kernels();
        const auto first_common = static_cast<std::uint32_t>(shard.first_common());
        Bitmaps bitmaps(word_bits * words);
        const auto bitmap = [&](std::size_t item) { return &bitmaps[(item - first_common) * words]; };
        for (std::size_t basket = first_basket; basket < end_basket;) {
            for (std::size_t word = 0; word < words; ++word) {
                std::array<Word, word_bits> square{};
                for (std::size_t i = 0; i < word_bits && basket < end_basket; ++i) square[i] = shard.common(basket++);
                kernels.transpose(square.data());
                for (std::size_t i = 0; i < word_bits; ++i) bitmaps[i * words + word] = square[i];
            }
            for (std::uint32_t item = std::max(first_, first_common); item < end_; ++item) {
                for (std::size_t partner = item + 1; partner < shard.items(); ++partner)
                    row(item)[partner] += kernels.count_common(bitmap(item), bitmap(partner), words);
            }
        }
    }

    std::uint32_t first_;
    std::uint32_t end_;
    std::vector<std::size_t> rows_;
};

Extensions count_triangle(const Shard& shard, std::uint32_t first, std::uint32_t end, std::uint64_t min_count,
                          Executor& executor) {
    // Each copy has to pay for its own clearing and adding.
    const std::size_t copies = std::clamp<std::size_t>(
        std::min(shard.entries(), executor.memory_bytes() / 32) / (pair_count(shard.items()) + 1), 1,
        executor.threads());
    std::vector<Triangle> triangles;
    for (std::size_t copy = 0; copy < copies; ++copy) triangles.emplace_back(shard.items(), first, end);
    executor.for_each_here(copies, [&](std::size_t copy, std::size_t) {
        triangles[copy].add(shard, shard.size() * copy / copies, shard.size() * (copy + 1) / copies);
    });
    Triangle& sums = triangles[0];
    for (const Triangle& copy : std::span(triangles).subspan(1))
        std::ranges::transform(sums.counts, copy.counts, sums.counts.begin(), std::plus{});
    executor.sum(sums.counts);
    Extensions found;
    for (std::uint32_t item = first; item < end; ++item) {
        found.numbers.push_back(0);
        for (std::uint32_t partner = item + 1; partner < shard.items(); ++partner) {
            if (const std::uint32_t count = sums.row(item)[partner]; count >= min_count) found.add(partner, count);
        }
    }
    return found;
}

void find_dense_pairs(const Shard& shard, std::uint64_t min_count, Executor& executor, const Sink& found) {
    std::uint64_t work = 0;
    for (std::size_t b = 0; b < shard.size(); ++b) work += pair_count(shard[b].size());
    executor.sum(std::span(&work, 1));
    const std::size_t step = divide_up(shard.items(), std::min<std::uint64_t>(work / batch_work + 1, 64));
    for (std::size_t first = 0; first < shard.items(); first += step) {
        found(executor.remember("pairs in an array", [&] {
            return count_triangle(shard, first, std::min(shard.items(), first + step), min_count, executor);
        }));
    }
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
Extensions count_partners(const Shard& shard, std::size_t first, std::size_t end, std::uint64_t min_count,
                          std::vector<Tally>& tallies, Executor& executor) {
    const std::size_t ranks = executor.ranks();
    const std::size_t share = divide_up(end - first, ranks);
    std::vector<std::vector<Partners>> lists(ranks, std::vector<Partners>(share));
    executor.for_each_here(end - first, [&](std::size_t i, std::size_t thread) {
        shard.for_each_of(shard.holders(first + i), [&](std::uint32_t holder) {
            const std::span<const std::uint32_t> basket = shard[holder];
            for (auto item = basket.rbegin(); *item != first + i; ++item) tallies[thread].add(*item, 1);
        });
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
    lists = executor.all_gather(std::move(frequent));
    Extensions found;
    for (std::size_t i = 0; i < end - first; ++i) {
        found.numbers.push_back(0);
        for (const Partner& partner : lists[i % ranks][i / ranks]) found.add(partner.item, partner.count);
    }
    return found;
}

void find_sparse_pairs(Shard& shard, std::uint64_t min_count, std::size_t batch, Executor& executor,
                       const Sink& found) {
    shard.index(std::vector<bool>(shard.items(), true));
    std::vector<std::uint64_t> meetings(shard.items());
    for (std::size_t b = 0; b < shard.size(); ++b) {
        for (std::size_t left = shard[b].size(); const std::uint32_t item : shard[b]) meetings[item] += --left;
    }
    executor.sum(meetings);
    std::vector<Tally> tallies(executor.threads(), Tally(shard.items()));
    for (std::size_t first = 0, end = 0; first < shard.items(); first = end) {
        for (std::uint64_t held = 0, work = 0; end < shard.items() && held < batch && work < batch_work; ++end) {
            held += std::min<std::uint64_t>(meetings[end], shard.items() - end);
            work += meetings[end];
        }
        found(executor.remember("pairs in lists",
                                [&] { return count_partners(shard, first, end, min_count, tallies, executor); }));
    }
}

}  // namespace

void find_pairs(Shard& shard, std::uint64_t min_count, const AprioriOptions& options, Executor& executor,
                const Sink& found) {
    if (shard.items() > options.triangle_items || pair_count(shard.items()) > executor.memory_bytes() / 32)
        return find_sparse_pairs(shard, min_count, options.batch, executor, found);
    find_dense_pairs(shard, min_count, executor, found);
}

}  // namespace pathmine::rules
