#include "pathmine/mapper/layout.hpp"

#include <algorithm>
#include <cmath>

namespace pathmine {
namespace {

using Nodes = std::vector<std::uint32_t>;

/// The nodes that can be reached from `start`, and the steps to every node; -1 if there is no way.
std::pair<Nodes, std::vector<int>> explore(std::span<const Nodes> neighbours, std::uint32_t start) {
    Nodes reached = {start};
    std::vector<int> steps(neighbours.size(), -1);
    steps[start] = 0;
    for (std::size_t i = 0; i < reached.size(); ++i) {
        for (const std::uint32_t next : neighbours[reached[i]]) {
            if (steps[next] >= 0) continue;
            steps[next] = steps[reached[i]] + 1;
            reached.push_back(next);
        }
    }
    return {std::move(reached), std::move(steps)};
}

void relax(const Nodes& part, std::span<const Nodes> neighbours, std::vector<NodePlace>& places) {
    std::vector<std::vector<int>> steps;
    for (const std::uint32_t node : part) steps.push_back(explore(neighbours, node).second);
    const std::size_t rounds = std::clamp<std::size_t>(10'000'000 / (part.size() * part.size()), 20, 200);
    for (std::size_t round = 0; round < rounds && part.size() > 1; ++round) {
        for (std::size_t i = 0; i < part.size(); ++i) {
            NodePlace sum;
            double total = 0;
            for (const std::uint32_t other : part) {
                const double wanted = steps[i][other];
                if (wanted == 0) continue;
                const double dx = places[part[i]].x - places[other].x;
                const double dy = places[part[i]].y - places[other].y;
                const double stretch = wanted / std::max(1e-9, std::sqrt(dx * dx + dy * dy));
                const double weight = 1 / (wanted * wanted);
                sum.x += weight * (places[other].x + stretch * dx);
                sum.y += weight * (places[other].y + stretch * dy);
                total += weight;
            }
            places[part[i]] = {sum.x / total, sum.y / total};
        }
    }
}

/// Moves a part to the origin's corner, and returns its extent with a margin.
NodePlace frame(const Nodes& part, std::vector<NodePlace>& places) {
    NodePlace least = places[part.front()];
    for (const std::uint32_t node : part)
        least = {std::min(least.x, places[node].x), std::min(least.y, places[node].y)};
    NodePlace extent;
    for (const std::uint32_t node : part) {
        places[node] = {places[node].x - least.x, places[node].y - least.y};
        extent = {std::max(extent.x, places[node].x + 1), std::max(extent.y, places[node].y + 1)};
    }
    return extent;
}

void pack(std::span<const Nodes> parts, std::vector<NodePlace>& places) {
    std::vector<NodePlace> extents;
    double area = 0;
    double width = 0;
    for (const Nodes& part : parts) {
        const NodePlace extent = extents.emplace_back(frame(part, places));
        area += extent.x * extent.y;
        width = std::max(width, extent.x);
    }
    width = std::max(width, std::sqrt(2 * area));
    NodePlace corner;
    double row_height = 0;
    for (std::size_t p = 0; p < parts.size(); ++p) {
        if (corner.x + extents[p].x > width) corner = {0, corner.y - std::exchange(row_height, 0)};
        for (const std::uint32_t node : parts[p])
            places[node] = {corner.x + places[node].x, corner.y + places[node].y - (extents[p].y - 1)};
        corner.x += extents[p].x;
        row_height = std::max(row_height, extents[p].y);
    }
}

}  // namespace

std::vector<NodePlace> lay_out(const MapperResult& mapper, std::size_t count) {
    const MapperGraph& graph = mapper.graph;
    std::vector<Nodes> neighbours(count);
    for (const MapperEdge& edge : graph.edges) {
        if (edge.to >= count) continue;
        neighbours[edge.from].push_back(edge.to);
        neighbours[edge.to].push_back(edge.from);
    }
    const std::size_t width = mapper.covers.size() > 1 ? mapper.covers[1].size() : 1;
    std::vector<NodePlace> places(count);
    std::vector<bool> placed(count);
    std::vector<Nodes> parts;
    for (std::uint32_t start = 0; start < count; ++start) {
        if (placed[start]) continue;
        const Nodes& part = parts.emplace_back(explore(neighbours, start).first);
        std::vector<int> in_cell(mapper.covers[0].size() * width);
        for (const std::uint32_t node : part) {
            placed[node] = true;
            const std::size_t along = graph.nodes[node].cell / width;
            const std::size_t across = graph.nodes[node].cell % width;
            const int earlier = in_cell[graph.nodes[node].cell]++;  // These fan out to both sides.
            places[node] = {static_cast<double>(along) + 0.01 * earlier,
                            static_cast<double>(across) + (earlier % 2 == 0 ? -0.4 : 0.4) * earlier};
        }
        relax(part, neighbours, places);
    }
    std::ranges::stable_sort(parts, {}, [&](const Nodes& part) { return graph.nodes[part.front()].component; });
    pack(parts, places);
    return places;
}

}  // namespace pathmine
