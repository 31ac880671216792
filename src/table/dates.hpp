#pragma once

#include <algorithm>
#include <chrono>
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
[[nodiscard, gnu::always_inline]] inline std::optional<std::int32_t> parse_iso_day(std::string_view cell) {
    if (cell.size() != 10 || cell[4] != '-' || cell[7] != '-') return std::nullopt;
    unsigned largest = 0;
    const auto pair = [&](std::size_t at) {
        const auto tens = static_cast<unsigned>(cell[at] - '0');
        const auto ones = static_cast<unsigned>(cell[at + 1] - '0');
        largest = std::max({largest, tens, ones});
        return 10 * tens + ones;
    };
    const unsigned century = pair(0);
    const std::chrono::year_month_day date{std::chrono::year(static_cast<int>(100 * century + pair(2))),
                                           std::chrono::month(pair(5)), std::chrono::day(pair(8))};
    if (largest > 9 || !date.ok()) return std::nullopt;
    return static_cast<std::int32_t>(std::chrono::sys_days(date).time_since_epoch().count());
}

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
