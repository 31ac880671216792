#include "cluster/neighbours.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <mutex>

#include "cluster/blocks.hpp"
#include "cluster/link_sums.hpp"
#include "cluster/lists.hpp"
#include "cluster/tile_kernels.hpp"

namespace pathmine {
namespace {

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

/// In the first pass every cluster is an item, so whole vectors of distances are compared with the bounds.
class ItemScreen {
public:
    ItemScreen(const Forest& forest, Lists& lists) : forest_(forest), lists_(lists), spreads_(forest.items()) {
        for (Item item = 0; item < forest.items(); ++item) {
            spreads_[item] = static_cast<float>(forest.screen(item).spread * (1 + 1e-5));  // Covers rounding to float.
        }
    }

    void offer(std::span<const Item> rows, std::span<const Item> columns, const Tile& tile) const {
        std::array<float, Tile::side> limits{};
        std::array<float, Tile::side> spreads{};
        std::array<std::uint32_t, Tile::side> found{};
        for (std::size_t c = 0; c < columns.size(); ++c) {
            limits[c] = static_cast<float>(lists_.limits()[columns[c]]);
            spreads[c] = spreads_[columns[c]];
        }
        const bool on_diagonal = rows.front() == columns.front();
        for (std::size_t r = 0; r < rows.size(); ++r) {
            const Item own = rows[r];
            const std::size_t hits = screen_row(tile[r], on_diagonal ? r : columns.size(), forest_.squared(),
                                                static_cast<float>(lists_.limits()[own]), spreads_[own], limits.data(),
                                                spreads.data(), found.data());
            for (const std::uint32_t c : std::span(found).first(hits)) {
                lists_.offer_to_both(own, columns[c], forest_.link_items(own, columns[c], tile[r][c]));
                limits[c] = static_cast<float>(lists_.limits()[columns[c]]);
            }
        }
    }

private:
    const Forest& forest_;
    Lists& lists_;
    std::vector<float> spreads_;
};

/// Offers the links between rows and columns, or within the rows if they are the same. It takes the lock when it is
/// ready to write.
using Offer = std::function<void(std::span<const Position> rows, std::span<const Position> columns,
                                 const std::function<BlockLock()>& lock, std::size_t thread)>;

/// Offers each pair of clusters once, unless the sketches show that neither's list would take it.
void offer_near_pairs(const Forest& forest, std::span<const Node> roots, Tiles& tiles, const std::string& name,
                      Lists& lists, const Offer& offer) {
    const Sketches* sketches = tiles.distances().sketches();
    const Blocks blocks(forest, roots, sketches != nullptr ? *sketches : Sketches{}, tiles.distances().bound());
    std::vector<std::mutex> locks(blocks.size());
    const BlockPairs pairs(blocks.size());
    const auto list_blocks = [&](std::size_t task, std::size_t thread) {
        std::array<std::vector<Position>, 2> reaching;
        std::array<std::vector<Position>, 2> rest;
        for (const auto& pair : pairs.of(task)) {
            const std::array sides = {pair.first, pair.second};
            const auto lock = [&] { return BlockLock(locks, sides[0], sides[1]); };
            if (sides[0] == sides[1]) {
                if (blocks[sides[0]].size() > 1) offer(blocks[sides[0]], blocks[sides[0]], lock, thread);
                continue;
            }
            {
                const BlockLock held = lock();
                for (const std::size_t s : {0, 1})
                    blocks.split_by_reach(sides[s], sides[1 - s], lists.limits(), reaching[s], rest[s]);
            }
            // Columns fill the SIMD lanes, so those that reach are the rows, and the side with fewer goes first.
            const std::size_t first = rest[0].size() >= rest[1].size() ? 0 : 1;
            if (rest[1 - first].size() < 16) {
                offer(blocks[sides[0]], blocks[sides[1]], lock, thread);
                continue;
            }
            if (!reaching[first].empty()) offer(reaching[first], blocks[sides[1 - first]], lock, thread);
            if (!reaching[1 - first].empty()) offer(reaching[1 - first], rest[first], lock, thread);
        }
    };
    tiles.executor().for_each({name, pairs.tasks()}, list_blocks, lists.partial(tiles.executor()));
}

void list_items_by_sweep(const Forest& forest, Tiles& tiles, const std::string& name, Lists& lists) {
    const ItemScreen screen(forest, lists);
    std::vector<std::mutex> locks(tiles.blocks());
    const auto list_tile = [&](const TilePlace& place, Tile& tile, std::size_t) {
        const BlockLock lock(locks, place.first_row / Tile::side, place.first_column / Tile::side);
        screen.offer(item_range(place.first_row, tile.rows()), item_range(place.first_column, tile.columns()), tile);
    };
    // Its tasks are other pairs than those of the blocks, so a checkpoint must tell the two apart.
    tiles.sweep(name + ", all pairs", list_tile, lists.partial(tiles.executor()));
}

void list_items(const Forest& forest, Tiles& tiles, const std::string& name, Lists& lists) {
    const ItemScreen screen(forest, lists);
    std::vector<Tile> scratch(tiles.executor().threads());
    offer_near_pairs(forest, forest.roots(), tiles, name, lists,
                     [&](auto rows, auto columns, const auto& lock, std::size_t thread) {
                         tiles.distances().fill(rows, columns, scratch[thread]);
                         const BlockLock held = lock();
                         screen.offer(rows, columns, scratch[thread]);
                     });
}

template <class Number>
void list_clusters(const Forest& forest, Tiles& tiles, const std::string& name, Lists& lists) {
    const std::vector<Node> roots = forest.roots();
    const Members all(forest, roots);
    std::vector<Screen> screens(roots.size());
    std::ranges::transform(roots, screens.begin(), [&](Node root) { return forest.screen(root); });
    std::vector<std::pair<Tile, std::vector<Number>>> scratch(tiles.executor().threads());

    const auto offer = [&](auto rows, auto columns, const auto& lock, std::size_t thread) {
        auto& [tile, sums] = scratch[thread];
        link_sums(forest, tiles.distances(), Members(all, rows), Members(all, columns), tile, sums);
        const BlockLock held = lock();
        std::vector<std::pair<Screen, double>> others;
        others.reserve(columns.size());
        for (const Position other : columns) others.emplace_back(screens[other], lists.limits()[other]);
        for (std::size_t r = 0; r < rows.size(); ++r) {
            const Position own = rows[r];
            const Screen screen = screens[own];
            double limit = lists.limits()[own];
            const Number* row = &sums[r * columns.size()];
            const std::size_t count = rows.front() == columns.front() ? r : columns.size();
            for (std::size_t c = 0; c < count; ++c) {
                if (!screen.passes(others[c].first, forest.level(row[c]), std::max(limit, others[c].second))) continue;
                lists.offer_to_both(own, columns[c], forest.link(roots[own], roots[columns[c]], row[c]));
                limit = lists.limits()[own];
                others[c].second = lists.limits()[columns[c]];
            }
        }
    };
    offer_near_pairs(forest, roots, tiles, name, lists, offer);
}

}  // namespace

std::vector<Neighbours> find_neighbours(const Forest& forest, Tiles& tiles, const PassPlan& plan,
                                        const std::string& name) {
    Lists lists(forest, plan.neighbours);
    if (forest.merges().empty()) {
        (plan.sweeps ? list_items_by_sweep : list_items)(forest, tiles, name, lists);
    } else if (forest.narrow()) {
        list_clusters<std::uint64_t>(forest, tiles, name, lists);
    } else {
        list_clusters<Sum>(forest, tiles, name, lists);
    }
    return std::move(lists).collect(tiles.executor());
}

}  // namespace pathmine
