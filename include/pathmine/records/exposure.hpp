#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "pathmine/data/sequences.hpp"
#include "pathmine/parallel/executor.hpp"
#include "pathmine/records/cohort.hpp"

namespace pathmine {

/// Whether an early refill waits for the last supply to end.
enum class CarryOver : std::uint8_t { none, any_code, same_code };

struct CoverageOptions {
    CarryOver carry_over = CarryOver::none;
    Day grace_days = 0;          ///< A gap of at most this many days between covered days is covered.
    Day extend_days = 0;         ///< Covered after the end of every supply, whether or not another follows.
    bool pause_in_stay = false;  ///< No supply is used up, and none covers, on a day in hospital.
    bool stay_covered = false;   ///< Days in hospital are covered.
};

/// The days that one person's supplies cover, in order and apart. Both lists are in the order of `Events`.
[[nodiscard]] std::vector<DaySpan> covered_days(std::span<const Event> supplies, std::span<const Event> stays,
                                                const CoverageOptions& options);

struct Channel {
    std::string name;
    const Events* supplies = nullptr;
    const Events* stays = nullptr;
    CoverageOptions coverage = {};
    Day min_covered_days = 1;  ///< Of a period.
};

enum class Combine : std::uint8_t {
    count,     ///< "0", "1", "2"
    set,       ///< "none", "A", "A+B"
    priority,  ///< The first channel that covers the period, or "none".
    channels,  ///< "0/0", "1/0", "1/1"
};

inline constexpr std::size_t max_channels = 62;
inline constexpr std::string_view dead_state = "dead";
inline constexpr std::string_view unobserved_state = "unobserved";
inline constexpr std::string_view untreated_state = "none";

struct ExposureOptions {
    std::vector<Channel> channels;
    Combine combine = Combine::count;
    Day start_day = 0;  ///< Of the first period; day 0 is the index date.
    Day period_days = 7;
    std::size_t periods = 52;
    bool truncate = false;  ///< End a sequence after its last observed period.

    /// The first day after the window.
    [[nodiscard]] Day end_day() const { return start_day + period_days * static_cast<Day>(periods); }
};

/// The states and sequences of patients, on this rank's threads. A period is `dead` if it starts after the day of
/// death, and `unobserved` if it has no observed day. Only days alive and observed can be covered.
/// @throws InputError if more than `max_states` states occur.
[[nodiscard]] SequenceRows build_sequences(std::span<const Patient> patients, const People& people,
                                           const ExposureOptions& options, Executor& executor);

}  // namespace pathmine
