#include "cluster/dense.hpp"

#include <algorithm>

#include "cluster/blocks.hpp"
#include "cluster/link_sums.hpp"
#include "cluster/pages.hpp"

namespace pathmine {
namespace {

template <class Number>
class Square {
public:
    Square(std::size_t size, Number value) : size_(size), stride_(size | 1U), pages_(size_ * stride_ * sizeof(Number)) {
        if (value != 0) std::fill_n(pages_.as<Number>(), size_ * stride_, value);
    }

    [[nodiscard]] std::size_t size() const { return size_; }
    [[nodiscard]] std::size_t stride() const { return stride_; }
    Number* operator[](std::size_t row) { return pages_.as<Number>() + row * stride_; }

private:
    std::size_t size_;
    std::size_t stride_;
    Pages pages_;
};

/// Moves the other ranks' sums to the coordinator.
template <class Number>
void join_ranks(const Forest& forest, Square<Number>& sums, Executor& executor) {
    constexpr std::size_t step = (2U << 20U) / sizeof(Number);
    const std::size_t cells = sums.size() * sums.stride();
    for (std::size_t first = 0; executor.ranks() > 1 && first < cells; first += step) {
        const std::span<Number> own(sums[0] + first, std::min(step, cells - first));
        std::vector<Number> part(own.begin(), own.end());
        executor.combine(part, [&](std::vector<Number>& into, const std::vector<Number>& from) {
            for (std::size_t i = 0; i < into.size(); ++i) into[i] = forest.join(into[i], from[i]);
        });
        if (!executor.is_coordinator()) std::ranges::fill(part, forest.empty<Number>());
        std::ranges::copy(part, own.begin());
    }
}

/// Each pair of items lands on one side of the diagonal of the coordinator's matrix.
template <class Number>
void fold_all_tiles(const Forest& forest, std::span<const Node> roots, Tiles& tiles, Square<Number>& sums,
                    const PartialResult& partial) {
    const Members members(forest, roots);
    std::vector<std::uint32_t> group_of(forest.items());
    for (std::size_t i = 0; i < members.items.size(); ++i) group_of[members.items[i]] = members.groups[i];
    const std::vector<Item> items = item_range(0, forest.items());
    const auto side = [&](std::size_t first, std::size_t count) {
        return TileSide{std::span(items).subspan(first, count), std::span(group_of).subspan(first, count)};
    };
    std::vector<std::mutex> locks(tiles.executor().threads() > 1 ? 4096 : 0);
    const auto fold = [&](const TilePlace& place, Tile& tile, std::size_t) {
        if (place.on_diagonal() && forest.additive()) {
            for (std::size_t r = 0; r < tile.rows(); ++r) std::fill_n(tile[r], r, 0);
        }
        fold_tile<Number>(forest, tile, side(place.first_row, tile.rows()), side(place.first_column, tile.columns()),
                          {sums[0], sums.stride(), locks});
    };
    tiles.sweep("Last pass of the tree, all pairs", fold, partial);
}

/// The same from blocks of whole clusters. It uses no kept tile, but writes each sum once.
template <class Number>
void fold_blocks(const Forest& forest, std::span<const Node> roots, Tiles& tiles, Square<Number>& sums,
                 const PartialResult& partial) {
    const Blocks blocks(forest, roots, {}, tiles.distances().bound());
    const Members all(forest, roots);
    const BlockPairs pairs(blocks.size());
    std::vector<std::pair<Tile, std::vector<Number>>> scratch(tiles.executor().threads());
    const auto fold = [&](std::size_t task, std::size_t thread) {
        auto& [tile, found] = scratch[thread];
        for (const auto& [a, b] : pairs.of(task)) {
            const std::span<const Position> rows = blocks[a];
            const std::span<const Position> columns = blocks[b];
            if (a == b && rows.size() == 1) continue;
            link_sums(forest, tiles.distances(), Members(all, rows), Members(all, columns), tile, found);
            for (std::size_t r = 0; r < rows.size(); ++r) {
                for (std::size_t c = 0; c < (a == b ? r : columns.size()); ++c)
                    sums[rows[r]][columns[c]] = found[r * columns.size() + c];
            }
        }
    };
    tiles.executor().for_each({"Last pass of the tree", pairs.tasks()}, fold, partial);
}

template <class Number>
void join_mirror_images(const Forest& forest, Square<Number>& sums, Executor& executor) {
    constexpr std::size_t block = 64;
    executor.for_each_here(divide_up(sums.size(), block), [&](std::size_t task, std::size_t) {
        const std::size_t end = std::min(sums.size(), (task + 1) * block);
        for (std::size_t first = 0; first < end; first += block) {
            for (std::size_t r = task * block; r < end; ++r) {
                for (std::size_t c = first; c < std::min(r, first + block); ++c) {
                    sums[r][c] = sums[c][r] = forest.join(sums[r][c], sums[c][r]);
                }
            }
        }
    });
}

/// The nearest-neighbour chain. A cluster keeps the slot of one of its parts. A row catches up with the merges only
/// when it is read, so that no merge has to walk down a column.
template <class Number>
class Chain {
public:
    Chain(Forest& forest, std::vector<Node> roots, Square<Number>& sums)
        : forest_(forest),
          sums_(sums),
          node_(std::move(roots)),
          active_(item_range(0, node_.size())),
          seen_(node_.size()) {
        for (const Node node : node_) screen_.push_back(forest.screen(node));
    }

