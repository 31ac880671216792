#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "mapper/groups.hpp"
#include "mapper/spanning.hpp"

namespace pathmine::mapper {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr Item nobody = ~Item{0};
constexpr std::size_t leaf_size = 24;

/// Distances are squared until the end. Points are numbered in the tree's order, and node n has the children 2n + 1
/// and 2n + 2.
class KdTree {
public:
    KdTree(const Coordinates& points, std::span<const Item> items)
        : dimensions_(points.dimensions), size_(items.size()), places_(item_range(0, size_)), group_(size_) {
        std::size_t leaves = 1;
        while (leaves * leaf_size < size_) leaves *= 2;
        nodes_.resize(2 * leaves - 1);
        boxes_.resize(2 * dimensions_ * nodes_.size());
        nodes_[0] = {0, static_cast<Item>(size_)};
        for (std::size_t node = 0; node < nodes_.size(); ++node) split(node, points, items);
        columns_.resize(dimensions_ * size_ + leaf_size);
        for (std::size_t i = 0; i < size_; ++i) {
            for (std::size_t x = 0; x < dimensions_; ++x) columns_[x * size_ + i] = points[items[places_[i]]][x];
        }
    }

    std::vector<Edge> spanning_edges(double resolution) {
        short_enough_ = resolution * resolution;
        Groups groups(size_);
        std::vector<Edge> edges = join_within_leaves(groups);
        // For each point: its nearest in another group, or nobody and a distance within which there is none.
        std::vector<Edge> nearest(size_, {0, 0, nobody});
        while (edges.size() + 1 < size_) {
            label_nodes(groups);
            for (const Edge& exit : shortest_exits(nearest)) {
                if (exit.b != nobody && groups.join(exit.a, exit.b))
                    edges.push_back({std::sqrt(exit.length), places_[exit.a], places_[exit.b]});
            }
        }
        std::ranges::stable_sort(edges, {}, &Edge::length);
        return edges;
    }

    [[nodiscard]] double diameter() const {
        double largest = 0;
        // A stride through the points finds a long pair early.
        for (Item offset = 0; offset < 64; ++offset) {
            for (Item point = offset; point < size_; point += 64) find_farthest(0, point, largest);
        }
        return std::sqrt(largest);
    }

private:
    struct Node {
        Item begin = 0;
        Item end = 0;
        Item group = nobody;  ///< If all its points are in one.
    };

    [[nodiscard]] bool is_leaf(std::size_t node) const { return 2 * node + 1 >= nodes_.size(); }
    [[nodiscard]] double at(Item point, std::size_t x) const { return columns_[x * size_ + point]; }

    void split(std::size_t node, const Coordinates& points, std::span<const Item> items) {
        const std::span<Item> inside(places_.data() + nodes_[node].begin, places_.data() + nodes_[node].end);
        double* const box = &boxes_[2 * dimensions_ * node];
        std::size_t widest = 0;
        for (std::size_t x = 0; x < dimensions_; ++x) {
            box[2 * x] = infinity;
            box[2 * x + 1] = -infinity;
            for (const Item place : inside) {
                box[2 * x] = std::min(box[2 * x], points[items[place]][x]);
                box[2 * x + 1] = std::max(box[2 * x + 1], points[items[place]][x]);
            }
            if (box[2 * x + 1] - box[2 * x] > box[2 * widest + 1] - box[2 * widest]) widest = x;
        }
        if (is_leaf(node)) return;
        const Item half = inside.size() / 2;
        std::ranges::nth_element(inside, inside.begin() + half, {},
                                 [&](Item place) { return points[items[place]][widest]; });
        nodes_[2 * node + 1] = {nodes_[node].begin, nodes_[node].begin + half};
        nodes_[2 * node + 2] = {nodes_[node].begin + half, nodes_[node].end};
    }

    std::vector<Edge> join_within_leaves(Groups& groups) const {
        std::vector<Edge> edges;
        edges.reserve(size_);
        for (const Node& leaf : std::span(nodes_).subspan(nodes_.size() / 2)) {
            for (Item point = leaf.begin + 1; point < leaf.end; ++point) {
                const std::array<double, leaf_size> sums = to_leaf(leaf, point);
                Item other = leaf.begin;
                while (sums[other - leaf.begin] > short_enough_) ++other;
                if (groups.join(point, other))
                    edges.push_back({std::sqrt(sums[other - leaf.begin]), places_[point], places_[other]});
            }
        }
        return edges;
    }

