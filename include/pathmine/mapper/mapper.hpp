#pragma once

#include "pathmine/mapper/cloud.hpp"
#include "pathmine/mapper/cover.hpp"
#include "pathmine/parallel/executor.hpp"

namespace pathmine {

/// Where to cut a cell's single-linkage tree.
enum class Cut : std::uint8_t {
    gap,        ///< At the first gap between merge heights of at least `gap` times the cell's diameter.
    histogram,  ///< At the first empty one of `bins` bins of merge heights from 0 to the diameter.
    distance,   ///< Merges up to `distance`, inclusive, are kept.
};

struct CutOptions {
    Cut rule = Cut::gap;
    double gap = 0.1;
    std::uint64_t bins = 10;
    double distance = 0;
    /// Count the stretch below the first merge as a gap, as Python Mapper does. That shatters small cells.
    bool from_zero = false;
};

struct MapperOptions {
    CoverOptions cover = {};
    CutOptions cut = {};
};

struct MapperNode {
    std::vector<Item> items;  ///< In rising order.
    std::uint64_t size = 0;   ///< In rows.
    std::uint32_t cell = 0;   ///< Its interval; with two filters, first * (the second's intervals) + second.
    std::uint32_t component = 0;
};

struct MapperEdge {
    std::uint32_t from;  ///< The lesser node.
    std::uint32_t to;
    std::uint64_t shared;  ///< In rows.
};

/// Nodes and components are numbered from 0 by falling size.
struct MapperGraph {
    std::vector<MapperNode> nodes = {};
    std::vector<MapperEdge> edges = {};
    std::vector<std::vector<Item>> components = {};  ///< The items of each, in rising order.
};

/// The graph under a finer or a coarser cut.
struct Sensitivity {
    CutOptions cut;
    std::size_t nodes;
    std::size_t components;
};

struct MapperResult {
    MapperGraph graph;
    std::vector<std::vector<Interval>> covers;  ///< By filter.
    std::vector<Sensitivity> sensitivity;       ///< With the cut halved, as given, and doubled.
};

/// Mapper (Singh, Memoli and Carlsson 2007): covers one or two filters with overlapping cells, clusters each cell by
/// single linkage, and joins the clusters that share an item. Every item is in some node. Memory is linear. Collective.
[[nodiscard]] MapperResult build_mapper(const Cloud& cloud, std::span<const std::vector<double>> filters,
                                        const MapperOptions& options, Executor& executor);

struct MapperCost {
    double seconds;
    std::uint64_t bytes;
};
/// A rough forecast, which takes the rows to be spread as a bell curve along each filter. Collective.
[[nodiscard]] MapperCost estimate_mapper(const Cloud& cloud, std::size_t filters, const CoverOptions& cover,
                                         Executor& executor);

}  // namespace pathmine
