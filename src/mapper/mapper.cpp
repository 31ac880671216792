#include "pathmine/mapper/mapper.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "mapper/groups.hpp"
#include "mapper/spanning.hpp"
#include "pathmine/cluster/tiles.hpp"
#include "pathmine/data/baskets.hpp"

namespace pathmine {
namespace {

using mapper::Edge;
using mapper::SpanningTree;

constexpr std::uint64_t bytes_per_member = 160;      // In the trees, the nodes and the table of members.
constexpr double slack = 1e-9;                       // Rounding must not move a height that lies exactly on a limit.
constexpr std::array cut_factors = {0.5, 1.0, 2.0};  // Of the table of sensitivity.

/// In more dimensions a k-d tree visits most points, and tiles of distances are faster.
bool suits_kd_tree(const Cloud& cloud) {
    return cloud.points != nullptr && cloud.points->dimensions <= 10;
}

/// The items of each cell.
BasketList fill_cells(std::span<const std::vector<double>> filters, std::span<const std::vector<Interval>> covers,
                      Executor& executor) {
    const auto intervals_of = [&](std::size_t f, Item item) -> std::pair<std::uint32_t, std::uint32_t> {
        if (f == filters.size()) return {0, 1};
        return {std::ranges::lower_bound(covers[f], filters[f][item], {}, &Interval::upper) - covers[f].begin(),
                std::ranges::upper_bound(covers[f], filters[f][item], {}, &Interval::lower) - covers[f].begin()};
    };
    const std::uint32_t width = filters.size() > 1 ? covers[1].size() : 1;
    const auto for_members = [&](const auto& visit) {
        for (Item item = 0; item < filters[0].size(); ++item) {
            const auto [first_row, end_row] = intervals_of(0, item);
            const auto [first_column, end_column] = intervals_of(1, item);
            for (std::uint32_t row = first_row; row < end_row; ++row) {
                for (std::uint32_t column = first_column; column < end_column; ++column)
                    visit(row * width + column, item);
            }
        }
    };
    std::uint64_t members = 0;
    for_members([&](std::uint32_t, Item) { ++members; });
    executor.require_memory(members * bytes_per_member);
    std::vector<BasketEntry> entries;
    for_members([&](std::uint32_t cell, Item item) { entries.push_back({cell, item}); });
    return group_entries(entries, covers[0].size() * width);
}

CutOptions scaled(CutOptions cut, double factor) {
    cut.gap *= factor;
    cut.distance *= factor;
    cut.bins = std::max(1L, std::lround(static_cast<double>(cut.bins) / factor));
    return cut;
}

/// A tree that is exact wherever one of the cuts could fall.
SpanningTree span_for_cuts(const Coordinates& points, std::span<const Item> items, const CutOptions& cut) {
    const CutOptions finest = scaled(cut, cut_factors.front());
    if (cut.rule == Cut::distance) return mapper::span_points(points, items, {.length = finest.distance});
    const double share = (cut.rule == Cut::gap ? finest.gap : 1 / static_cast<double>(finest.bins)) / 2;
    SpanningTree tree = mapper::span_points(points, items, {.share = share});
    // The gap below the first exact height is known only to within the resolution. If that matters, do without.
    const auto exact = std::ranges::upper_bound(tree.edges, share * tree.diameter * (1 + slack), {}, &Edge::length);
    const auto is_doubtful = [&](double factor) {
        const double margin = exact->length / tree.diameter - factor * cut.gap;
        return margin > -2 * slack && margin < share + 2 * slack;
    };
    if (cut.rule == Cut::gap && exact != tree.edges.end() && std::ranges::any_of(cut_factors, is_doubtful))
        return mapper::span_points(points, items);
    return tree;
}

std::vector<SpanningTree> span_cells(const Cloud& cloud, const BasketList& cells, const CutOptions& cut,
                                     Executor& executor) {
    if (suits_kd_tree(cloud)) {
        return executor.map({.name = "Clustering cells", .tasks = cells.size(), .resumable = true},
                            [&](std::size_t cell) { return span_for_cuts(*cloud.points, cells[cell], cut); });
    }
    std::vector<SpanningTree> trees;
    for (std::size_t cell = 0; cell < cells.size(); ++cell)
        trees.push_back(mapper::span_items(cloud.distances, cells[cell], executor));
    return trees;
}

/// How many of the tree's edges stay. `has_twins` says that some rows of the cell coincide.
std::size_t kept_edges(const SpanningTree& tree, const CutOptions& cut, bool has_twins) {
    const auto bin = [&](double height) {
        return std::floor(height / tree.diameter * static_cast<double>(cut.bins) + slack);
    };
    const auto last_bin = static_cast<double>(cut.bins - 1);
    double previous = 0;
    const auto is_beyond = [&](const Edge& edge) {
        if (cut.rule == Cut::distance) return edge.length > cut.distance * (1 + slack);
        const double below = std::exchange(previous, edge.length);
        if (edge.length == 0 || (below == 0 && !cut.from_zero)) return false;
        if (cut.rule == Cut::gap) return edge.length - below >= cut.gap * tree.diameter * (1 - slack);
        const bool nothing_below = below == 0 && !has_twins && &edge == tree.edges.data();
        return std::min(bin(edge.length), last_bin) > (nothing_below ? 0 : bin(below) + 1);
    };
    return std::ranges::find_if(tree.edges, is_beyond) - tree.edges.begin();
}

std::vector<MapperNode> cut_cells(const Cloud& cloud, const BasketList& cells, std::span<const SpanningTree> trees,
                                  const CutOptions& cut) {
    std::vector<MapperNode> nodes;
    for (std::uint32_t cell = 0; cell < cells.size(); ++cell) {
        const std::span<const Item> items = cells[cell];
        const bool has_twins = std::ranges::any_of(items, [&](Item item) { return cloud.rows[item] > 1; });
        mapper::Groups groups(items.size());
        for (const Edge& edge : std::span(trees[cell].edges).first(kept_edges(trees[cell], cut, has_twins)))
            groups.join(edge.a, edge.b);
        std::vector<std::size_t> node_of(items.size());
        for (Item place = 0; place < items.size(); ++place) {
            if (groups.of(place) == place) {
                node_of[place] = nodes.size();
                nodes.push_back({{}, 0, cell});
            }
            MapperNode& node = nodes[node_of[groups.of(place)]];
            node.items.push_back(items[place]);
            node.size += cloud.rows[items[place]];
        }
    }
    std::ranges::stable_sort(nodes, std::greater{}, &MapperNode::size);
    return nodes;
}

void find_components(MapperGraph& graph, std::span<const std::uint32_t> rows) {
    mapper::Groups groups(rows.size());
    for (const MapperNode& node : graph.nodes) {
        for (const Item item : node.items) groups.join(node.items.front(), item);
    }
    std::vector<std::uint64_t> sizes(rows.size());
    std::vector<Item> leaders;
    for (Item item = 0; item < rows.size(); ++item) {
        sizes[groups.of(item)] += rows[item];
        if (groups.of(item) == item) leaders.push_back(item);
    }
    std::ranges::stable_sort(leaders, std::greater{}, [&](Item leader) { return sizes[leader]; });
    std::vector<std::uint32_t> number_of(rows.size());
    for (std::uint32_t c = 0; c < leaders.size(); ++c) number_of[leaders[c]] = c;
    graph.components.resize(leaders.size());
    for (Item item = 0; item < rows.size(); ++item) graph.components[number_of[groups.of(item)]].push_back(item);
    for (MapperNode& node : graph.nodes) node.component = number_of[groups.of(node.items.front())];
}

std::vector<MapperEdge> join_nodes(std::span<const MapperNode> nodes, std::span<const std::uint32_t> rows) {
    std::vector<BasketEntry> entries;
    for (std::uint32_t node = 0; node < nodes.size(); ++node) {
        for (const Item item : nodes[node].items) entries.push_back({item, node});
    }
    const BasketList nodes_of = group_entries(entries, rows.size());
    std::vector<MapperEdge> edges;
    std::vector<std::uint64_t> shared(nodes.size());
    for (std::uint32_t from = 0; from < nodes.size(); ++from) {
        std::vector<std::uint32_t> others;
        for (const Item item : nodes[from].items) {
            for (const std::uint32_t to : nodes_of[item]) {
                if (to <= from) continue;
                if (shared[to] == 0) others.push_back(to);
                shared[to] += rows[item];
            }
        }
        std::ranges::sort(others);
        for (const std::uint32_t to : others) edges.push_back({from, to, std::exchange(shared[to], 0)});
    }
    return edges;
}

}  // namespace

MapperResult build_mapper(const Cloud& cloud, std::span<const std::vector<double>> filters,
                          const MapperOptions& options, Executor& executor) {
    const Phase phase = executor.phase("mapper");
    MapperResult result;
    for (const std::vector<double>& filter : filters)
        result.covers.push_back(make_cover(filter, cloud.rows, options.cover));
    const BasketList cells = fill_cells(filters, result.covers, executor);
    const std::vector<SpanningTree> trees = span_cells(cloud, cells, options.cut, executor);
    for (const double factor : cut_factors) {
        const CutOptions cut = scaled(options.cut, factor);
        MapperGraph graph{cut_cells(cloud, cells, trees, cut)};
        find_components(graph, cloud.rows);
        result.sensitivity.push_back({cut, graph.nodes.size(), graph.components.size()});
        if (factor == 1) result.graph = std::move(graph);
    }
    result.graph.edges = join_nodes(result.graph.nodes, cloud.rows);
    return result;
}

MapperCost estimate_mapper(const Cloud& cloud, std::size_t filters, const CoverOptions& cover, Executor& executor) {
    const auto items = static_cast<double>(cloud.rows.size());
    const auto intervals = static_cast<double>(cover.intervals);
    const double depth = std::min(intervals, 1 / (1 - cover.overlap));
    const double members = items * std::pow(depth, filters);
    const double cell = items * std::pow(std::min(1.0, 2 * depth / intervals), filters);
    // Linkage takes about two passes over a cell's pairs, and lists each item's neighbours.
    const bool by_tree = suits_kd_tree(cloud);
    const double work = by_tree ? 1.2e-7 * std::pow(1.8, cloud.points->dimensions)
                                : cell * (Tiles(cloud.distances, executor).seconds_per_pair() + 8e-10);
    const auto workers = static_cast<double>(executor.workers());
    return {members * (work / (by_tree ? std::min(workers, members / cell) : workers) + 5e-7),
            static_cast<std::uint64_t>(members * bytes_per_member + (by_tree ? 0 : 4000 * cell))};
}

}  // namespace pathmine
