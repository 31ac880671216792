#include "pathmine/cluster/discrepancy.hpp"

#include <algorithm>
#include <cmath>

#include "cluster/design.hpp"
#include "cluster/permutations.hpp"
#include "pathmine/core/errors.hpp"

namespace pathmine {
namespace {

/// In the units of the weights and distances.
struct Group {
    double units = 0;
    double sum_of_squares = 0;
    double spread = 0;  ///< The weighted squares of the members' distances to its centre, about their mean.

    [[nodiscard]] double discrepancy() const { return sum_of_squares / units; }
};

Group group_of(std::span<const std::uint32_t> column, std::span<const std::uint64_t> product) {
    std::uint64_t units = 0;
    for (const std::uint32_t weight : column) units += weight;
    Group group{static_cast<double>(units)};
    group.sum_of_squares = static_cast<double>(dot(column, product)) / (2 * group.units);
    // The distance to the centre is (product - sum of squares) / units, and its mean is the discrepancy.
    for (std::size_t i = 0; i < column.size(); ++i) {
        const double deviation = static_cast<double>(static_cast<std::int64_t>(product[i])) - 2 * group.sum_of_squares;
        group.spread += column[i] * deviation * deviation;
    }
    group.spread /= group.units * group.units;
    return group;
}

/// The last group has no column: it is what the others leave.
std::vector<Group> groups_of(const Replicate& replicate, std::size_t count, const Margins& margins) {
    std::vector<std::uint32_t> column = margins.weights.units;
    std::vector<std::uint64_t> product = margins.sums;
    std::vector<Group> groups;
    for (std::size_t g = 0; g + 1 < count; ++g) {
        groups.push_back(group_of(replicate.column(g), replicate.product(g)));
        std::ranges::transform(column, replicate.column(g), column.begin(), std::minus{});
        std::ranges::transform(product, replicate.product(g), product.begin(), std::minus{});
    }
    groups.push_back(group_of(column, product));
    return groups;
}

double bartlett(std::span<const Group> groups, double unit, double freedom) {
    double pooled = 0;
    double logarithms = 0;
    double inverses = 0;
    for (const Group& group : groups) {
        const double own = group.units * unit - 1;
        if (own < 1e-9 || group.sum_of_squares == 0) return NAN;
        pooled += own * group.discrepancy() / freedom;
        logarithms += own * std::log(group.discrepancy());
        inverses += 1 / own;
    }
    return (freedom * std::log(pooled) - logarithms) /
           (1 + (inverses - 1 / freedom) / (3 * static_cast<double>(groups.size() - 1)));
}

/// The pseudo-F, Brown and Forsythe's, Bartlett's and Levene's statistics, and R2.
std::vector<double> statistics_of(std::span<const Group> groups, const Margins& margins) {
    const auto k = static_cast<double>(groups.size());
    const double freedom = margins.units * margins.weights.unit - k;
    double within = 0;
    for (const Group& group : groups) within += group.sum_of_squares;
    double unequal = 0;
    double spread_between = 0;
    double spread_within = 0;
    for (const Group& group : groups) {
        unequal += (1 - group.units / margins.units) * group.discrepancy();
        spread_between += group.units * std::pow(group.discrepancy() - within / margins.units, 2);
        spread_within += group.spread;
    }
    const double between = margins.sum_of_squares() - within;
    return {between / (k - 1) / (within / freedom), between * margins.weights.unit / unequal,
            bartlett(groups, margins.weights.unit, freedom), spread_between / (k - 1) / (spread_within / freedom),
            between / margins.sum_of_squares()};
}

TermTest test_levels(Tiles& tiles, const Cases& cases, const Covariate& covariate, const Margins& margins,
                     const DiscrepancyOptions& options) {
    const std::size_t k = covariate.levels.size();
    const std::size_t items = tiles.size();
    std::vector<std::uint32_t> levels;
    for (const std::uint32_t row : cases.rows) levels.push_back(static_cast<std::uint32_t>(covariate.values[row]));
    const auto fill = [&](std::span<const std::uint32_t> donors, std::span<std::uint32_t> columns) {
        for (std::size_t i = 0; i < cases.size(); ++i) {
            const std::size_t level = levels[donors[i]];
            columns[std::min(level, k - 2) * items + cases.items[i]] += level + 1 < k ? cases.units[i] : 0;
        }
    };
    const auto judge = [&](const Replicate& replicate) {
        const std::vector<Group> groups = groups_of(replicate, k, margins);
        std::vector<double> values = statistics_of(groups, margins);
        for (const Group& group : groups) values.push_back(group.discrepancy() * tiles.distances().unit());
        return values;
    };
    const auto [values, p] = run_permutations(tiles, {.name = covariate.name,
                                                      .cases = cases.size(),
                                                      .permutations = options.permutations,
                                                      .seed = options.seed,
                                                      .width = k - 1,
                                                      .pairs = Pairs::ordered,
                                                      .fill = fill,
                                                      .judge = judge});
    return {.df = k - 1,
            .r2 = values[4],
            .f = {values[0], p[0]},
            .brown_forsythe = {values[1], p[1]},
            .bartlett = {values[2], p[2]},
            .levene = {values[3], p[3]},
            .discrepancies = {values.begin() + 5, values.end()}};
}

}  // namespace

void check_terms(const Cases& cases, std::span<const Covariate> covariates) {
    std::size_t all = 1;
    for (const Covariate& covariate : covariates) {
        const std::size_t width = term_width(covariate);
        if (width == 0) throw InputError("\"{}\" is the same for all patients. Leave it out of --by.", covariate.name);
        all += width;
        if (all >= cases.size()) {
            throw InputError(
                "with \"{}\", the model has {} parameters for {} patients. Use fewer levels or covariates.",
                covariate.name, all, cases.size());
        }
    }
}

DiscrepancyResult analyse_discrepancy(Tiles& tiles, const Cases& cases, std::span<const Covariate> covariates,
                                      const DiscrepancyOptions& options) {
    check_terms(cases, covariates);
    keep_if_costly(tiles);
    const Margins margins(tiles, cases);
    if (margins.pairs == 0)
        throw InputError("all distances are zero, so there is nothing to compare. Check --columns and --costs.");
    DiscrepancyResult result;
    result.discrepancy = margins.sum_of_squares() / margins.units * tiles.distances().unit();
    for (const Covariate& covariate : covariates) {
        result.alone.push_back(covariate.is_quantity()
                                   ? test_design(tiles, cases, {&covariate, 1}, margins, options).front()
                                   : test_levels(tiles, cases, covariate, margins, options));
    }
    if (covariates.size() > 1) result.adjusted = test_design(tiles, cases, covariates, margins, options);
    return result;
}

}  // namespace pathmine
