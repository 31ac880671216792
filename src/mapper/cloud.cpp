#include "pathmine/mapper/cloud.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace pathmine {

std::vector<double> Coordinates::column(std::size_t dimension) const {
    std::vector<double> found;
    for (std::size_t at = dimension; at < values.size(); at += dimensions) found.push_back(values[at]);
    return found;
}

DistinctPoints distinct_points(const Coordinates& rows) {
    // Keys beside the rows spare most comparisons a visit to the table.
    struct Key {
        double first;
        double second;
        Item row;
    };
    std::vector<Key> keys(rows.size());
    for (Item row = 0; row < keys.size(); ++row)
        keys[row] = {rows[row][0], rows[row][rows.dimensions > 1 ? 1 : 0], row};
    std::ranges::sort(keys, [&](const Key& a, const Key& b) {
        if (a.first != b.first) return a.first < b.first;
        if (a.second != b.second) return a.second < b.second;
        return std::ranges::lexicographical_compare(rows[a.row], rows[b.row]);
    });
    DistinctPoints distinct{{rows.dimensions}, std::vector<Item>(rows.size())};
    for (std::size_t i = 0; i < keys.size(); ++i) {
        if (i == 0 || !std::ranges::equal(rows[keys[i].row], rows[keys[i - 1].row])) {
            for (const double value : rows[keys[i].row]) distinct.points.values.push_back(value + 0.0);  // No -0.
        }
        distinct.leaf[keys[i].row] = distinct.points.size() - 1;
    }
    return distinct;
}

std::vector<std::uint32_t> count_rows(std::span<const Item> leaf, std::size_t items) {
    std::vector<std::uint32_t> rows(items);
    for (const Item item : leaf) ++rows[item];
    return rows;
}

// Sums of the differences from the first point, so that a constant column's mean is exact.
std::vector<double> column_means(const Coordinates& points, std::span<const std::uint32_t> rows) {
    const double total = std::accumulate(rows.begin(), rows.end(), 0.0);
    std::vector<double> means(points.dimensions);
    for (std::size_t i = 0; i < points.size(); ++i) {
        for (std::size_t x = 0; x < means.size(); ++x) means[x] += rows[i] * (points[i][x] - points[0][x]);
    }
    for (std::size_t x = 0; x < means.size(); ++x) means[x] = points[0][x] + means[x] / total;
    return means;
}

void standardise(Coordinates& points, std::span<const std::uint32_t> rows) {
    const double total = std::accumulate(rows.begin(), rows.end(), 0.0);
    const std::vector<double> means = column_means(points, rows);
    std::vector<double> squares(points.dimensions);
    for (std::size_t i = 0; i < points.size(); ++i) {
        for (std::size_t x = 0; x < means.size(); ++x) squares[x] += rows[i] * std::pow(points[i][x] - means[x], 2);
    }
    for (std::size_t at = 0; at < points.values.size(); ++at) {
        const std::size_t x = at % points.dimensions;
        points.values[at] = squares[x] > 0 ? (points.values[at] - means[x]) / std::sqrt(squares[x] / (total - 1)) : 0;
    }
}

}  // namespace pathmine
