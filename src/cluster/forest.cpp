#include "cluster/forest.hpp"

#include <algorithm>
#include <bit>
#include <boost/multiprecision/cpp_int.hpp>
#include <cmath>
#include <numeric>

namespace pathmine {
namespace {

// Sums take up to 124 bits, numerators 189 and denominators 96.
using Wide = boost::multiprecision::uint512_t;

template <class Number>
int three_way(const Number& a, const Number& b) {
    return static_cast<int>(a > b) - static_cast<int>(a < b);
}

// Two such fractions are equal, or differ by more than an ulp.
Node is_plain(double numerator, double denominator) {
    return numerator < 0x1p31 && denominator < 0x1p20 ? 1 : 0;
}

}  // namespace

Forest::Forest(Linkage method, const Weights& weights, Distance bound)
    : method_(method), weights_(weights), keys_(item_range(0, items())), parent_(items(), no_node), next_(items()) {
    const Sum term = squared() ? Sum{bound} * bound : bound;
    small_terms_ = term <= UINT32_MAX;
    if (additive()) narrow_ = term * weights.total() * weights.total() <= INT64_MAX;
    if (method == Linkage::single) {
        item_bits_ = std::bit_width(items());
        narrow_ = std::bit_width(bound) + 2 * item_bits_ < 64;
    }
    lightest_ = std::ranges::min(weights.units);
    clusters_.reserve(2 * items());
    merges_.reserve(items());
    for (Item item = 0; item < items(); ++item) clusters_.push_back({0, weights.units[item], 1, item, item});
}

std::vector<Node> Forest::roots() const {
    std::vector<Node> found;
    for (Node node = 0; node < nodes(); ++node) {
        if (is_root(node)) found.push_back(node);
    }
    std::ranges::sort(found, {}, [&](Node node) { return keys_[node]; });
    return found;
}

Node Forest::root(Node node) const {
    while (!is_root(node)) node = parent_[node];
    return node;
}

void Forest::append_items(Node node, std::vector<Item>& items) const {
    Item item = clusters_[node].first;
    for (std::size_t left = size(node); left > 0; --left, item = next_[item]) items.push_back(item);
}

Sum Forest::pair_sum(Item a, Item b, Distance distance) const {
    if (method_ == Linkage::complete) return distance;
    if (method_ == Linkage::single)
        return (Sum{distance} << item_bits_ | std::min(a, b)) << item_bits_ | std::max(a, b);
    return Sum{std::uint64_t{weights_.units[a]} * weights_.units[b]} *
           (std::uint64_t{distance} * (squared() ? distance : 1));
}

// Ward's numerator is never negative, because merges never fall; so unsigned terms may wrap on the way.
template <class Number>
Number Forest::numerator(const Link& link) const {
    if (!is_ward()) return Number{link.sum};
    const Cluster& a = clusters_[link.own];
    const Cluster& b = clusters_[link.other];
    const std::uint64_t wa = a.weight;
    const std::uint64_t wb = b.weight;
    return Number{link.sum} * (2 * wa * wb) - Number{a.within} * (wb * wb) - Number{b.within} * (wa * wa);
}

bool Forest::numerator_fits(const Link& link) const {
    return narrow_ || !is_ward() ||
           to_double(link.sum) * clusters_[link.own].weight * clusters_[link.other].weight < 0x1p126;
}

Sum Forest::denominator(const Link& link) const {
    if (!additive()) return 1;
    const std::uint64_t wa = clusters_[link.own].weight;
    const std::uint64_t wb = clusters_[link.other].weight;
    return Sum{wa * wb} * (is_ward() ? wa + wb : 1);
}

Link Forest::link(Node own, Node other, Sum sum) const {
    Link made{.sum = sum, .own = own, .other = other};
    if (!additive()) {
        made.height = level(sum);
        made.plain = method_ == Linkage::complete ? 1 : 0;
    } else if (const double below = to_double(denominator(made)); numerator_fits(made)) {
        const double above = to_double(numerator<Sum>(made));
        made.height = above / below;
        made.plain = is_plain(above, below);
    } else {
        const auto above = numerator<Wide>(made);
        const Wide low = above & ~Sum{0};
        made.height = (to_double(static_cast<Sum>(above >> 128U)) * 0x1p128 + to_double(static_cast<Sum>(low))) / below;
    }
    return made;
}

Link Forest::link_items(Item own, Item other, Distance distance) const {
    if (!additive()) return link(own, other, pair_sum(own, other, distance));
    const std::int64_t wa = weights_.units[own];
    const std::int64_t wb = weights_.units[other];
    const std::int64_t term = std::int64_t{distance} * (squared() ? distance : 1);
    const double above = static_cast<double>(term) * (is_ward() ? 2 * static_cast<double>(wa * wb) : 1);
    const auto below = static_cast<double>(is_ward() ? wa + wb : 1);
    return {.sum = Sum{static_cast<std::uint64_t>(term)} * static_cast<std::uint64_t>(wa * wb),
            .height = above / below,
            .own = own,
            .other = other,
            .plain = is_plain(above, below) & 1U};
}

int Forest::compare_exactly(const Link& a, const Link& b) const {
    const Sum below_a = denominator(a);
    const Sum below_b = denominator(b);
    if (below_a == below_b && numerator_fits(a) && numerator_fits(b)) {
        return three_way(numerator<Sum>(a), numerator<Sum>(b));
    }
    return three_way<Wide>(numerator<Wide>(a) * below_b, numerator<Wide>(b) * below_a);
}

Screen Forest::screen(Node node) const {
    const double inverse = 1.0 / clusters_[node].weight;
    if (!is_ward()) return {.scale = additive() ? inverse : 1, .offset = 0, .spread = 0.5};
    return {
        .scale = inverse, .offset = to_double(clusters_[node].within) * inverse * inverse / 2, .spread = inverse / 2};
}

// The update of Lance and Williams, rounded down.
double Forest::least_after(const Link& merge, double from_own, double from_other, Node third) const {
    if (method_ == Linkage::complete) return std::max(from_own, from_other);
    const double wa = clusters_[merge.own].weight;
    const double wb = clusters_[merge.other].weight;
    const double mean = (wa * from_own + wb * from_other) / (wa + wb) * (1 - slack);
    if (!is_ward()) return mean;
    const double beyond = (from_own + from_other) * (1 - slack) - merge.height;
    // The height moves from `mean` towards `beyond` as the third cluster grows, and none is lighter than every item.
    const double wc = third == no_node ? lightest_ : clusters_[third].weight;
    const double height = ((wa + wb) * mean + wc * beyond) / (wa + wb + wc);
    return third == no_node ? std::min(height, beyond) : height;
}

Node Forest::merge(const Link& link) {
    const Cluster a = clusters_[link.own];
    const Cluster b = clusters_[link.other];
    const auto node = static_cast<Node>(nodes());
    next_[a.last] = b.first;
    clusters_.push_back({a.within + b.within + 2 * link.sum, a.weight + b.weight, a.size + b.size, a.first, b.last});
    keys_.push_back(std::min(keys_[link.own], keys_[link.other]));
    parent_[link.own] = parent_[link.other] = node;
    parent_.push_back(no_node);
    merges_.push_back(link);
    return node;
}

// Merges were found in any order. Each names an item on either side, and is replayed in the order of the tie rule.
Tree Forest::tree(double distance_unit) const {
    const auto ends = [&](const Link& link) -> std::pair<Item, Item> {
        if (method_ != Linkage::single) return std::minmax(keys_[link.own], keys_[link.other]);
        const Sum mask = (Sum{1} << item_bits_) - 1;
        return {static_cast<Item>(link.sum >> item_bits_ & mask), static_cast<Item>(link.sum & mask)};
    };
    std::vector<std::uint32_t> order = item_range(0, merges_.size());
    std::ranges::sort(order, [&](std::uint32_t a, std::uint32_t b) {
        const int heights = compare_heights(merges_[a], merges_[b]);
        return heights != 0 ? heights < 0 : ends(merges_[a]) < ends(merges_[b]);
    });

    DisjointSets sets(nodes());
    std::vector<std::uint64_t> weight(weights_.units.begin(), weights_.units.end());
    std::vector<std::uint32_t> size(items(), 1);
    Tree tree;
    tree.reserve(order.size());
    for (const std::uint32_t m : order) {
        const auto [a, b] = ends(merges_[m]);
        const auto [left, right] = std::minmax({sets.top(a), sets.top(b)});
        sets.unite(left, right, static_cast<Node>(size.size()));
        weight.push_back(weight[left] + weight[right]);
        size.push_back(size[left] + size[right]);
        // Computed afresh, because its last bit depends on the way by which a link was made.
        const double height =
            link(merges_[m].own, merges_[m].other, merges_[m].sum).height * (is_ward() ? weights_.unit : 1);
        const double scaled = (squared() ? std::sqrt(height) : height) * distance_unit;
        // Equal heights may round apart, and readers of a tree expect none to fall.
        tree.push_back({left, right, tree.empty() ? scaled : std::max(scaled, tree.back().height), size.back(),
                        static_cast<double>(weight.back()) * weights_.unit});
    }
    return tree;
}

}  // namespace pathmine
