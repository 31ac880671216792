#pragma once

#include <cstdint>
#include <vector>

#include "pathmine/data/series.hpp"
#include "pathmine/records/people.hpp"

namespace pathmine {

enum class Counted : std::uint8_t { records, people, quantity };

struct AreaRateOptions {
    std::vector<Day> bounds;  ///< The first day of each period, and the day after the last.
    Counted counted = Counted::records;
    double per = 1000;
};

struct AreaRates {
    Series series;  ///< A period in which nobody of the area was observed is missing.
    /// These two are laid out as the series' values. The population is the mean over the period's days.
    std::vector<double> counts;
    std::vector<double> populations;
    std::uint64_t people_without_area = 0;
    std::uint64_t records_left_out = 0;  ///< In the periods, but of a person with no area, or not observed that day.
};

/// Counts the events of those who are alive and observed, by period and by each person's value in `areas`.
/// Rates of records and quantities are for a period of mean length, so that February shows no dip.
[[nodiscard]] AreaRates rates_by_area(const Events& events, const Events& areas, const People& people,
                                      const AreaRateOptions& options);

}  // namespace pathmine
