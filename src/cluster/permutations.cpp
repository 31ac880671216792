#include "cluster/permutations.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "pathmine/core/random.hpp"

namespace pathmine {
namespace {

std::vector<std::vector<double>> judge_batch(Tiles& tiles, const PermutationTest& test, std::size_t first,
                                             std::size_t count) {
    Executor& executor = tiles.executor();
    const std::size_t size = test.width * tiles.size();
    std::vector<std::uint32_t> columns(count * size);
    executor.for_each_here(count, [&](std::size_t i, std::size_t) {
        test.fill(donors_of(test, first + i), std::span(columns).subspan(i * size, size));
    });
    // The batch follows the budget. Its end is in the name, so that another batch never takes up its sums.
    const std::string name = fmt::format("{}, permutations to {}", test.name, first + count - 1);
    const std::vector<std::uint64_t> products = multiply(tiles, columns, test.pairs, name);
    return executor.map({name, count, Placement::owner}, [&](std::size_t i) {
        return test.judge({first + i, tiles.size(), std::span(columns).subspan(i * size, size),
                           std::span(products).subspan(i * size, size)});
    });
}

// Rounding must not break a tie.
bool as_extreme(double value, double observed) {
    return std::isnan(value) || value >= observed || value >= observed - 1e-9 * (1 + std::abs(observed));
}

}  // namespace

Margins::Margins(Tiles& tiles, const Cases& cases)
    : weights(cases.pooled()),
      sums(row_sums(tiles, weights.units, "Total discrepancy")),
      units(static_cast<double>(weights.total())),
      pairs(static_cast<double>(dot(weights.units, sums))) {}

double Replicate::form(std::size_t j, std::size_t l) const {
    const __uint128_t half = dot(column(j), product(l));
    return static_cast<double>(half + (j == l ? half : dot(column(l), product(j))));
}

std::vector<std::uint32_t> donors_of(const PermutationTest& test, std::size_t replicate) {
    std::vector<std::uint32_t> donors = item_range(0, test.cases);
    if (replicate > 0) RandomStream(test.seed, replicate, test.stream).shuffle(donors);
    return donors;
}

void keep_if_costly(Tiles& tiles) {
    if (!is_costly(tiles)) return;
    tiles.keep(std::min<std::uint64_t>(tiles.executor().free_bytes() / 4, 1U << 30U));
}

PermutationResult run_permutations(Tiles& tiles, const PermutationTest& test) {
    const std::size_t replicates = test.permutations + 1;
    const std::size_t batch = columns_per_sweep(tiles, test.width) / test.width;
    PermutationResult result;
    std::size_t done = 0;
    auto state = std::tie(done, result.observed, result.p);
    tiles.executor().repeat("Permutations", state, [&] {
        // A test that may give up starts small, as most do so at once.
        const std::size_t count = std::min({batch, replicates - done, test.give_up_above < 1 ? 32 + 4 * done : batch});
        for (const std::vector<double>& statistics : judge_batch(tiles, test, done, count)) {
            if (done++ == 0) result = {statistics, std::vector<double>(statistics.size())};
            for (std::size_t s = 0; s < statistics.size(); ++s)
                result.p[s] += as_extreme(statistics[s], result.observed[s]) ? 1 : 0;
        }
        if (result.p.front() / static_cast<double>(replicates) <= test.give_up_above) return done < replicates;
        std::ranges::fill(result.p, static_cast<double>(replicates));
        return false;
    });
    for (std::size_t s = 0; s < result.p.size(); ++s)
        result.p[s] = std::isnan(result.observed[s]) ? NAN : result.p[s] / static_cast<double>(replicates);
    return result;
}

}  // namespace pathmine
