#include "pathmine/cluster/tree.hpp"

#include <algorithm>
#include <stdexcept>

namespace pathmine {

Labels cut_tree(const Tree& tree, std::size_t k, const Weights& weights) {
    const std::size_t items = tree.size() + 1;
    if (k < 1 || k > items) throw std::invalid_argument("a tree cannot be cut into more clusters than it has items");
    Labels top = item_range(0, 2 * items - k);
    for (std::size_t m = items - k; m-- > 0;) top[tree[m].left] = top[tree[m].right] = top[items + m];
    top.resize(items);
    return number_by_weight(top, weights);
}

Labels number_by_weight(std::span<const std::uint32_t> labels, const Weights& weights) {
    if (labels.empty()) return {};
    std::vector<std::uint64_t> weight(std::ranges::max(labels) + std::size_t{1});
    std::vector<std::uint32_t> order;
    for (std::size_t item = 0; item < labels.size(); ++item) {
        if (weight[labels[item]] == 0) order.push_back(labels[item]);
        weight[labels[item]] += weights.units[item];
    }
    std::ranges::stable_sort(order, std::greater{}, [&](std::uint32_t label) { return weight[label]; });
    std::vector<std::uint32_t> number(weight.size());
    for (std::uint32_t place = 0; place < order.size(); ++place) number[order[place]] = place;
    Labels numbered(labels.size());
    std::ranges::transform(labels, numbered.begin(), [&](std::uint32_t label) { return number[label]; });
    return numbered;
}

}  // namespace pathmine
