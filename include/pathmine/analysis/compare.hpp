#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

#include "pathmine/analysis/measure_settings.hpp"
#include "pathmine/analysis/sequence_input.hpp"
#include "pathmine/cluster/regression_tree.hpp"

namespace pathmine {

/// What to compare sequences by, wherever they come from. The three lists are of column names, with commas.
struct CompareSettings {
    MeasureSettings measure;
    std::string by;
    std::string factors;
    std::string quantities;
    std::uint64_t permutations = 999;
    bool tree = false;
    double tree_level = RegressionTreeOptions{}.level;
    double tree_min_share = RegressionTreeOptions{}.least_share;
    std::uint64_t tree_depth = RegressionTreeOptions{}.depth;
};
void declare(Settings& settings, CompareSettings& compare);

/// Discrepancy analysis and, on request, the regression tree. `patients` has a row for each patient of `sequences`, and
/// the columns of `by`; NaN and "" are missing. Collective, but only the coordinator's table is read, and only it gets
/// the results.
[[nodiscard]] Results compare_sequences(const Sequences& sequences, const Table& patients,
                                        const CompareSettings& settings, bool sampling_weights, Context& context);

struct CompareCommandSettings {
    SequenceInput input;
    std::filesystem::path covariates;
    CompareSettings compare;
};
void declare(Settings& settings, CompareCommandSettings& command);

[[nodiscard]] Results run_compare(const CompareCommandSettings& settings, Context& context);

}  // namespace pathmine
