#include "pathmine/cluster/tiles.hpp"

#include <algorithm>

#include "cluster/pages.hpp"
#include "cluster/tile_kernels.hpp"

namespace pathmine {
namespace {

std::vector<Item> block_items(std::size_t block, std::size_t items) {
    return item_range(block * Tile::side, std::min(Tile::side, items - block * Tile::side));
}

}  // namespace

BlockPairs::BlockPairs(std::size_t blocks) : blocks_(blocks), run_(std::clamp<std::size_t>(blocks / 32, 1, 16)) {}

// Each block meets the half of the others that follow it round a circle.
std::vector<std::pair<std::size_t, std::size_t>> BlockPairs::of(std::size_t task) const {
    // After the first runs, one block's tasks follow each other, so that what a consumer holds for it stays in cache.
    const std::size_t later_runs = tasks() / blocks_ - 1;
    const std::size_t block = task < blocks_ ? task : (task - blocks_) / later_runs;
    const std::size_t first = task < blocks_ ? 0 : (1 + (task - blocks_) % later_runs) * run_;
    std::vector<std::pair<std::size_t, std::size_t>> pairs;
    for (std::size_t offset = first; offset < first + run_; ++offset) {
        if (2 * offset < blocks_ || (2 * offset == blocks_ && block < offset)) {
            pairs.emplace_back(block, (block + offset) % blocks_);
        }
    }
    return pairs;
}

double Tiles::seconds_per_pair() {
    if (seconds_per_pair_) return *seconds_per_pair_;
    seconds_per_pair_ = executor_.from_coordinator([&] {
        // The median is safe from a cold cache and from a pause of the process.
        constexpr std::size_t most_trials = 15;
        std::vector<double> trials;
        Tile tile;
        const Stopwatch all;
        while (trials.size() < std::min(most_trials, blocks()) && (trials.size() < 3 || all.seconds() < 0.02)) {
            std::vector<Item> rows = block_items(trials.size() * 7919 % blocks(), size());
            const std::vector<Item> columns = block_items(trials.size() * 104729 % blocks(), size());
            rows.resize(std::min<std::size_t>(rows.size(), 128));
            const Stopwatch watch;
            distances_.fill(rows, columns, tile);
            trials.push_back(watch.seconds() / static_cast<double>(rows.size() * columns.size()));
        }
        std::ranges::sort(trials);
        return trials.empty() ? 0.0 : trials[trials.size() / 2];
    });
    return *seconds_per_pair_;
}

std::uint64_t Tiles::bytes_to_keep_all() const {
    return divide_up(pair_count(blocks() + 1), executor_.ranks()) * Tile::side * Tile::side * cell_bytes(distances_);
}

void Tiles::keep(std::uint64_t bytes) {
    const BlockPairs pairs(blocks());
    const std::size_t ranks = executor_.ranks();
    const std::uint64_t tile_bytes = Tile::side * Tile::side * cell_bytes(distances_);
    const std::uint64_t room = bytes >= bytes_to_keep_all() ? UINT64_MAX : bytes / tile_bytes;
    std::vector<std::size_t> used(ranks);
    std::vector<std::size_t> first_slot;
    std::size_t tasks = 0;
    for (; tasks < pairs.tasks() && used[tasks % ranks] + pairs.of(tasks).size() <= room; ++tasks) {
        if (executor_.owns(tasks)) first_slot.push_back(used[tasks % ranks]);
        used[tasks % ranks] += pairs.of(tasks).size();
    }
    if (tasks == kept_tasks_) return;
    kept_tasks_ = tasks;
    first_slot_ = std::move(first_slot);
    kept_ = std::make_shared<Pages>(used[executor_.rank()] * tile_bytes + 1);
    filled_.assign(first_slot_.size(), 0);
}

void Tiles::sweep(const std::string& name, const Consumer& consume, const std::optional<PartialResult>& partial) {
    const BlockPairs pairs(blocks());
    const std::size_t cell = cell_bytes(distances_);
    const std::size_t tile_bytes = Tile::side * Tile::side * cell;
    std::vector<Tile> tiles(executor_.threads());
    const Job job{name, pairs.tasks(), kept_tasks_ > 0 ? Placement::owner : Placement::any};
    const auto run = [&](std::size_t task, std::size_t thread) {
        Tile& tile = tiles[thread];
        std::byte* kept =
            task < kept_tasks_ ? kept_->as<std::byte>() + first_slot_[task / executor_.ranks()] * tile_bytes : nullptr;
        for (const auto& [row_block, column_block] : pairs.of(task)) {
            const std::vector<Item> rows = block_items(row_block, size());
            const std::vector<Item> columns = block_items(column_block, size());
            if (kept != nullptr && filled_[task / executor_.ranks()] != 0) {
                tile.resize(rows.size(), columns.size());
                unpack_tile(kept, cell, tile);
            } else {
                distances_.fill(rows, columns, tile);
                if (kept != nullptr) pack_tile(tile, cell, kept);
            }
            if (kept != nullptr) kept += tile_bytes;
            consume({rows.front(), columns.front()}, tile, thread);
        }
        if (kept != nullptr) filled_[task / executor_.ranks()] = 1;
    };
    partial ? executor_.for_each(job, run, *partial) : executor_.for_each(job, run);
}

}  // namespace pathmine
