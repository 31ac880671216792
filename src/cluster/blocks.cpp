#include "cluster/blocks.hpp"

#include <algorithm>

// By Jensen's inequality, the mean distance between two clusters, squared or not, is at least that between their mean
// sketches. So is the largest distance; the least is not, and single linkage uses sketches only among items.
namespace pathmine {
namespace {

constexpr std::size_t most_in_block = 2 * Tile::side;

/// By cluster and dimension.
std::vector<float> mean_sketches(const Forest& forest, std::span<const Node> roots, const Sketches& sketches,
                                 std::size_t dimensions) {
    std::vector<float> means;
    std::vector<Item> items;
    for (const Node root : roots.first(dimensions == 0 ? 0 : roots.size())) {
        items.clear();
        forest.append_items(root, items);
        std::array<double, Sketches::most_dimensions> sums{};
        double total = 0;
        for (const Item item : items) {
            const double weight = forest.weights().units[item];
            total += weight;
            for (std::size_t i = 0; i < dimensions; ++i) sums[i] += weight * sketches.values[item * dimensions + i];
        }
        for (std::size_t i = 0; i < dimensions; ++i) means.push_back(static_cast<float>(sums[i] / total));
    }
    return means;
}

std::size_t widest_dimension(std::span<const Position> positions, std::span<const float> means,
                             std::size_t dimensions) {
    std::array<double, Sketches::most_dimensions> sums{};
    std::array<double, Sketches::most_dimensions> variation{};
    for (const Position position : positions) {
        for (std::size_t i = 0; i < dimensions; ++i) {
            const double value = means[position * dimensions + i];
            sums[i] += value;
            variation[i] += value * value;
        }
    }
    for (std::size_t i = 0; i < dimensions; ++i)
        variation[i] -= sums[i] * sums[i] / static_cast<double>(positions.size());
    return std::max_element(variation.begin(), variation.begin() + dimensions) - variation.begin();
}

}  // namespace

Blocks::Blocks(const Forest& forest, std::span<const Node> roots, const Sketches& sketches, Distance bound)
    : dimensions_(forest.method() == Linkage::single && !forest.merges().empty() ? 0 : sketches.dimensions),
      squared_(forest.squared()),
      rounding_(1e-5F * static_cast<float>(bound)) {
    const std::vector<float> means = mean_sketches(forest, roots, sketches, dimensions_);
    const std::size_t most = forest.merges().empty() ? Tile::side : most_in_block;
    const std::size_t aim = forest.merges().empty() ? most : most * 7 / 8;

    // The leaves of a k-d tree, from left to right.
    std::vector<Position> order = item_range(0, roots.size());
    std::vector<std::span<Position>> stack = {order};
    while (!stack.empty()) {
        const std::span<Position> part = stack.back();
        stack.pop_back();
        std::uint64_t items = 0;
        for (const Position position : part) items += forest.size(roots[position]);
        if (items <= most || part.size() == 1) {
            std::ranges::sort(part);
            describe(blocks_.emplace_back(Block{{part.begin(), part.end()}}), forest, roots, means);
            continue;
        }
        const std::uint64_t left_items = std::max(divide_up(items, aim) / 2 * aim, items / 2);
        const std::size_t left = std::clamp<std::size_t>(part.size() * left_items / items, 1, part.size() - 1);
        if (dimensions_ > 0) {
            const float* along = &means[widest_dimension(part, means, dimensions_)];
            std::ranges::nth_element(part, part.begin() + static_cast<std::ptrdiff_t>(left), {},
                                     [&](Position at) { return std::pair(along[at * dimensions_], at); });
        }
        stack.push_back(part.subspan(left));
        stack.push_back(part.first(left));
    }
}

void Blocks::describe(Block& block, const Forest& forest, std::span<const Node> roots,
                      std::span<const float> means) const {
    for (std::size_t i = 0; i < dimensions_; ++i) {
        for (const Position position : block.positions) block.means.push_back(means[position * dimensions_ + i]);
        const auto [low, high] = std::ranges::minmax(std::span(block.means).last(block.positions.size()));
        block.low[i] = low;
        block.high[i] = high;
    }
    for (const Position position : block.positions) {
        const Screen screen = forest.screen(roots[position]);
        block.offsets.push_back(static_cast<float>(screen.offset));
        block.spreads.push_back(static_cast<float>(screen.spread));
    }
    block.most_offset = std::ranges::max(block.offsets);
    block.most_spread = std::ranges::max(block.spreads);
}

void Blocks::split_by_reach(std::size_t block, std::size_t other, std::span<const double> limits,
                            std::vector<Position>& reaching, std::vector<Position>& rest) const {
    const Block& own = blocks_[block];
    const Block& box = blocks_[other];
    const std::size_t count = own.positions.size();
    std::array<float, most_in_block> gaps{};
    for (std::size_t i = 0; i < dimensions_; ++i) {
        const float* means = &own.means[i * count];
        const float low = box.low[i];
        const float high = box.high[i];
        for (std::size_t c = 0; c < count; ++c) gaps[c] += std::max(std::max(low - means[c], means[c] - high), 0.0F);
    }
    reaching.clear();
    rest.clear();
    for (std::size_t c = 0; c < count; ++c) {
        const float gap = std::max(gaps[c] - rounding_, 0.0F);
        const double allowed =
            own.offsets[c] + box.most_offset + limits[own.positions[c]] * (own.spreads[c] + box.most_spread);
        ((squared_ ? gap * gap : gap) <= allowed * (1 + 1e-4) ? reaching : rest).push_back(own.positions[c]);
    }
}

}  // namespace pathmine
