#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "pathmine/analysis/context.hpp"
#include "pathmine/analysis/wide_input.hpp"

namespace pathmine {

/// The covariates of a model. All three are comma lists.
struct TermSettings {
    std::string terms;
    std::string factors;    ///< Numeric columns whose values are levels. Text columns and `cluster` always are.
    std::string reference;  ///< Items `column=level`. The default is the commonest level, and cluster 1.
};
void declare(Settings& settings, TermSettings& terms);

/// What to estimate, wherever the patients come from.
struct SurvivalSettings {
    TermSettings model;  ///< With no terms there are only curves.
    std::string strata;  ///< Columns whose combinations each have their own baseline hazard.
    std::string by;      ///< Columns to draw curves by. The default is `cluster`, a stratum or the first grouping term.

    /// The columns that these settings name, each once.
    [[nodiscard]] std::vector<std::string> columns() const;
};
void declare(Settings& settings, SurvivalSettings& survival);

/// Where a table holds each patient's follow-up.
struct FollowUpColumns {
    std::string time = "time";    ///< At least 0.
    std::string event = "event";  ///< 0 censored, 1 the outcome, 2 a competing event.
    WeightInput weight = {};
    std::string time_title = {};  ///< Of the plots' axis, such as "Days since the landmark"; default: `time`.
};

/// Cox models, Kaplan-Meier curves and cumulative incidence. `patients` has a row for each patient, in any order. A
/// text column is a factor; NaN and "" are missing. Collective, but only the coordinator's table is read, and only it
/// gets the results. A dry run checks the table and returns the estimate.
/// @throws InputError on an unknown column or level, or if no patient has the outcome.
[[nodiscard]] Results analyse_survival(const Table& patients, const FollowUpColumns& follow_up,
                                       const SurvivalSettings& settings, Context& context);

struct SurvivalCommandSettings {
    std::vector<std::filesystem::path> files;
    std::string id;  ///< Only to count repeated patients.
    FollowUpColumns follow_up;
    std::string event_value;      ///< The cells of the event column that mean the outcome, if it is not coded 0, 1, 2.
    std::string competing_value;  ///< Those that mean a competing event.
    SurvivalSettings survival;
};
void declare(Settings& settings, SurvivalCommandSettings& command);

[[nodiscard]] Results run_survival(const SurvivalCommandSettings& settings, Context& context);

}  // namespace pathmine
