#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "pathmine/cluster/tiles.hpp"
#include "pathmine/cluster/weights.hpp"

// Sequences that stand for a group (Gabadinho et al. 2011; Fasang and Liao 2014). Every function is collective.
namespace pathmine {

/// How candidates are ranked.
enum class Ranking : std::uint8_t {
    density,     ///< By the weight within the radius.
    frequency,   ///< By the weight at distance zero.
    centrality,  ///< By the least weighted sum of distances.
};

/// The defaults are TraMineR's, which has no `most`.
struct RepresentativeOptions {
    Ranking criterion = Ranking::density;
    double radius = 0.10;    ///< As a share of the cohort's largest distance.
    double coverage = 0.25;  ///< The share of a group's weight that should be within the radius of a representative.
    std::size_t most = 50;
};

struct Representative {
    Item item = 0;
    double assigned = 0;  ///< The weight to which it is the nearest.
    double covered = 0;   ///< The part of that within the radius.
    double mean_distance = 0;
};

struct Representatives {
    std::vector<Representative> chosen;
    double quality = 0;  ///< One less the distances to the nearest representative over the group's sum of squares.
};

/// Goes down each group's ranking, with ties to the least item, and keeps candidates beyond the radius of those before.
[[nodiscard]] std::vector<Representatives> find_representatives(Tiles& tiles, const Weights& weights,
                                                                std::span<const std::vector<Item>> groups,
                                                                const RepresentativeOptions& options);

struct Slice {
    Item medoid = 0;
    double weight = 0;
    double mean_distance = 0;  ///< To the medoid.
};

/// Cuts the items, in the given order, into `count` slices of equal weight, for a relative frequency plot. An item on a
/// border is shared between its slices.
[[nodiscard]] std::vector<Slice> slice_medoids(const Dissimilarity& distances, const Weights& weights,
                                               std::span<const Item> order, std::size_t count, Executor& executor);

}  // namespace pathmine
