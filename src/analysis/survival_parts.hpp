#pragma once

#include <string>
#include <vector>

#include "analysis/survival_terms.hpp"
#include "pathmine/stats/follow_up.hpp"

// The two halves of a survival analysis. The variables' rows are the follow-up's.
namespace pathmine {

/// The Cox models, checked and ready to fit.
struct CoxPlan {
    PatientRows rows;  ///< With every term and stratum known.
    FollowUp patients;
    std::vector<Term> terms;
    std::vector<std::uint32_t> stratum;
};
[[nodiscard]] CoxPlan plan_cox(const Variables& variables, const FollowUp& patients, const SurvivalSettings& settings);
[[nodiscard]] Results report_cox(const CoxPlan& plan, const SurvivalSettings& settings, Executor& executor);

/// The factors to draw curves by; a nameless one with the level "all" if there is none.
[[nodiscard]] std::vector<Variable> plan_curves(const Variables& variables, const SurvivalSettings& settings);
[[nodiscard]] Results report_curves(const FollowUp& patients, const std::vector<Variable>& groupings,
                                    const std::string& time_title);

/// The weight of the patients with this event.
[[nodiscard]] double count_events(const FollowUp& patients, EventKind event);

}  // namespace pathmine
