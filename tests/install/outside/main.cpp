#include <fmt/format.h>

#include <exception>
#include <pathmine/cluster/linkage.hpp>
#include <pathmine/cluster/points.hpp>

// Clusters five points on a line, on however many ranks it was started.
int main() try {
    const pathmine::Launch launch;
    pathmine::Executor executor;
    const pathmine::PointDistances distances({0, 1, 2, 10, 11}, 1);
    const pathmine::Weights weights = pathmine::equal_weights(distances.size());
    pathmine::Tiles tiles(distances, executor);
    const pathmine::Tree tree = pathmine::build_tree(tiles, weights, {.method = pathmine::Linkage::ward}).tree;
    if (executor.is_coordinator()) {
        fmt::print("{} rank(s):", executor.ranks());
        for (const auto cluster : pathmine::cut_tree(tree, 2, weights)) fmt::print(" {}", cluster);
        fmt::print("\n");
    }
} catch (const std::exception&) {
    return 1;
}
