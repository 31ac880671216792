#include "cluster/spanning.hpp"

#include <algorithm>

namespace pathmine {
namespace {

// A sum of single linkage is an edge, and edges are ordered by it alone.
bool merge_certain_edges(Forest& forest, std::vector<Neighbours>& lists, DisjointSets& sets) {
    struct Exit {
        const Link* shortest = nullptr;
        Sum bound = ~Sum{0};
    };
    std::vector<Exit> exits(forest.nodes());
    for (Neighbours& list : lists) {
        std::erase_if(list.links, [&](const Link& link) { return sets.top(link.own) == sets.top(link.other); });
        for (const Link& link : list.links) {
            Exit& exit = exits[sets.top(link.own)];
            if (exit.shortest == nullptr || link.sum < exit.shortest->sum) exit.shortest = &link;
        }
        if (list.bound.own == no_node) continue;
        Sum& bound = exits[sets.top(list.bound.own)].bound;
        bound = std::min(bound, list.bound.sum);
    }
    const std::size_t before = forest.nodes();
    for (const Exit& exit : exits) {
        if (exit.shortest == nullptr || exit.shortest->sum > exit.bound) continue;
        const Node a = sets.top(exit.shortest->own);
        const Node b = sets.top(exit.shortest->other);
        if (a != b) sets.unite(a, b, forest.merge(forest.link(a, b, exit.shortest->sum)));
    }
    return forest.nodes() > before;
}

}  // namespace

void grow_spanning_forest(Forest& forest, std::vector<Neighbours> lists, Executor& executor) {
    const std::size_t known = forest.merges().size();
    const std::vector<Link> merges = executor.from_coordinator([&] {
        DisjointSets sets(2 * forest.items());
        while (merge_certain_edges(forest, lists, sets)) {
        }
        return forest.merges_after(known);
    });
    if (executor.is_coordinator()) return;
    for (const Link& link : merges) forest.merge(link);
}

}  // namespace pathmine
