#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <tuple>
#include <vector>

#include "pathmine/cluster/tree.hpp"
#include "pathmine/parallel/executor.hpp"

// Weighted k-medoids on the full data, in linear memory. Every function that takes an executor is collective.
namespace pathmine {

struct Medoids {
    std::vector<Item> items;  ///< Rising.
    std::uint64_t total = 0;  ///< Of the weighted distances to the nearest one, in the units of both.
};

/// Kaufman and Rousseeuw's BUILD: each medoid lowers the total most, given those before it. So the first k of the
/// result are the start for k.
[[nodiscard]] std::vector<Item> build_medoids(const Dissimilarity& distances, const Weights& weights, std::size_t k,
                                              Executor& executor);

/// Different items, drawn in proportion to their weights.
[[nodiscard]] std::vector<Item> random_medoids(const Weights& weights, std::size_t k, std::uint64_t seed,
                                               std::uint64_t start);

/// Swaps from each start until no exchange of a medoid for another item lowers its total. As in FasterPAM (Schubert and
/// Rousseeuw 2021), one look at a candidate's distances judges all k exchanges, and swaps are made at once. All starts
/// share each tile, and none affects another's result. Costs a few passes over all ordered pairs.
[[nodiscard]] std::vector<Medoids> swap_medoids(const Dissimilarity& distances, const Weights& weights,
                                                std::span<const std::vector<Item>> starts, Executor& executor);

/// What that takes on each rank, for so many starts with so many medoids in all.
[[nodiscard]] std::uint64_t swap_bytes(std::size_t items, std::size_t starts, std::size_t medoids,
                                       const Executor& executor);

/// By item.
struct Nearest {
    Labels medoid;  ///< By its place among the medoids: the first of any tie, but a medoid is its own.
    std::vector<Distance> distance;

    auto fields() { return std::tie(medoid, distance); }
};
[[nodiscard]] Nearest nearest_medoids(const Dissimilarity& distances, std::span<const Item> medoids,
                                      Executor& executor);

}  // namespace pathmine
