#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace pathmine {

/// Days since 1970-01-01.
using Day = std::int32_t;
/// Beyond any date, yet close enough for a float to hold their distance exactly.
inline constexpr Day earliest_day = -4'000'000;
inline constexpr Day latest_day = 4'000'000;

/// "2015-12-31"
[[nodiscard]] std::string format_day(Day day);
[[nodiscard]] int year_of(Day day);
[[nodiscard]] Day day_of(int year, unsigned month, unsigned day);
/// Completed years.
[[nodiscard]] int age_on(Day day, Day birth);

struct Event {
    std::uint32_t person = 0;
    Day day = 0;
    std::uint32_t code = 0;  ///< A place in `Events::codes`.
    float days = 0;          ///< Of a supply or period.
    float quantity = 1;

    auto operator<=>(const Event&) const = default;
};

/// What one selection found, in an order that does not depend on the rows'.
struct Events {
    std::vector<std::string> codes;     ///< Plain, in the order of `label_less`; "" for a row without one.
    std::vector<Event> all;             ///< By person, then day, then code.
    std::vector<std::uint64_t> starts;  ///< Of each person's events, and the end.

    [[nodiscard]] std::span<const Event> of(std::size_t person) const {
        return {all.data() + starts[person], all.data() + starts[person + 1]};
    }
    /// From `first` to `last`, both included.
    [[nodiscard]] std::span<const Event> of(std::size_t person, Day first, Day last) const;
};

/// Of events in order.
[[nodiscard]] std::size_t distinct_days(std::span<const Event> events);

/// Days around an index date, both ends included.
struct Window {
    Day first = earliest_day;
    Day last = 0;

    [[nodiscard]] std::span<const Event> of(const Events& events, std::size_t person, Day index) const {
        return events.of(person, index + first, index + last);
    }
};

struct Cancellations {
    std::uint64_t matched = 0;
    std::uint64_t unmatched = 0;
};

/// Sorts events, which come in blocks in any order, and nets off the negative quantities: each takes its amount from
/// the person's latest rows of that code on or before its day. Blocks are freed as they are used.
[[nodiscard]] Events arrange_events(std::vector<std::vector<Event>> blocks, std::vector<std::string> codes,
                                    std::size_t people, Cancellations& cancellations);

}  // namespace pathmine
