#include "cluster/plain_linkage.hpp"

#include <algorithm>
#include <boost/multiprecision/cpp_int.hpp>
#include <cmath>

namespace pathmine::test {
namespace {

using Fraction =
    boost::multiprecision::number<boost::multiprecision::cpp_rational_backend, boost::multiprecision::et_off>;

// Single linkage orders edges by (distance, smaller item, larger item); the items go into the decimals.
Fraction first_height(const StoredDistances& distances, const Weights& weights, Linkage method, std::size_t i,
                      std::size_t j) {
    const std::size_t n = distances.size();
    const Fraction distance = distances.at(i, j);
    const Fraction wi = weights.units[i];
    const Fraction wj = weights.units[j];
    if (method == Linkage::single) return distance + Fraction(std::min(i, j) * n + std::max(i, j)) / (n * n);
    if (method != Linkage::ward && method != Linkage::ward_d) return distances.at(i, j);
    return 2 * wi * wj / (wi + wj) * distance * (method == Linkage::ward ? distance : 1);
}

}  // namespace

Tree plain_linkage(const StoredDistances& distances, const Weights& weights, Linkage method) {
    const std::size_t n = distances.size();
    std::vector<std::vector<Fraction>> height(n);
    for (std::size_t i = 0; i < n * n; ++i)
        height[i / n].push_back(first_height(distances, weights, method, i / n, i % n));
    std::vector<Item> keys = item_range(0, n);
    std::vector<Item> node = keys;
    std::vector<std::uint32_t> size(n, 1);
    std::vector<std::uint64_t> w(weights.units.begin(), weights.units.end());

    Tree tree;
    while (keys.size() > 1) {
        Item a = keys[0];
        Item b = keys[1];
        for (const Item i : keys) {
            for (const Item j : keys) {
                if (i < j && height[i][j] < height[a][b]) std::tie(a, b) = std::pair(i, j);
            }
        }
        const Fraction least = height[a][b];
        std::erase(keys, b);
        for (const Item c : keys) {
            const Fraction from_a = height[a][c];
            const Fraction from_b = height[b][c];
            Fraction next = (from_a * (w[a] + w[c]) + from_b * (w[b] + w[c]) - least * w[c]) / (w[a] + w[b] + w[c]);
            if (method == Linkage::average) next = (from_a * w[a] + from_b * w[b]) / (w[a] + w[b]);
            if (method == Linkage::complete) next = std::max(from_a, from_b);
            if (method == Linkage::single) next = std::min(from_a, from_b);
            height[a][c] = height[c][a] = next;
        }
        auto shown = static_cast<double>(least);
        if (method == Linkage::ward) shown = std::sqrt(shown);
        if (method == Linkage::single) shown = std::floor(shown);
        w[a] += w[b];
        size[a] += size[b];
        tree.push_back(
            {std::min(node[a], node[b]), std::max(node[a], node[b]), shown, size[a], static_cast<double>(w[a])});
        node[a] = static_cast<Item>(n + tree.size() - 1);
    }
    return tree;
}

}  // namespace pathmine::test
