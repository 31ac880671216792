#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "pathmine/records/events.hpp"

namespace pathmine {

/// Days from `first` to `last`, both included.
struct DaySpan {
    Day first = 0;
    Day last = 0;

    [[nodiscard]] bool holds(Day day) const { return first <= day && day <= last; }
    auto operator<=>(const DaySpan&) const = default;
};

/// Sorts spans, and joins those that overlap or have at most `gap_days` between them.
void join_spans(std::vector<DaySpan>& spans, Day gap_days = 0);

/// The days of a supply or period: rounded, and at least one.
[[nodiscard]] DaySpan span_of(const Event& event);

/// What is known of each person. It points into the records; what is null was not given.
struct People {
    const Events* listed = nullptr;  ///< The rows of the people table.
    const Events* births = nullptr;
    const Events* deaths = nullptr;
    const Events* periods = nullptr;              ///< Of observation.
    DaySpan limits = {earliest_day, latest_day};  ///< Nobody is observed outside these.
    Day open_end = latest_day;                    ///< Where observation with no stated end stops.
    Day gap_days = 0;                             ///< Periods this close together count as one.

    [[nodiscard]] bool is_listed(std::size_t person) const;
    /// Of conflicting dates, the earliest.
    [[nodiscard]] std::optional<Day> birth(std::size_t person) const;
    [[nodiscard]] std::optional<Day> death(std::size_t person) const;
    /// In order and apart, whether or not the person was alive.
    [[nodiscard]] std::vector<DaySpan> observed(std::size_t person) const;
    /// The span of `observed` that holds this day.
    [[nodiscard]] std::optional<DaySpan> observed_around(std::size_t person, Day day) const;
};

/// A person's value in a column of the people table: the commonest, then the least; empty if there is none.
[[nodiscard]] std::string_view value_of(const Events& column, std::size_t person);

/// How many people have rows that disagree in day or value.
[[nodiscard]] std::uint64_t count_conflicts(const Events& column);

struct RecordsEnd {
    Day day = earliest_day;
    bool abrupt = false;  ///< Records are frequent up to that day, so the extract was cut there.
};
/// The last day of the records, leaving out stray dates long after nearly all others.
[[nodiscard]] RecordsEnd find_records_end(std::span<const Events* const> records);

}  // namespace pathmine
