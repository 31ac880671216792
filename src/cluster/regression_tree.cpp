#include "pathmine/cluster/regression_tree.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <set>

#include "cluster/permutations.hpp"
#include "cluster/subset.hpp"

namespace pathmine {
namespace {

constexpr std::size_t quantity_bins = 20;
constexpr std::size_t most_exhaustive_levels = 12;

/// A covariate within a node, as bins. The last bin always goes right, and needs no column.
struct Bins {
    bool ordered = false;
    bool gaps = false;         ///< Bin 0 of a quantity holds its missing values.
    std::vector<double> tops;  ///< The greatest value of each bin.
    std::vector<std::uint32_t> of_case;
    std::size_t first_column = 0;

    [[nodiscard]] std::size_t width() const { return tops.size() - 1; }
};

std::vector<double> quantile_tops(std::span<const double> sorted) {
    std::set<double> tops;
    for (std::size_t bin = 1; bin <= quantity_bins; ++bin) {
        const double top = sorted[divide_up(bin * sorted.size(), quantity_bins) - 1];
        // Where one value fills a bin, the border below it is as likely a split as that above.
        const auto first = std::ranges::lower_bound(sorted, top);
        if (!tops.insert(top).second && first != sorted.begin()) tops.insert(first[-1]);
    }
    return {tops.begin(), tops.end()};
}

Bins bins_of(const Covariate& covariate, const Cases& cases) {
    std::vector<double> sorted;
    for (const std::uint32_t row : cases.rows) sorted.push_back(covariate.values[row]);
    Bins bins;
    bins.ordered = covariate.is_quantity();
    bins.gaps = std::erase_if(sorted, [](double value) { return std::isnan(value); }) > 0;
    std::ranges::sort(sorted);
    std::ranges::unique_copy(sorted, std::back_inserter(bins.tops));
    if (bins.ordered && bins.tops.size() > quantity_bins) bins.tops = quantile_tops(sorted);
    if (bins.gaps) bins.tops.insert(bins.tops.begin(), -HUGE_VAL);
    for (const std::uint32_t row : cases.rows) {
        const double value = std::isnan(covariate.values[row]) ? -HUGE_VAL : covariate.values[row];
        const auto bin = std::ranges::lower_bound(bins.tops, value) - bins.tops.begin();
        bins.of_case.push_back(static_cast<std::uint32_t>(bin));
    }
    return bins;
}

/// Moves bins to and from the left side, and remembers the best side seen.
class Search {
public:
    Search(const Replicate& replicate, const Bins& bins, const Margins& margins, double least_units)
        : margins_(margins), least_units_(least_units), left_(bins.width()), forms_(left_.size() * left_.size()) {
        const std::size_t width = bins.width();
        for (std::size_t j = 0; j < width; ++j) {
            const auto column = replicate.column(bins.first_column + j);
            units_.push_back(std::accumulate(column.begin(), column.end(), 0U));
            to_all_.push_back(static_cast<double>(dot(column, margins.sums)));
            for (std::size_t l = 0; l <= j; ++l) {
                forms_[j * width + l] = forms_[l * width + j] =
                    replicate.form(bins.first_column + j, bins.first_column + l);
            }
        }
        if (bins.ordered) {
            for (std::size_t j = 0; j < width; ++j) flip(j);
            // And back, with the missing values on the right.
            if (bins.gaps && width > 1) flip(0);
            for (std::size_t j = width; bins.gaps && j-- > 2;) flip(j);
        } else if (width < most_exhaustive_levels) {
            for (unsigned code = 1; code < 1U << width; ++code) flip(std::countr_zero(code));
        } else {
            add_greedily();
        }
    }

    double r2 = 0;
    std::vector<bool> best;

private:
    struct Side {
        double units = 0;
        double within = 0;
        double to_all = 0;
    };

    [[nodiscard]] Side flipped(std::size_t j) const {
        const double sign = left_[j] ? -1 : 1;
        double across = 0;
        for (std::size_t l = 0; l < left_.size(); ++l) across += left_[l] ? forms_[j * left_.size() + l] : 0;
        return {side_.units + sign * units_[j], side_.within + 2 * sign * across + forms_[j * left_.size() + j],
                side_.to_all + sign * to_all_[j]};
    }

    [[nodiscard]] double r2_of(const Side& side) const {
        const double right = margins_.pairs - 2 * side.to_all + side.within;
        return 1 - (side.within / side.units + right / (margins_.units - side.units)) / 2 / margins_.sum_of_squares();
    }

    void flip(std::size_t j) {
        side_ = flipped(j);
        left_[j] = !left_[j];
        if (std::min(side_.units, margins_.units - side_.units) <= least_units_ || r2_of(side_) <= r2) return;
        r2 = r2_of(side_);
        best = left_;
    }

    void add_greedily() {
        for (std::vector<std::uint32_t> rest = item_range(0, left_.size()); !rest.empty();) {
            const auto next = std::ranges::max_element(rest, {}, [&](std::uint32_t j) { return r2_of(flipped(j)); });
            flip(*next);
            rest.erase(next);
        }
    }