    void run() {
        std::vector<std::uint32_t> chain;
        while (active_.size() > 1) {
            if (chain.empty()) chain.push_back(active_.front());
            const std::uint32_t tip = chain.back();
            const std::uint32_t before =
                chain.size() > 1 ? chain[chain.size() - 2] : active_[tip == active_[0] ? 1 : 0];
            const std::uint32_t next = nearest(tip, before);
            if (chain.size() > 1 && next == before) {
                merge(tip, next);
                chain.resize(chain.size() - 2);
            } else {
                chain.push_back(next);
            }
        }
    }

private:
    Number* current_row(std::uint32_t slot) {
        Number* row = sums_[slot];
        for (const auto& [kept, gone] : std::span(log_).subspan(seen_[slot]))
            row[kept] = forest_.join(row[kept], row[gone]);
        seen_[slot] = log_.size();
        return row;
    }

    std::uint32_t nearest(std::uint32_t slot, std::uint32_t guess) {
        const Number* row = current_row(slot);
        const Screen own = screen_[slot];
        Link best = forest_.link(node_[slot], node_[guess], row[guess]);
        for (const std::uint32_t other : active_) {
            if (!own.passes(screen_[other], forest_.level(row[other]), best.height) || other == slot) continue;
            const Link link = forest_.link(node_[slot], node_[other], row[other]);
            if (other != guess && forest_.nearer(link, best)) {
                best = link;
                guess = other;
            }
        }
        return guess;
    }

    void merge(std::uint32_t kept, std::uint32_t gone) {
        Number* row = current_row(kept);
        const Number* other = current_row(gone);
        node_[kept] = forest_.merge(forest_.link(node_[kept], node_[gone], row[gone]));
        screen_[kept] = forest_.screen(node_[kept]);
        active_.erase(std::ranges::lower_bound(active_, gone));
        for (const std::uint32_t slot : active_) row[slot] = forest_.join(row[slot], other[slot]);
        log_.emplace_back(kept, gone);
    }

    Forest& forest_;
    Square<Number>& sums_;
    std::vector<Node> node_;
    std::vector<std::uint32_t> active_;
    std::vector<std::size_t> seen_;
    std::vector<Screen> screen_;
    std::vector<std::pair<std::uint32_t, std::uint32_t>> log_;
};

template <class Number>
void finish(Forest& forest, Tiles& tiles, bool sweeps) {
    Executor& executor = tiles.executor();
    const std::vector<Node> roots = forest.roots();
    Square<Number> sums(roots.size(), forest.empty<Number>());
    {
        const Phase phase = executor.phase("gather sums");
        const PartialResult partial{
            [&] { join_ranks(forest, sums, executor); },
            [&](Archive& archive) { archive.copy(sums[0], sums.size() * sums.stride() * sizeof(Number)); }};
        // A giant cluster would make one long task.
        const bool uneven = std::ranges::any_of(roots, [&](Node root) { return forest.size(root) > 16 * Tile::side; });
        (sweeps || uneven ? fold_all_tiles<Number> : fold_blocks<Number>)(forest, roots, tiles, sums, partial);
        partial.gather();
    }
    const Phase phase = executor.phase("merge densely");
    executor.on_coordinator([&] {
        join_mirror_images(forest, sums, executor);
        Chain<Number>(forest, roots, sums).run();
    });
}

}  // namespace

void finish_densely(Forest& forest, Tiles& tiles, bool sweeps) {
    if (forest.root_count() < 2) return;
    forest.narrow() ? finish<std::uint64_t>(forest, tiles, sweeps) : finish<Sum>(forest, tiles, sweeps);
}

}  // namespace pathmine
