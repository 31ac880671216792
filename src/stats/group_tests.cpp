#include "pathmine/stats/group_tests.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace pathmine {
namespace {

double sum(std::span<const double> values) {
    return std::accumulate(values.begin(), values.end(), 0.0);
}

std::size_t free_cells(std::span<const double> totals) {
    return std::max<std::size_t>(1, std::ranges::count_if(totals, [](double total) { return total > 0; })) - 1;
}

}  // namespace

IndependenceTest test_independence(const ByGroup& counts) {
    std::vector<double> rows;
    std::vector<double> columns(counts.empty() ? 0 : counts.front().size());
    for (const std::vector<double>& row : counts) {
        rows.push_back(sum(row));
        std::ranges::transform(columns, row, columns.begin(), std::plus{});
    }
    const double total = sum(rows);
    IndependenceTest result{{0, free_cells(rows) * free_cells(columns)}, HUGE_VAL};
    for (std::size_t r = 0; r < rows.size(); ++r) {
        for (std::size_t c = 0; c < columns.size(); ++c) {
            const double expected = rows[r] * columns[c] / total;
            if (!(expected > 0)) continue;
            result.test.statistic += (counts[r][c] - expected) * (counts[r][c] - expected) / expected;
            result.least_expected = std::min(result.least_expected, expected);
        }
    }
    return result;
}

ChiSquaredTest kruskal_wallis(const ByGroup& sorted) {
    std::vector<double> sizes;
    for (const std::vector<double>& values : sorted) sizes.push_back(static_cast<double>(values.size()));
    const double total = sum(sizes);
    std::vector<std::size_t> next(sorted.size());
    std::vector<double> tied(sorted.size());
    std::vector<double> rank_sums(sorted.size());  // Of ranks less their mean.
    double squares = 0;
    for (double below = 0; below < total;) {
        double least = HUGE_VAL;
        for (std::size_t g = 0; g < sorted.size(); ++g) {
            if (next[g] < sorted[g].size()) least = std::min(least, sorted[g][next[g]]);
        }
        for (std::size_t g = 0; g < sorted.size(); ++g) {
            for (tied[g] = 0; next[g] < sorted[g].size() && sorted[g][next[g]] == least; ++next[g]) ++tied[g];
        }
        const double count = sum(tied);
        const double rank = below + (count - total) / 2;
        for (std::size_t g = 0; g < sorted.size(); ++g) rank_sums[g] += tied[g] * rank;
        squares += count * rank * rank;
        below += count;
    }
    if (squares == 0) return {};
    double between = 0;
    for (std::size_t g = 0; g < sorted.size(); ++g)
        between += sizes[g] > 0 ? rank_sums[g] * rank_sums[g] / sizes[g] : 0;
    return {(total - 1) * between / squares, free_cells(sizes)};
}

double sorted_quantile(std::span<const double> sorted, double share) {
    if (sorted.empty()) return NAN;
    const double position = share * static_cast<double>(sorted.size() - 1);
    const auto below = static_cast<std::size_t>(position);
    return std::lerp(sorted[below], sorted[std::min(below + 1, sorted.size() - 1)], position - std::floor(position));
}

}  // namespace pathmine