    const Margins& margins_;
    double least_units_;
    std::vector<bool> left_;
    Side side_;
    std::vector<double> forms_;
    std::vector<double> units_;
    std::vector<double> to_all_;
};

/// From the statistics: R2, the covariate, and whether each of its bins goes left.
Split split_of(const PermutationResult& result, std::span<const Bins> all, std::span<const Covariate> covariates) {
    Split split{.covariate = static_cast<std::size_t>(result.observed[1]), .r2 = result.observed[0], .p = result.p[0]};
    const Bins& bins = all[split.covariate];
    split.left_levels.resize(covariates[split.covariate].levels.size());
    for (std::size_t bin = 0; bin < bins.width(); ++bin) {
        if (result.observed[2 + bin] == 0) continue;
        split.threshold = bins.tops[bin];
        split.missing_left = split.missing_left || (bins.gaps && bin == 0);
        if (!bins.ordered) split.left_levels[static_cast<std::size_t>(bins.tops[bin])] = true;
    }
    return split;
}

struct Grower {
    const Dissimilarity& distances;
    const Cases& everyone;
    std::span<const Covariate> covariates;
    const RegressionTreeOptions& options;
    Executor& executor;
    double units = static_cast<double>(everyone.pooled().total());
    std::vector<TreeNode> nodes = {};

    std::optional<Split> find_split(Tiles& tiles, const Cases& cases, const Margins& margins) const {
        std::vector<Bins> all;
        std::size_t width = 0;
        for (const Covariate& covariate : covariates) {
            all.push_back(bins_of(covariate, cases));
            all.back().first_column = std::exchange(width, width + all.back().width());
        }
        if (width == 0) return std::nullopt;
        const auto fill = [&](std::span<const std::uint32_t> donors, std::span<std::uint32_t> columns) {
            for (const Bins& bins : all) {
                for (std::size_t i = 0; i < cases.size(); ++i) {
                    const std::size_t bin = bins.of_case[donors[i]];
                    if (bin < bins.width())
                        columns[(bins.first_column + bin) * tiles.size() + cases.items[i]] += cases.units[i];
                }
            }
        };
        const auto judge = [&](const Replicate& replicate) {
            std::vector<double> found = {0};
            for (std::size_t c = 0; c < all.size(); ++c) {
                const Search search(replicate, all[c], margins, options.least_share * units);
                if (search.r2 <= found.front()) continue;
                found = {search.r2, static_cast<double>(c)};
                found.insert(found.end(), search.best.begin(), search.best.end());
            }
            if (replicate.number > 0) found.resize(1);
            return found;
        };
        const PermutationResult result = run_permutations(tiles, {.name = "Tree, node " + std::to_string(nodes.size()),
                                                                  .cases = cases.size(),
                                                                  .permutations = options.permutations,
                                                                  .seed = options.seed,
                                                                  .stream = nodes.size(),
                                                                  .width = width,
                                                                  .pairs = Pairs::unordered,
                                                                  .fill = fill,
                                                                  .judge = judge,
                                                                  .give_up_above = options.level});
        if (result.observed.size() == 1 || result.p.front() > options.level) return std::nullopt;
        return split_of(result, all, covariates);
    }

    void add_node(std::span<const std::uint32_t> chosen, std::size_t parent, std::size_t depth) {
        const CaseSubset part(everyone, chosen);
        const SubsetDistances within(distances, part.members);
        Tiles tiles(within, executor);
        if (depth < options.depth) keep_if_costly(tiles);
        const Margins margins(tiles, part.cases);
        nodes.push_back({.parent = parent,
                         .depth = depth,
                         .share = margins.units / units,
                         .discrepancy = margins.sum_of_squares() / margins.units * distances.unit(),
                         .medoid = part.members[std::ranges::min_element(margins.sums) - margins.sums.begin()],
                         .rows = part.cases.rows});
        TreeNode& node = nodes.back();
        std::ranges::sort(node.rows);
        node.rows.erase(std::ranges::unique(node.rows).begin(), node.rows.end());
        if (depth == options.depth || margins.pairs == 0 || node.share <= 2 * options.least_share) return;
        node.split = find_split(tiles, part.cases, margins);
    }

    void grow(std::vector<std::uint32_t> chosen, std::size_t parent, std::size_t depth) {
        const std::size_t place = nodes.size();
        add_node(chosen, parent, depth);
        std::optional<Split> split = nodes[place].split;
        if (!split) return;
        const auto right = std::ranges::stable_partition(chosen, [&](std::uint32_t i) {
            return split->goes_left(covariates[split->covariate].values[everyone.rows[i]]);
        });
        split->left = nodes.size();
        grow({chosen.begin(), right.begin()}, place, depth + 1);
        split->right = nodes.size();
        grow({right.begin(), right.end()}, place, depth + 1);
        nodes[place].split = std::move(split);
    }
};

}  // namespace

bool Split::goes_left(double value) const {
    if (!left_levels.empty()) return left_levels[static_cast<std::size_t>(value)];
    return std::isnan(value) ? missing_left : value <= threshold;
}

std::vector<TreeNode> grow_regression_tree(const Dissimilarity& distances, const Cases& cases,
                                           std::span<const Covariate> covariates, const RegressionTreeOptions& options,
                                           Executor& executor) {
    Grower grower{distances, cases, covariates, options, executor};
    grower.grow(item_range(0, cases.size()), 0, 1);
    return std::move(grower.nodes);
}

}  // namespace pathmine
