#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "pathmine/stats/fit.hpp"
#include "pathmine/stats/follow_up.hpp"

namespace pathmine {

/// Numbers of columns, in the order in which they were added.
using ColumnSet = std::vector<std::size_t>;

struct CoxModel {
    Fit fit;  ///< With the sandwich covariance under sampling weights.
    /// Harrell's, within strata; tied predictors score one half. NaN if no pair is comparable.
    double concordance = 0;
    /// Score tests of proportional hazards, for adding x (1 - KM(t-)): one for each term, then one for all of them
    /// (Grambsch and Therneau 1994). Under sampling weights they are robust score tests.
    std::vector<ChiSquaredTest> proportionality;
};

/// Patients arranged for Cox models with Efron's correction for ties. A competing event censors, so hazard ratios are
/// cause-specific. A Newton step costs O(n p^2) whatever the ties, weights and strata. Threads may fit at once.
class CoxData {
public:
    /// `stratum` numbers each patient's from 0; empty: one for all.
    explicit CoxData(const FollowUp& patients, std::span<const std::uint32_t> stratum = {});
    ~CoxData();

    /// Copies a predictor, which has a finite value for each patient.
    void add_column(std::span<const double> values);

    /// The model of some columns.
    [[nodiscard]] Fit fit(const ColumnSet& columns) const;
    /// The model of all columns, with its checks. `terms` groups the columns that are tested together.
    [[nodiscard]] CoxModel fit_and_check(std::span<const ColumnSet> terms) const;
    /// Whether every coefficient is zero, with the variance taken from the patients' score residuals.
    [[nodiscard]] ChiSquaredTest robust_score_test() const;

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace pathmine