    void label_nodes(Groups& groups) {
        for (Item point = 0; point < size_; ++point) group_[point] = groups.of(point);
        for (std::size_t n = nodes_.size(); n-- > 0;) {
            Node& node = nodes_[n];
            const Item first = group_[node.begin];
            const bool whole = is_leaf(n) ? std::all_of(group_.data() + node.begin, group_.data() + node.end,
                                                        [&](Item group) { return group == first; })
                                          : nodes_[2 * n + 1].group == first && nodes_[2 * n + 2].group == first;
            node.group = whole ? first : nobody;
        }
    }

    /// By group. The largest needs none, since the others find their way to it.
    std::vector<Edge> shortest_exits(std::vector<Edge>& nearest) const {
        std::vector<Edge> exits(size_, {infinity, 0, nobody});
        std::vector<Item> sizes(size_);
        for (const Item group : group_) ++sizes[group];
        exits[std::ranges::max_element(sizes) - sizes.begin()].length = 0;
        for (Item point = 0; point < size_; ++point) {
            Edge& edge = nearest[point];
            if (edge.b != nobody && group_[edge.b] == group_[point]) edge.b = nobody;
            if (edge.b != nobody && edge.length < exits[group_[point]].length) exits[group_[point]] = edge;
        }
        for (Item point = 0; point < size_; ++point) {
            Edge& exit = exits[group_[point]];
            Edge& edge = nearest[point];
            if (edge.b != nobody || edge.length >= exit.length || exit.length <= short_enough_) continue;
            edge = {exit.length, point, nobody};
            find_nearest(0, edge);
            if (edge.b != nobody) exit = edge;
        }
        return exits;
    }

    /// To the nearest or the farthest part of a node's box.
    template <bool Farthest>
    [[nodiscard]] double to_box(std::size_t node, Item point) const {
        const double* const box = &boxes_[2 * dimensions_ * node];
        double sum = 0;
        for (std::size_t x = 0; x < dimensions_; ++x) {
            const double below = box[2 * x] - at(point, x);
            const double above = at(point, x) - box[2 * x + 1];
            const double outside = std::max(below, above);
            const double gap = Farthest ? std::min(below, above) : (outside + std::abs(outside)) / 2;
            sum += gap * gap;
        }
        return sum;
    }

    [[nodiscard]] std::array<double, leaf_size> to_leaf(const Node& leaf, Item point) const {
        std::array<double, leaf_size> sums{};
        for (std::size_t x = 0; x < dimensions_; ++x) {
            const double* const column = &columns_[x * size_ + leaf.begin];
            const double own = at(point, x);
            for (std::size_t i = 0; i < leaf_size; ++i) sums[i] += (column[i] - own) * (column[i] - own);
        }
        return sums;
    }

    void find_nearest(std::size_t n, Edge& best) const {
        const Node& node = nodes_[n];
        const Item own = group_[best.a];
        if (is_leaf(n)) {
            const std::array<double, leaf_size> sums = to_leaf(node, best.a);
            for (Item other = node.begin; other < node.end; ++other) {
                const double sum = sums[other - node.begin];
                if (sum < best.length && group_[other] != own) best = {sum, best.a, other};
            }
            return;
        }
        const auto reach = [&](std::size_t child) {
            return std::pair(nodes_[child].group == own ? infinity : to_box<false>(child, best.a), child);
        };
        const auto [near, far] = std::minmax({reach(2 * n + 1), reach(2 * n + 2)});
        if (near.first < best.length) find_nearest(near.second, best);
        if (far.first < best.length && best.length > short_enough_) find_nearest(far.second, best);
    }

    void find_farthest(std::size_t n, Item point, double& largest) const {
        const Node& node = nodes_[n];
        if (node.end <= point || to_box<true>(n, point) <= largest) return;
        if (is_leaf(n)) {
            const std::array<double, leaf_size> sums = to_leaf(node, point);
            largest = std::max(largest, *std::max_element(sums.begin(), sums.begin() + (node.end - node.begin)));
            return;
        }
        find_farthest(2 * n + 2, point, largest);
        find_farthest(2 * n + 1, point, largest);
    }

    std::size_t dimensions_;
    std::size_t size_;
    double short_enough_ = 0;
    std::vector<Item> places_;  ///< In the cell.
    std::vector<Item> group_;
    std::vector<Node> nodes_;
    std::vector<double> boxes_;    ///< For each node and dimension, the least and the greatest coordinate.
    std::vector<double> columns_;  ///< By dimension, then point.
};

}  // namespace

SpanningTree span_points(const Coordinates& points, std::span<const Item> items, Resolution resolution) {
    if (items.size() < 2) return {};
    KdTree tree(points, items);
    const double diameter = tree.diameter();
    return {tree.spanning_edges(std::max(resolution.length, resolution.share * diameter)), diameter};
}

}  // namespace pathmine::mapper
