#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "pathmine/cluster/linkage.hpp"

namespace pathmine {

/// A cluster, present or past. Items are the first nodes, and each merge adds one.
using Node = std::uint32_t;
inline constexpr Node no_node = 0x7fffffff;

/// What a linkage must know of all pairs between two clusters. For Ward and average linkage it is the weighted sum of
/// their distances (squared for `ward`); for complete, the largest; for single, the least (distance, item, item).
using Sum = __uint128_t;

/// Two clusters, and the height at which they would merge.
struct Link {
    Sum sum = 0;
    double height = std::numeric_limits<double>::infinity();  ///< Within a few ulps.
    Node own = no_node;
    Node other : 31 = no_node;
    Node plain : 1 = 0;  ///< A small fraction, so that `height` orders it exactly among other plain links.
};

/// Rounding that heights are allowed wherever they are not compared exactly.
inline constexpr double slack = 1e-12;

/// A cluster's part in a cheap test of heights, with no division: a link's height is
/// (level(sum) * scale * scale' - offset - offset') / (spread + spread').
struct Screen {
    double scale;
    double offset;
    double spread;

    /// False only if the link is surely higher than `limit`.
    [[nodiscard]] bool passes(const Screen& other, double level, double limit) const {
        return level * scale * other.scale * (1 - slack) - offset - other.offset <= limit * (spread + other.spread);
    }
};

/// Finds the latest union that holds a node, in nearly constant time.
class DisjointSets {
public:
    explicit DisjointSets(std::size_t nodes) : above_(item_range(0, nodes)) {}

    Node top(Node node) {
        while (above_[node] != node) node = above_[node] = above_[above_[node]];
        return node;
    }
    void unite(Node a, Node b, Node united) { above_[a] = above_[b] = united; }

private:
    std::vector<Node> above_;
};

/// The clusters so far, and the exact arithmetic of the linkage on them. Nodes never change, so old links still
/// compare.
class Forest {
public:
    Forest(Linkage method, const Weights& weights, Distance bound);

    [[nodiscard]] Linkage method() const { return method_; }
    [[nodiscard]] const Weights& weights() const { return weights_; }
    [[nodiscard]] bool additive() const { return method_ != Linkage::complete && method_ != Linkage::single; }
    [[nodiscard]] bool squared() const { return method_ == Linkage::ward; }
    /// Whether every sum fits 64 bits.
    [[nodiscard]] bool narrow() const { return narrow_; }
    /// Whether a distance, squared if need be, fits 32 bits.
    [[nodiscard]] bool small_terms() const { return small_terms_; }

    [[nodiscard]] std::size_t items() const { return weights_.units.size(); }
    [[nodiscard]] std::size_t nodes() const { return clusters_.size(); }
    [[nodiscard]] std::size_t root_count() const { return 2 * items() - nodes(); }
    /// The present clusters, by key.
    [[nodiscard]] std::vector<Node> roots() const;
    [[nodiscard]] bool is_root(Node node) const { return parent_[node] == no_node; }
    [[nodiscard]] Node parent(Node node) const { return parent_[node]; }
    [[nodiscard]] Node root(Node node) const;
    [[nodiscard]] std::uint64_t size(Node node) const { return clusters_[node].size; }
    void append_items(Node node, std::vector<Item>& items) const;
    /// The link that made each node after the items.
    [[nodiscard]] std::span<const Link> merges() const { return merges_; }
    [[nodiscard]] std::vector<Link> merges_after(std::size_t known) const {
        return {merges_.begin() + static_cast<std::ptrdiff_t>(known), merges_.end()};
    }

    /// The sum of no pairs.
    template <class Number>
    [[nodiscard]] Number empty() const {
        return method_ == Linkage::single ? ~Number{0} : 0;
    }
    /// The sum of two disjoint sets of pairs.
    template <class Number>
    [[nodiscard]] Number join(Number a, Number b) const {
        if (additive()) return a + b;
        return (a < b) == (method_ == Linkage::single) ? a : b;
    }
    [[nodiscard]] Sum pair_sum(Item a, Item b, Distance distance) const;
    template <class Number>
    [[nodiscard]] double level(Number sum) const {
        return to_double(sum >> (2 * item_bits_));
    }

    [[nodiscard]] Link link(Node own, Node other, Sum sum) const;
    /// The same for two items, with less work.
    [[nodiscard]] Link link_items(Item own, Item other, Distance distance) const;
    [[nodiscard]] Screen screen(Node node) const;
    /// Orders links by (exact height, key of `other`).
    [[nodiscard]] bool nearer(const Link& a, const Link& b) const {
        const int order = compare_heights(a, b);
        return order != 0 ? order < 0 : keys_[a.other] < keys_[b.other];
    }
    /// The least height between the union that `merge` makes and a third cluster, given the least from each part.
    /// `third` may be `no_node`, for any cluster. Not for single linkage.
    [[nodiscard]] double least_after(const Link& merge, double from_own, double from_other, Node third) const;

    Node merge(const Link& link);
    /// Once one root is left.
    [[nodiscard]] Tree tree(double distance_unit) const;

private:
    struct Cluster {
        Sum within;  ///< Over ordered pairs; for Ward.
        std::uint32_t weight;
        std::uint32_t size;
        Item first;  ///< Its items follow `next_` from here.
        Item last;
    };

    static double to_double(std::uint64_t value) { return static_cast<double>(value); }
    static double to_double(Sum value) {
        return to_double(static_cast<std::uint64_t>(value >> 64U)) * 0x1p64 +
               to_double(static_cast<std::uint64_t>(value));
    }
    [[nodiscard]] bool is_ward() const { return method_ == Linkage::ward || method_ == Linkage::ward_d; }
    [[nodiscard]] int compare_heights(const Link& a, const Link& b) const {
        if (a.height < b.height * (1 - slack)) return -1;
        if (b.height < a.height * (1 - slack)) return 1;
        if (a.plain && b.plain) return static_cast<int>(a.height > b.height) - static_cast<int>(a.height < b.height);
        return compare_exactly(a, b);
    }
    [[nodiscard]] int compare_exactly(const Link& a, const Link& b) const;
    template <class Number>
    [[nodiscard]] Number numerator(const Link& link) const;
    [[nodiscard]] bool numerator_fits(const Link& link) const;
    [[nodiscard]] Sum denominator(const Link& link) const;

    Linkage method_;
    const Weights& weights_;
    unsigned item_bits_ = 0;  ///< Of each item in a sum of single linkage.
    std::uint32_t lightest_ = 1;
    bool narrow_ = true;
    bool small_terms_ = true;
    std::vector<Cluster> clusters_;
    std::vector<Item> keys_;
    std::vector<Node> parent_;
    std::vector<Item> next_;
    std::vector<Link> merges_;
};

}  // namespace pathmine
