#pragma once

#include <vector>

#include "pathmine/analysis/compare.hpp"

namespace pathmine {

/// The sequences and, on the coordinator, a table with a row for each patient and the columns of `--by`.
struct CompareInput {
    Sequences sequences;
    Table patients;
    std::string by;  ///< Those columns' names, with ranges spelt out.
};
/// Collective.
[[nodiscard]] CompareInput read_compare_input(const CompareCommandSettings& settings, Context& context);

/// The columns that the settings name, as factors or quantities.
[[nodiscard]] std::vector<Covariate> covariates_of(const Table& patients, const CompareSettings& settings);

}  // namespace pathmine
