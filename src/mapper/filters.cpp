#include "pathmine/mapper/filters.hpp"

#include <cmath>
#include <queue>

#include "mapper/row_sweep.hpp"

namespace pathmine {

std::vector<double> eccentricity(const Cloud& cloud, Executor& executor) {
    return mapper::weighted_row_sums(cloud.distances, mapper::row_shares(cloud), "Eccentricity", executor,
                                     [](double distance) { return distance; });
}

std::vector<double> density(const Cloud& cloud, double bandwidth, Executor& executor) {
    const double factor = -0.5 / (bandwidth * bandwidth);
    return mapper::weighted_row_sums(cloud.distances, mapper::row_shares(cloud), "Density", executor,
                                     [&](double distance) {
                                         const double exponent = factor * distance * distance;
                                         return exponent < -40 ? 0 : std::exp(exponent);
                                     });
}

double usual_bandwidth(const Cloud& cloud) {
    const std::size_t size = cloud.distances.size();
    std::vector<Item> sample(std::min(size, Tile::side));
    for (std::size_t i = 0; i < sample.size(); ++i) sample[i] = i * size / sample.size();
    Tile tile;
    cloud.distances.fill(sample, sample, tile);
    double sum = 0;
    for (std::size_t r = 0; r < sample.size(); ++r) sum = std::accumulate(tile[r], tile[r] + r, sum);
    return sum > 0 ? sum * cloud.distances.unit() / static_cast<double>(pair_count(sample.size())) / 4 : 1;
}

std::vector<double> neighbour_distance(const Cloud& cloud, std::size_t k, Executor& executor) {
    using Nearest = std::priority_queue<Distance>;  // The k + 1 nearest rows, among them the row itself.
    return mapper::fold_rows<Nearest>(
        cloud.distances, "Neighbours", executor,
        [&](Nearest& nearest, std::span<const Distance> row, std::size_t first) {
            Distance limit = nearest.size() > k ? nearest.top() : ~Distance{0};
            for (std::size_t c = 0; c < row.size(); ++c) {
                for (std::uint32_t copy = 0; row[c] < limit && copy < cloud.rows[first + c]; ++copy) {
                    if (nearest.size() > k) nearest.pop();
                    nearest.push(row[c]);
                    if (nearest.size() > k) limit = nearest.top();
                }
            }
        },
        [&](const Nearest& nearest) { return nearest.top() * cloud.distances.unit(); });
}

}  // namespace pathmine
