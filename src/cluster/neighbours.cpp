#include "cluster/neighbours.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <mutex>

#include "cluster/link_sums.hpp"
#include "cluster/tile_kernels.hpp"

namespace pathmine {
namespace {

/// One rank's lists, by position among the roots. Any bound is valid, so a full list is cut at a rough quantile.
class Lists {
public:
    Lists(const Forest& forest, std::size_t count)
        : forest_(forest),
          count_(count),
          lists_(forest.root_count()),
          limits_(forest.root_count(), std::numeric_limits<double>::infinity()) {}

    /// No higher link can enter the list.
    [[nodiscard]] double limit(std::size_t position) const { return limits_[position]; }

    void offer(std::size_t position, const Link& link) {
        if (link.height > limits_[position]) return;
        Neighbours& list = lists_[position];
        if (!forest_.nearer(link, list.bound)) return;
        if (list.links.capacity() < count_) list.links.reserve(count_);
        list.links.push_back(link);
        if (list.links.size() == count_) trim(position);
    }

    void offer_to_both(std::size_t own, std::size_t other, Link link) {
        offer(own, link);
        link.other = std::exchange(link.own, Node{link.other});
        offer(other, link);
    }

    /// Lists come together at their owners and go from there to the coordinator, a few at a time. The other ranks keep
    /// their bounds.
    PartialResult partial(Executor& executor) {
        const auto gather = [this, &executor] {
            const std::size_t step = std::max(executor.ranks(), (1U << 17U) / count_);
            for (std::size_t first = 0; executor.ranks() > 1 && first < lists_.size(); first += step) {
                join_ranks(first, std::min(lists_.size(), first + step), executor);
            }
        };
        const auto transfer = [this](Archive& archive) {
            for (std::size_t at = 0; at < lists_.size(); ++at) {
                archive(lists_[at]);
                if (archive.is_reading()) adopt(at);
            }
        };
        return {gather, transfer};
    }

    std::vector<Neighbours> collect(Executor& executor) && {
        partial(executor).gather();
        return executor.is_coordinator() ? std::move(lists_) : std::vector<Neighbours>{};
    }

private:
    /// Makes a list from another rank or an earlier run fit this one.
    void adopt(std::size_t position) {
        limits_[position] = lists_[position].bound.height * (1 + slack);
        while (lists_[position].links.size() >= count_) trim(position);
    }

    void trim(std::size_t position) {
        const std::vector<Link>& links = lists_[position].links;
        std::array<const Link*, 9> sample{};
        const std::size_t size = std::min(sample.size(), links.size());
        for (std::size_t i = 0; i < size; ++i) sample[i] = &links[i * links.size() / size];
        auto* const cut = sample.begin() + size * 2 / 3;
        std::nth_element(sample.begin(), cut, sample.begin() + size,
                         [&](const Link* a, const Link* b) { return forest_.nearer(*a, *b); });
        lower_bound_to(position, **cut);
    }

    void lower_bound_to(std::size_t position, Link bound) {
        Neighbours& list = lists_[position];
        list.bound = bound;
        limits_[position] = bound.height * (1 + slack);
        std::size_t kept = 0;
        for (const Link& link : list.links) {
            const bool tied = std::abs(link.height - bound.height) <= bound.height * slack;
            const bool stays = tied ? forest_.nearer(link, bound) : link.height < bound.height;
            list.links[kept] = link;  // Without a branch, which would be a coin toss.
            kept += stays ? 1 : 0;
        }
        list.links.resize(kept);
    }

    void join_ranks(std::size_t first, std::size_t end, Executor& executor) {
        const std::size_t ranks = executor.ranks();
        std::vector<std::vector<Neighbours>> outgoing(ranks);
        for (std::size_t at = first; at < end; ++at) {
            if ((at - first) % ranks != executor.rank())
                outgoing[(at - first) % ranks].push_back(std::move(lists_[at]));
        }
        const auto incoming = executor.exchange(std::move(outgoing));
        std::vector<Neighbours> owned(divide_up(end - std::min(end, first + executor.rank()), ranks));
        executor.for_each_here(owned.size(), [&](std::size_t i, std::size_t) {
            const std::size_t at = first + executor.rank() + i * ranks;
            for (const std::vector<Neighbours>& of_rank : incoming) {
                if (of_rank.empty()) continue;
                const Link& bound = of_rank[i].bound;
                if (bound.own != no_node && forest_.nearer(bound, lists_[at].bound)) lower_bound_to(at, bound);
                for (const Link& link : of_rank[i].links) offer(at, link);
            }
            owned[i] = std::move(lists_[at]);
        });
        auto gathered = executor.gather(std::move(owned));
        for (std::size_t at = first; at < end && executor.is_coordinator(); ++at) {
            lists_[at] = std::move(gathered[(at - first) % ranks][(at - first) / ranks]);
            adopt(at);
        }
    }

