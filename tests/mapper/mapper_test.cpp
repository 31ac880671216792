#include "pathmine/mapper/mapper.hpp"

#include <gmock/gmock.h>

#include <cmath>
#include <set>

#include "mapper/spanning.hpp"
#include "pathmine/cluster/points.hpp"
#include "pathmine/core/errors.hpp"
#include "pathmine/core/random.hpp"
#include "pathmine/mapper/filters.hpp"
#include "pathmine/mapper/layout.hpp"
#include "support/files.hpp"

namespace pathmine {
namespace {

using testing::DoubleNear;
using testing::ElementsAre;
using testing::Pointwise;
using Values = std::vector<double>;

struct Example {
    explicit Example(Coordinates coordinates, std::vector<std::uint32_t> copies = {})
        : points(std::move(coordinates)), rows(std::move(copies)), distances(points.values, points.dimensions) {
        rows.resize(points.size(), 1);
    }
    [[nodiscard]] Cloud cloud() const { return {distances, rows, &points}; }
    [[nodiscard]] Cloud by_distances() const { return {distances, rows}; }
    MapperResult map(const MapperOptions& options) {
        return build_mapper(cloud(), std::vector<Values>{points.column(0)}, options, executor);
    }

    Coordinates points;
    std::vector<std::uint32_t> rows;
    PointDistances distances;
    Executor executor{{.threads = 2}};
};

Coordinates random_points(std::size_t count, std::size_t dimensions, bool on_grid = false) {
    RandomStream random(count, dimensions);
    Coordinates points{dimensions};
    for (std::size_t i = 0; i < count * dimensions; ++i) {
        const double value = random.normal() * static_cast<double>(1 + i % dimensions);
        points.values.push_back(on_grid ? std::round(value) : value);
    }
    return points;
}

Values ends(const Values& filter, const CoverOptions& options) {
    Values found;
    for (const auto [lower, upper] : make_cover(filter, std::vector<std::uint32_t>(filter.size(), 1), options))
        found.insert(found.end(), {lower, upper});
    return found;
}

std::size_t clusters(const Values& line, const CutOptions& cut) {
    return Example({1, line}).map({{.intervals = 1}, cut}).graph.nodes.size();
}

TEST(Cover, FollowsEachConvention) {
    const auto near = [](const Values& values) { return Pointwise(DoubleNear(1e-12), values); };
    EXPECT_THAT(ends({0, 1}, {Cover::fitted, 2, 0.5}), near({0, 2.0 / 3, 1.0 / 3, 1}));
    EXPECT_THAT(ends({0, 10}, {Cover::centred, 5, 0.5}), near({-1, 3, 1, 5, 3, 7, 5, 9, 7, 11}));
    EXPECT_THAT(ends({1, 2, 4, 8, 16, 32}, {Cover::balanced, 2, 0.5}), near({1, 8, 4, 32}));
    EXPECT_THAT(ends({3, 3, 3}, {}), ElementsAre(3, 3));
}

TEST(Mapper, DropsNoPoint) {
    for (std::size_t count = 1; count < 90; ++count) {
        Example example(random_points(count, 2, count % 2 == 0));
        const CoverOptions cover{static_cast<Cover>(count % 3), 1 + count % 13, count % 5 == 0 ? 0.37 : 0};
        const std::vector filters = {example.points.column(0), example.points.column(1)};
        std::set<Item> seen;
        for (const MapperNode& node : build_mapper(example.cloud(), filters, {cover}, example.executor).graph.nodes)
            seen.insert(node.items.begin(), node.items.end());
        EXPECT_EQ(seen.size(), count);
    }
}

TEST(Mapper, CutsLinesWorkedByHand) {
    EXPECT_EQ(clusters({0, 1, 2, 3, 4}, {}), 1U);
    EXPECT_EQ(clusters({0, 1, 2, 3, 4}, {.from_zero = true}), 5U);
    EXPECT_EQ(clusters({0, 1, 2, 6, 7, 20}, {}), 3U);            // Heights 1, 1, 1, 4, 13; a gap is 2.
    EXPECT_EQ(clusters({0, 1, 2, 6, 7, 20}, {.gap = 0.2}), 2U);  // Now it is 4.
    EXPECT_EQ(clusters({0, 1, 2, 6, 7, 20}, {Cut::histogram}), 3U);
    EXPECT_EQ(clusters({0, 1, 2, 6, 7, 20}, {.rule = Cut::histogram, .bins = 5}), 2U);
    EXPECT_EQ(clusters({0, 1, 2, 3, 4}, {Cut::histogram}), 1U);
    EXPECT_EQ(clusters({0, 1, 2, 3, 4}, {.rule = Cut::histogram, .from_zero = true}), 5U);
    EXPECT_EQ(clusters({0, 1, 2, 6, 7, 20}, {.rule = Cut::distance, .distance = 4}), 2U);
    EXPECT_EQ(clusters({5, 5, 5}, {.from_zero = true}), 1U);
}

TEST(Mapper, TurnsACircleIntoARingWithEvenEdges) {
    Coordinates circle{2};
    for (int i = 0; i < 200; ++i)
        circle.values.insert(circle.values.end(), {std::cos(i * M_PI / 100), std::sin(i * M_PI / 100)});
    const MapperResult result = Example(circle).map({{.intervals = 5, .overlap = 0.3}});
    ASSERT_EQ(result.graph.nodes.size(), 8U);
    EXPECT_EQ(result.graph.edges.size(), 8U);
    EXPECT_EQ(result.graph.components.size(), 1U);
    const std::vector<NodePlace> places = lay_out(result, 8);
    for (const MapperEdge& edge : result.graph.edges)
        EXPECT_NEAR(std::hypot(places[edge.from].x - places[edge.to].x, places[edge.from].y - places[edge.to].y), 1,
                    0.2);
}

TEST(Mapper, CountsRepeatedRowsInSizesAndEdges) {
    const MapperGraph graph =
        Example({1, {0, 1, 2}}, {1, 5, 2}).map({{.intervals = 2}, {.rule = Cut::distance, .distance = 1}}).graph;
    ASSERT_EQ(graph.edges.size(), 1U);
    EXPECT_EQ(std::tuple(graph.nodes[0].size, graph.nodes[1].size, graph.edges[0].shared), std::tuple(7U, 6U, 5U));
}

TEST(Spanning, TheKdTreeAgreesWithAllPairs) {
    const auto lengths = [](const mapper::SpanningTree& tree) {
        Values found = {tree.diameter};
        for (const mapper::Edge& edge : tree.edges) found.push_back(edge.length);
        return found;
    };
    for (const std::size_t count : {2, 25, 49, 1200}) {
        for (const std::size_t dimensions : {1, 2, 3, 7}) {
            Example example(random_points(count, dimensions, dimensions == 2));
            const std::vector<Item> items = item_range(0, count);
            EXPECT_THAT(
                lengths(mapper::span_points(example.points, items)),
                Pointwise(DoubleNear(1e-6), lengths(mapper::span_items(example.distances, items, example.executor))));
        }
    }
}

TEST(Mapper, CoarseTreesGiveTheGraphOfAllPairs) {
    const auto shape = [](const MapperResult& result) {
        std::vector<std::vector<Item>> found;
        for (const MapperNode& node : result.graph.nodes) found.push_back(node.items);
        for (const Sensitivity& other : result.sensitivity) found.push_back({static_cast<Item>(other.nodes)});
        return found;
    };
    for (std::size_t trial = 0; trial < 120; ++trial) {
        Example example(random_points(30 + 5 * trial, 1 + trial / 3 % 3, trial % 7 == 0));
        const MapperOptions options{{.intervals = 2},
                                    {static_cast<Cut>(trial % 3), 0.0517, 23, 0.717, /*from_zero=*/trial % 5 == 0}};
        const std::vector<Values> filters = {example.points.column(0)};
        EXPECT_EQ(shape(example.map(options)),
                  shape(build_mapper(example.by_distances(), filters, options, example.executor)))
            << trial;
    }
}

/// Asks for a stop once it has given so many tiles.
class Interrupting final : public Dissimilarity {
public:
    Interrupting(const Dissimilarity& inner, int tiles) : inner_(inner), left_(tiles) {}
    [[nodiscard]] std::size_t size() const override { return inner_.size(); }
    [[nodiscard]] Distance bound() const override { return inner_.bound(); }
    [[nodiscard]] double unit() const override { return inner_.unit(); }

private:
    void compute(std::span<const Item> rows, std::span<const Item> columns, Tile& tile) const override {
        if (--left_ == 0) request_stop();
        inner_.fill(rows, columns, tile);
    }

