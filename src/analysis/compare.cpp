#include "pathmine/analysis/compare.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "analysis/compare_input.hpp"
#include "analysis/compare_report.hpp"
#include "pathmine/core/errors.hpp"
#include "pathmine/core/text.hpp"
#include "pathmine/table/sharing.hpp"

namespace pathmine {
namespace {

/// Rough costs on one core: of a pair and column, and of drawing and judging a case.
Estimate estimate_comparison(Tiles& tiles, const Cases& cases, std::span<const Covariate> covariates,
                             const CompareSettings& settings) {
    double columns = 0;
    for (const Covariate& covariate : covariates) {
        const double width = covariate.is_quantity() ? 1 : static_cast<double>(covariate.levels.size() - 1);
        const double in_tree = covariate.is_quantity() ? 19 : width;
        columns += width * (covariates.size() > 1 ? 4 : 2) + (settings.tree ? 2 * in_tree : 0);
    }
    columns *= static_cast<double>(settings.permutations + 1);
    const auto pairs = static_cast<double>(pair_count(tiles.size()));
    const double digits = (tiles.distances().bound() > INT16_MAX ? 2 : 1) * (cases.sampling ? 2 : 1);
    const double sweeps = 1 + static_cast<double>(covariates.size()) + columns / 1000;
    const double seconds = pairs * (sweeps * tiles.seconds_per_pair() + columns * digits * 0.013e-9) +
                           columns * static_cast<double>(cases.size()) * 8e-9;
    const std::uint64_t batch = std::min<std::uint64_t>(tiles.size() * 20 * 512, 1U << 30U);
    return {0.1 + seconds / static_cast<double>(tiles.executor().workers()), batch + (24U << 20U)};
}

void add_methods(const CompareSettings& settings, const Sequences& sequences, bool sampling, bool adjusted,
                 Results& results) {
    const char* weights = sampling ? " of whole rows, with sampling weights"
                                   : (sequences.weights.empty() ? "" : " of the patients that the weights count");
    results.methods.push_back(fmt::format(
        "The association of pathways with each covariate was tested by discrepancy analysis on unsquared distances{}, "
        "with {} permutations{}.",
        adjusted ? ", alone and given the other covariates" : "", format_count(settings.permutations), weights));
    if (!settings.tree) return;
    results.methods.push_back(fmt::format(
        "A regression tree of depth at most {} was grown with more than {:g}% of the cohort in each leaf; a split was "
        "kept if p was at most {:g}, with the search over covariates and cut points repeated in every permutation.",
        settings.tree_depth, 100 * settings.tree_min_share, settings.tree_level));
}

}  // namespace

void declare(Settings& settings, CompareSettings& compare) {
    declare(settings, compare.measure);
    settings.add("by", compare.by, "Columns to compare the patients by");
    settings.add("factors", compare.factors, "Numeric columns whose values are levels (default: those with up to 12)");
    settings.add("quantities", compare.quantities, "Numeric columns that are quantities, however few their values");
    settings.add("permutations", compare.permutations, "Permutations for each p-value", {1, 1e7});
    settings.add("tree", compare.tree, "Also grow a regression tree");
    settings.add("tree-level", compare.tree_level, "Largest p-value of a split", {1e-7, 1});
    settings.add("tree-min-share", compare.tree_min_share, "Each leaf has more than this share of the cohort",
                 {0.001, 0.5});
    settings.add("tree-depth", compare.tree_depth, "Levels of the tree, the root included", {2, 10});
}

void declare(Settings& settings, CompareCommandSettings& command) {
    declare(settings, command.input);
    settings.add("covariates", command.covariates, "Table with the id and the columns of --by (default: the input)");
    declare(settings, command.compare);
}

Results compare_sequences(const Sequences& sequences, const Table& patients, const CompareSettings& settings,
                          bool sampling_weights, Context& context) {
    Executor& executor = context.executor;
    if (settings.tree && 1 / static_cast<double>(settings.permutations + 1) > settings.tree_level) {
        throw InputError("with {} permutations, no split can reach p = {}. Set --permutations to at least {}.",
                         settings.permutations, settings.tree_level, std::ceil(1 / settings.tree_level) - 1);
    }
    const auto covariates = executor.from_coordinator([&] { return covariates_of(patients, settings); });
    const Measure measure = prepare_measure(sequences, settings.measure, context);
    const std::size_t threads = divide_up(executor.workers(), executor.ranks());
    executor.require_memory(count_cases(sequences.leaf, sequences.weights, sampling_weights) *
                            (64 + 16 * covariates.size() + 4 * threads));
    const Cases cases = make_cases(sequences.leaf, sequences.weights, sampling_weights, covariates);

    Results results{.title = "Comparison of state sequences", .methods = {measure.sentence}};
    add_methods(settings, sequences, sampling_weights, covariates.size() > 1, results);
    share_methods(results);
    {
        Tiles tiles(*measure.distances, executor);
        check_terms(cases, covariates);
        if (context.run.dry_run)
            return dry_run_results(estimate_comparison(tiles, cases, covariates, settings), context);
        const Phase phase = executor.phase("permutations");
        const DiscrepancyResult found =
            analyse_discrepancy(tiles, cases, covariates, {settings.permutations, context.run.seed});
        if (executor.is_coordinator()) report_discrepancy(sequences, covariates, found, results);
    }
    if (!settings.tree) return results;
    const Phase phase = executor.phase("regression tree");
    const RegressionTreeOptions options{settings.permutations, context.run.seed, settings.tree_level,
                                        settings.tree_min_share, settings.tree_depth};
    const std::vector<TreeNode> nodes = grow_regression_tree(*measure.distances, cases, covariates, options, executor);
    if (executor.is_coordinator()) report_regression_tree(sequences, covariates, nodes, results);
    return results;
}

Results run_compare(const CompareCommandSettings& settings, Context& context) {
    const bool sampling = settings.input.weight.is_sampling();
    const CompareInput input = read_compare_input(settings, context);
    CompareSettings compare = settings.compare;
    compare.by = input.by;
    Results found = compare_sequences(input.sequences, input.patients, compare, sampling, context);
    if (context.run.dry_run || !context.executor.is_coordinator()) return found;
    Results results = introduce(input.sequences, found.title);
    results.append(std::move(found));
    return results;
}

}  // namespace pathmine