    const Forest& forest_;
    std::size_t count_;
    std::vector<Neighbours> lists_;
    std::vector<double> limits_;
};

/// Holds the lists of two blocks.
class BlockLock {
public:
    BlockLock(std::vector<std::mutex>& locks, std::size_t a, std::size_t b) : first_(locks[std::min(a, b)]) {
        if (a != b) second_ = std::unique_lock(locks[std::max(a, b)]);
    }

private:
    std::unique_lock<std::mutex> first_;
    std::unique_lock<std::mutex> second_;
};

// In the first pass every cluster is an item, so whole vectors of distances are compared with the bounds.
void list_items(const Forest& forest, Tiles& tiles, const std::string& name, Lists& lists) {
    std::vector<float> spreads(round_up(forest.items(), Tile::side));
    for (Item item = 0; item < forest.items(); ++item) {
        spreads[item] = static_cast<float>(forest.screen(item).spread * (1 + 1e-5));  // Covers rounding to float.
    }
    std::vector<std::mutex> locks(tiles.blocks());
    const auto list_tile = [&](const TilePlace& place, Tile& tile, std::size_t) {
        const BlockLock lock(locks, place.first_row / Tile::side, place.first_column / Tile::side);
        std::array<float, Tile::side> limits{};
        std::array<std::uint32_t, Tile::side> found{};
        for (std::size_t c = 0; c < tile.columns(); ++c)
            limits[c] = static_cast<float>(lists.limit(place.first_column + c));
        for (std::size_t r = 0; r < tile.rows(); ++r) {
            const auto own = static_cast<Item>(place.first_row + r);
            const std::size_t hits = screen_row(tile[r], place.on_diagonal() ? r : tile.columns(), forest.squared(),
                                                static_cast<float>(lists.limit(own)), spreads[own], limits.data(),
                                                &spreads[place.first_column], found.data());
            for (const std::uint32_t c : std::span(found).first(hits)) {
                const auto other = static_cast<Item>(place.first_column + c);
                lists.offer_to_both(own, other, forest.link_items(own, other, tile[r][c]));
                limits[c] = static_cast<float>(lists.limit(other));
            }
        }
    };
    tiles.sweep(name, list_tile, lists.partial(tiles.executor()));
}

/// Whole clusters that follow each other among the roots.
struct Block {
    std::size_t first;
    Members members;
};

std::vector<Block> cut_into_blocks(const Forest& forest, std::span<const Node> roots) {
    std::vector<Block> blocks;
    for (std::size_t first = 0, end = 0; first < roots.size(); first = end) {
        std::size_t items = forest.size(roots[end++]);
        while (end < roots.size() && items + forest.size(roots[end]) <= 2 * Tile::side)
            items += forest.size(roots[end++]);
        blocks.push_back({first, Members(forest, roots.subspan(first, end - first))});
    }
    return blocks;
}

template <class Number>
void list_clusters(const Forest& forest, Tiles& tiles, const std::string& name, Lists& lists) {
    const std::vector<Node> roots = forest.roots();
    const std::vector<Block> blocks = cut_into_blocks(forest, roots);
    std::vector<Screen> screens(roots.size());
    std::ranges::transform(roots, screens.begin(), [&](Node root) { return forest.screen(root); });
    std::vector<std::mutex> locks(blocks.size());
    std::vector<std::pair<Tile, std::vector<Number>>> scratch(tiles.executor().threads());
    const BlockPairs pairs(blocks.size());

    const auto list_blocks = [&](std::size_t task, std::size_t thread) {
        auto& [tile, sums] = scratch[thread];
        for (const auto& [a, b] : pairs.of(task)) {
            const Block& rows = blocks[a];
            const Block& columns = blocks[b];
            if (a == b && rows.members.clusters == 1) continue;
            link_sums(forest, tiles.distances(), rows.members, columns.members, tile, sums);
            const BlockLock lock(locks, a, b);
            for (std::size_t r = 0; r < rows.members.clusters; ++r) {
                const std::size_t own = rows.first + r;
                const Screen screen = screens[own];
                const Number* row = &sums[r * columns.members.clusters];
                const std::size_t count = a == b ? r : columns.members.clusters;
                for (std::size_t c = 0; c < count; ++c) {
                    const std::size_t other = columns.first + c;
                    if (screen.passes(screens[other], forest.level(row[c]),
                                      std::max(lists.limit(own), lists.limit(other)))) {
                        lists.offer_to_both(own, other, forest.link(roots[own], roots[other], row[c]));
                    }
                }
            }
        }
    };
    tiles.executor().for_each({name, pairs.tasks()}, list_blocks, lists.partial(tiles.executor()));
}

}  // namespace

std::vector<Neighbours> find_neighbours(const Forest& forest, Tiles& tiles, std::size_t count,
                                        const std::string& name) {
    Lists lists(forest, count);
    if (forest.merges().empty()) {
        list_items(forest, tiles, name, lists);
    } else if (forest.narrow()) {
        list_clusters<std::uint64_t>(forest, tiles, name, lists);
    } else {
        list_clusters<Sum>(forest, tiles, name, lists);
    }
    return std::move(lists).collect(tiles.executor());
}

}  // namespace pathmine