    const Dissimilarity& inner_;
    mutable int left_;
};

TEST(Spanning, AResumedCellKeepsTheDiameterThatAnEarlierRunSaw) {
    Coordinates points = random_points(3000, 2);
    points.values[2 * 700] = -50;
    points.values[2 * 701] = 50;
    const Example example(points);
    const std::vector<Item> items = item_range(0, points.size());
    const test::Scratch scratch;
    Executor executor({.threads = 1});
    mapper::SpanningTree tree;
    const auto run = [&](int tiles) {
        executor.with_checkpoints({scratch / "saved", "cell"}, [&] {
            tree = mapper::span_items(Interrupting(example.distances, tiles), items, executor);
        });
    };
    EXPECT_THROW(run(60), Stopped);
    run(0);
    EXPECT_NEAR(tree.diameter, mapper::span_points(points, items).diameter, 1e-6);
    EXPECT_EQ(tree.edges.size(), items.size() - 1);
}

TEST(Filters, MatchALineWorkedByHand) {
    Example line({1, {0, 1, 4}}, {2, 1, 1});
    const auto near = [](const Values& values) { return Pointwise(DoubleNear(1e-9), values); };
    EXPECT_THAT(eccentricity(line.cloud(), line.executor), near({1.25, 1.25, 2.75}));
    EXPECT_THAT(neighbour_distance(line.cloud(), 1, line.executor), near({0, 1, 3}));
    EXPECT_THAT(neighbour_distance(line.cloud(), 9, line.executor), near({4, 3, 4}));
    EXPECT_NEAR(density(line.cloud(), 1, line.executor)[0], (2 + std::exp(-0.5) + std::exp(-8)) / 4, 1e-12);
    for (const Cloud& cloud : {line.cloud(), line.by_distances()})
        EXPECT_THAT(principal_axes(cloud, 2, line.executor), ElementsAre(near({-1.25, -0.25, 2.75}), near({0, 0, 0})));
}

TEST(Filters, ScalingOfEuclideanDistancesGivesThePrincipalComponents) {
    Example example(random_points(400, 5));
    const auto components = principal_axes(example.cloud(), 2, example.executor);
    const auto scaled = principal_axes(example.by_distances(), 2, example.executor);
    for (const int axis : {0, 1}) EXPECT_THAT(scaled[axis], Pointwise(DoubleNear(1e-5), components[axis]));
    double squares = 0;
    for (const double score : components[0]) squares += score * score;
    EXPECT_NEAR(squares / 400, 25, 4);  // The widest column has that variance.
}

}  // namespace
}  // namespace pathmine
