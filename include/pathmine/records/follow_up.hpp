#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "pathmine/records/cohort.hpp"

namespace pathmine {

struct FollowUpOptions {
    std::vector<const Events*> outcomes = {};
    std::vector<const Events*> competing = {};  ///< Death competes too, unless it is an outcome.
    bool death_is_outcome = false;
    Day landmark_day = 1;  ///< The first day at risk, counted from the index date.
    /// Leave out those with an outcome after the index date and before the landmark.
    bool exclude_earlier = true;
    Day most_days = 1'000'000;
    Day records_end = latest_day;  ///< Stands in for an end of observation that is not known.
};

struct LandmarkFollowUp {
    std::vector<std::size_t> places;    ///< Of the patients at risk on the landmark day.
    std::vector<std::int64_t> days;     ///< At risk, the last one included: 1 for an event on the landmark day.
    std::vector<std::int64_t> endings;  ///< 0 censored, 1 the outcome, 2 a competing event. On one day, 1 wins.
    std::vector<AttritionStep> attrition;
};

/// Follow-up ends at the first break in observation after the index date.
[[nodiscard]] LandmarkFollowUp follow_patients(std::span<const Patient> patients, const People& people,
                                               const FollowUpOptions& options);

}  // namespace pathmine
