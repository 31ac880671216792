#include "pathmine/cluster/representatives.hpp"

#include <algorithm>
#include <cmath>

#include "cluster/products.hpp"
#include "cluster/subset.hpp"

namespace pathmine {
namespace {

/// 1 for a pair that is at least so far apart, and 0 for a nearer one.
class Beyond final : public Dissimilarity {
public:
    Beyond(const Dissimilarity& distances, Distance limit) : distances_(distances), limit_(limit) {}

    [[nodiscard]] std::size_t size() const override { return distances_.size(); }
    [[nodiscard]] Distance bound() const override { return 1; }
    [[nodiscard]] double unit() const override { return 1; }

private:
    void compute(std::span<const Item> rows, std::span<const Item> columns, Tile& tile) const override {
        distances_.fill(rows, columns, tile);
        for (std::size_t r = 0; r < rows.size(); ++r) {
            std::transform(tile[r], tile[r] + columns.size(), tile[r],
                           [limit = limit_](Distance distance) { return distance >= limit ? 1 : 0; });
        }
    }

    const Dissimilarity& distances_;
    Distance limit_;
};

std::vector<std::uint64_t> sums_within(const Dissimilarity& distances, std::span<const std::uint32_t> units,
                                       Executor& executor) {
    Tiles tiles(distances, executor);
    return row_sums(tiles, units, "Representatives");
}

Distance largest_distance(Tiles& tiles) {
    Executor& executor = tiles.executor();
    std::vector<Distance> largest(executor.threads());
    const auto look = [&](const TilePlace&, Tile& tile, std::size_t thread) {
        Distance found = largest[thread];
        for (std::size_t r = 0; r < tile.rows(); ++r) {
            for (const Distance distance : std::span(tile[r], tile.columns())) found = std::max(found, distance);
        }
        largest[thread] = found;
    };
    const auto gather = [&] { largest.front() = std::ranges::max(executor.all_gather(std::ranges::max(largest))); };
    return executor.remember("Largest distance", [&] {
        tiles.sweep("Largest distance", look, {{gather, [&](Archive& archive) { archive(largest.front()); }}});
        gather();
        return largest.front();
    });
}

Representatives represent(const Dissimilarity& distances, const Weights& weights, double radius,
                          const RepresentativeOptions& options, Executor& executor) {
    const auto limit = static_cast<Distance>(std::max(1.0, std::ceil(radius)));
    const std::vector<std::uint64_t> sums = sums_within(distances, weights.units, executor);
    const Beyond far(distances, options.criterion == Ranking::density ? limit : 1);
    const auto scores = options.criterion == Ranking::centrality ? sums : sums_within(far, weights.units, executor);
    const std::vector<Item> all = item_range(0, distances.size());
    std::vector<Item> ranking = all;
    std::ranges::stable_sort(ranking, {}, [&](Item item) { return scores[item]; });

    Representatives result;
    std::vector<Distance> nearest(all.size(), UINT32_MAX);
    std::vector<std::size_t> owner(all.size());
    const auto units = static_cast<double>(weights.total());
    double covered = 0;
    Tile tile;
    for (const Item candidate : ranking) {
        if (covered >= options.coverage * units || result.chosen.size() == options.most) break;
        if (nearest[candidate] <= radius) continue;
        distances.fill({&candidate, 1}, all, tile);
        for (const Item item : all) {
            if (tile[0][item] >= nearest[item]) continue;
            covered += nearest[item] >= limit && tile[0][item] < limit ? weights.units[item] : 0;
            nearest[item] = tile[0][item];
            owner[item] = result.chosen.size();
        }
        result.chosen.push_back({candidate});
    }
    double total = 0;
    for (const Item item : all) {
        Representative& own = result.chosen[owner[item]];
        own.assigned += weights.units[item];
        own.covered += nearest[item] < limit ? weights.units[item] : 0;
        own.mean_distance += static_cast<double>(weights.units[item]) * nearest[item];
    }
    for (Representative& own : result.chosen) {
        total += own.mean_distance;
        own = {own.item, own.assigned * weights.unit, own.covered * weights.unit,
               own.mean_distance / own.assigned * distances.unit()};
    }
    result.quality = 1 - total / (static_cast<double>(dot(weights.units, sums)) / (2 * units));
    return result;
}

}  // namespace

std::vector<Representatives> find_representatives(Tiles& tiles, const Weights& weights,
                                                  std::span<const std::vector<Item>> groups,
                                                  const RepresentativeOptions& options) {
    double radius = options.radius * largest_distance(tiles);
    if (std::abs(radius - std::round(radius)) < 1e-12 * radius) radius = std::round(radius);  // 0.1 of 140 is 14.
    std::vector<Representatives> results;
    for (std::vector<Item> members : groups) {
        std::ranges::sort(members);
        const SubsetDistances within(tiles.distances(), members);
        results.push_back(represent(within, weights_of(weights, members), radius, options, tiles.executor()));
        for (Representative& chosen : results.back().chosen) chosen.item = members[chosen.item];
    }
    return results;
}

std::vector<Slice> slice_medoids(const Dissimilarity& distances, const Weights& weights, std::span<const Item> order,
                                 std::size_t count, Executor& executor) {
    // Each weight is counted in parts of 1 / count, so that the slices are exactly equal.
    const std::uint64_t size = weights_of(weights, order).total();
    std::vector<Slice> slices;
    std::size_t next = 0;
    for (std::uint64_t left = 0; slices.size() < count;) {
        std::vector<Item> members;
        std::vector<std::uint32_t> parts;
        for (std::uint64_t room = size; room > 0; room -= parts.back(), left -= parts.back()) {
            if (left == 0) left = std::uint64_t{weights.units[order[next++]]} * count;
            members.push_back(order[next - 1]);
            parts.push_back(static_cast<std::uint32_t>(std::min(room, left)));
        }
        const std::vector<std::uint64_t> sums = sums_within(SubsetDistances(distances, members), parts, executor);
        const auto least = std::ranges::min_element(sums);
        slices.push_back({members[least - sums.begin()],
                          static_cast<double>(size) * weights.unit / static_cast<double>(count),
                          static_cast<double>(*least) / static_cast<double>(size) * distances.unit()});
    }
    return slices;
}

}  // namespace pathmine
