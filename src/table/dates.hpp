#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace pathmine {

inline constexpr int seconds_per_day = 86'400;

struct Moment {
    std::int32_t day = 0;  ///< Since 1970-01-01.
    double seconds = 0;    ///< Since that day's midnight in UTC, if the text states an offset.
};

/// The day of exactly 2015-12-31, the spelling of most records, without the cost of trying others.
[[nodiscard]] std::optional<std::int32_t> parse_iso_day(std::string_view cell);

/// Spellings that start with the year, name the month or have no day. A month alone stands for its first day.
[[nodiscard]] std::optional<Moment> parse_plain_date(std::string_view cell);

/// A spelling such as 01/02/2015, read both ways.
struct DateReadings {
    std::optional<Moment> day_first;
    std::optional<Moment> month_first;
};
[[nodiscard]] DateReadings parse_swappable_date(std::string_view cell);

/// A time of day may follow the format.
[[nodiscard]] std::optional<Moment> parse_date(std::string_view cell, std::string_view format);
/// @throws InputError unless `parse_date` understands the format.
void check_date_format(std::string_view format);

}  // namespace pathmine
