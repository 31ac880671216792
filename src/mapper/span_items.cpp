#include <algorithm>
#include <atomic>

#include "mapper/row_sweep.hpp"
#include "mapper/spanning.hpp"
#include "pathmine/cluster/linkage.hpp"

namespace pathmine::mapper {
namespace {

/// Some of the items of a dissimilarity. Exact linkage has to look at every pair, so the diameter comes with it.
class Cell final : public Dissimilarity {
public:
    Cell(const Dissimilarity& all, std::span<const Item> items) : all_(all), items_(items) {}

    [[nodiscard]] std::size_t size() const override { return items_.size(); }
    [[nodiscard]] Distance bound() const override { return all_.bound(); }
    [[nodiscard]] double unit() const override { return all_.unit(); }
    [[nodiscard]] Distance largest_seen() const { return largest_; }

private:
    [[nodiscard]] std::vector<Item> in_all(std::span<const Item> places) const {
        std::vector<Item> items(places.size());
        std::ranges::transform(places, items.begin(), [&](Item place) { return items_[place]; });
        return items;
    }

    void compute(std::span<const Item> rows, std::span<const Item> columns, Tile& tile) const override {
        all_.fill(in_all(rows), in_all(columns), tile);
        for (std::size_t r = 0; r < rows.size(); ++r) {
            Distance known = largest_.load(std::memory_order_relaxed);
            Distance signs = 0;
            for (const Distance distance : std::span(tile[r], columns.size())) signs |= known - distance;
            if (signs < 2 * distance_limit) continue;
            const Distance most = *std::max_element(tile[r], tile[r] + columns.size());
            while (known < most && !largest_.compare_exchange_weak(known, most)) {
            }
        }
    }

    const Dissimilarity& all_;
    std::span<const Item> items_;
    mutable std::atomic<Distance> largest_ = 0;
};

Distance find_diameter(const Cell& cell, Executor& executor) {
    return static_cast<Distance>(std::ranges::max(fold_rows<Distance>(
        cell, "Diameter", executor,
        [](Distance& most, std::span<const Distance> row, std::size_t) {
            most = std::max(most, std::ranges::max(row));
        },
        [](Distance most) { return most; })));
}

SpanningTree span_cell(const Dissimilarity& distances, std::span<const Item> items, Executor& executor) {
    // A run that takes up a half-built tree misses the pairs that the earlier run saw.
    bool sees_all_pairs = false;
    executor.remember("begun", [&] { return sees_all_pairs = true; });
    SpanningTree tree;
    const Cell cell(distances, items);
    Tiles tiles(cell, executor);
    std::vector<Item> member = item_range(0, items.size());  // One of each node of the dendrogram.
    const Weights weights = equal_weights(items.size());
    for (const Merge& merge : build_tree(tiles, weights, {.method = Linkage::single, .later_sweeps = 0}).tree) {
        tree.edges.push_back({merge.height, member[merge.left], member[merge.right]});
        member.push_back(tree.edges.back().a);
    }
    const Distance largest =
        sees_all_pairs ? std::ranges::max(executor.all_gather(cell.largest_seen())) : find_diameter(cell, executor);
    tree.diameter = largest * distances.unit();
    return tree;
}

}  // namespace

SpanningTree span_items(const Dissimilarity& distances, std::span<const Item> items, Executor& executor) {
    if (items.size() < 2) return {};
    return executor.remember("cell", [&] { return span_cell(distances, items, executor); });
}

}  // namespace pathmine::mapper
