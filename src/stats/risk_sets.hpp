#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "pathmine/stats/follow_up.hpp"

namespace pathmine {

/// A time at which the outcome occurred in one stratum. Its risk set is the stratum's rows before `end`.
struct EventTime {
    std::uint32_t begin;  ///< Of the rows that no later event time has at risk: the censored, then the events.
    std::uint32_t first_event;
    std::uint32_t end;
    bool opens_stratum;
    double ties;      ///< The number of events, for Efron's correction.
    double weight;    ///< Of the events.
    double progress;  ///< 1 - KM(t-), of all strata together.
};

/// Rows by stratum and falling time, so that a risk set's sums are running sums. Patients who were censored before
/// their stratum's first event carry no information and are left out.
struct RiskSets {
    RiskSets(const FollowUp& patients, std::span<const std::uint32_t> stratum);

    [[nodiscard]] std::size_t rows() const { return patient.size(); }

    std::vector<EventTime> times;
    std::vector<std::uint32_t> stratum_ends;  ///< In rows.
    // By row:
    std::vector<std::uint32_t> patient;
    std::vector<std::uint32_t> slot;  ///< Twice the number of its event time, plus 1 if it is one of the events.
    std::vector<double> weight;
};

/// Harrell's concordance of a risk score, given by row. O(n log n).
[[nodiscard]] double concordance(const RiskSets& sets, std::span<const double> score);

}  // namespace pathmine
