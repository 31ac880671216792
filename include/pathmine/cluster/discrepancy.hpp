#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "pathmine/cluster/cases.hpp"
#include "pathmine/cluster/tiles.hpp"

// Discrepancy analysis (Studer et al. 2011) on unsquared distances, as in TraMineR's dissassoc and dissmfacw.
namespace pathmine {

struct DiscrepancyOptions {
    std::size_t permutations = 999;  ///< Permutation r depends on (seed, r) alone.
    std::uint64_t seed = 1;
};

/// Both are NaN where the statistic does not apply.
struct Tested {
    double value = std::numeric_limits<double>::quiet_NaN();
    double p = std::numeric_limits<double>::quiet_NaN();
};

struct TermTest {
    std::size_t df = 0;  ///< 0 for a term that the others determine.
    double r2 = 0;
    Tested f;  ///< Differing spread alone can give a small p.

    // Only for a covariate with levels, taken alone.
    Tested brown_forsythe = {};
    Tested bartlett = {};
    Tested levene = {};
    std::vector<double> discrepancies = {};  ///< By level.
};

struct DiscrepancyResult {
    double discrepancy = 0;          ///< Of the cohort: half the mean distance between two patients.
    std::vector<TermTest> alone;     ///< By covariate.
    std::vector<TermTest> adjusted;  ///< By covariate, permuting it alone, and then the whole model. Empty for one.
};

/// @throws InputError if a covariate is constant, or together they leave no residual freedom.
void check_terms(const Cases& cases, std::span<const Covariate> covariates);

/// Tests how much of the differences between pathways each covariate explains. Every level has a case. A quantity
/// enters as a straight line, with a level of its own for missing values. A sweep serves some hundred permutations;
/// time grows with the number of levels. Collective.
/// @throws InputError if all distances are zero, or as `check_terms`.
[[nodiscard]] DiscrepancyResult analyse_discrepancy(Tiles& tiles, const Cases& cases,
                                                    std::span<const Covariate> covariates,
                                                    const DiscrepancyOptions& options);

}  // namespace pathmine
