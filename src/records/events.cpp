#include "pathmine/records/events.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <numeric>
#include <utility>

namespace pathmine {
namespace {

std::chrono::year_month_day date_of(Day day) {
    return std::chrono::sys_days(std::chrono::days(day));
}

/// What rounding may leave of a quantity.
constexpr float dust = 1e-4F;

/// Takes a cancellation's amount from `earlier`, which ends with its day. Returns whether all of it was found.
bool cancel(const Event& cancellation, std::span<Event> earlier) {
    const auto is_open = [&](const Event& event) { return event.code == cancellation.code && event.quantity > 0; };
    float owed = -cancellation.quantity;
    for (auto latest = earlier.rbegin(); owed > dust;) {
        latest = std::find_if(latest, earlier.rend(), is_open);
        if (latest == earlier.rend()) return false;
        // Of one day's rows, the one that it mirrors is the one that was meant.
        auto chosen = latest;
        for (auto other = latest; other != earlier.rend() && other->day == latest->day; ++other) {
            if (is_open(*other) && other->quantity == owed && other->days == cancellation.days) chosen = other;
        }
        const float taken = std::min(owed, chosen->quantity);
        const float left = chosen->quantity - taken;
        chosen->days = chosen->days * left / chosen->quantity;
        chosen->quantity = left > dust ? left : 0;
        owed -= taken;
    }
    return true;
}

void net_off(std::span<Event> events, Cancellations& cancellations) {
    bool changed = false;
    for (const Event& event : events) {
        if (event.quantity >= 0) continue;
        const auto end = std::ranges::upper_bound(events, event.day, {}, &Event::day);
        ++(cancel(event, {events.begin(), end}) ? cancellations.matched : cancellations.unmatched);
        changed = true;
    }
    if (changed) std::sort(events.begin(), events.end());
}

/// Groups of neighbouring people, small enough to be sorted in the cache.
std::vector<std::vector<Event>> into_buckets(std::vector<std::vector<Event>>& blocks, std::size_t people,
                                             unsigned shift) {
    std::vector<std::size_t> sizes((people >> shift) + 1);
    for (const auto& block : blocks) {
        for (const Event& event : block) ++sizes[event.person >> shift];
    }
    std::vector<std::vector<Event>> buckets(sizes.size());
    for (std::size_t b = 0; b < sizes.size(); ++b) buckets[b].reserve(sizes[b]);
    for (auto& block : blocks) {
        for (const Event& event : std::exchange(block, {})) buckets[event.person >> shift].push_back(event);
    }
    return buckets;
}

}  // namespace

std::string format_day(Day day) {
    const auto date = date_of(day);
    return fmt::format("{:04}-{:02}-{:02}", int{date.year()}, unsigned{date.month()}, unsigned{date.day()});
}

int year_of(Day day) {
    return int{date_of(day).year()};
}

Day day_of(int year, unsigned month, unsigned day) {
    const std::chrono::sys_days date = std::chrono::year(year) / std::chrono::month(month) / std::chrono::day(day);
    return static_cast<Day>(date.time_since_epoch().count());
}

int age_on(Day day, Day birth) {
    const auto now = date_of(day);
    const auto born = date_of(birth);
    return int{now.year()} - int{born.year()} - (now.month() / now.day() < born.month() / born.day() ? 1 : 0);
}

std::span<const Event> Events::of(std::size_t person, Day first, Day last) const {
    const std::span<const Event> own = of(person);
    const auto begin = std::ranges::lower_bound(own, first, {}, &Event::day);
    return {begin, std::ranges::upper_bound(begin, own.end(), last, {}, &Event::day)};
}

std::size_t distinct_days(std::span<const Event> events) {
    std::size_t days = 0;
    for (std::size_t i = 0; i < events.size(); ++i) days += i == 0 || events[i].day != events[i - 1].day ? 1 : 0;
    return days;
}

Events arrange_events(std::vector<std::vector<Event>> blocks, std::vector<std::string> codes, std::size_t people,
                      Cancellations& cancellations) {
    constexpr std::size_t most_buckets = 256;
    unsigned shift = 0;
    while ((people >> shift) >= most_buckets) ++shift;
    Events events{.codes = std::move(codes), .all = {}, .starts = {0}};
    std::size_t total = 0;
    for (const auto& block : blocks) total += block.size();
    std::vector<std::vector<Event>> buckets = into_buckets(blocks, people, shift);
    events.all.reserve(total);
    events.starts.reserve(people + 1);

    std::vector<Event> sorted;
    for (std::size_t b = 0; b < buckets.size(); ++b) {
        const std::vector<Event> bucket = std::move(buckets[b]);
        const std::size_t first = b << shift;
        std::vector<std::size_t> ends(std::min(people - first, std::size_t{1} << shift));
        for (const Event& event : bucket) ++ends[event.person - first];
        std::exclusive_scan(ends.begin(), ends.end(), ends.begin(), std::size_t{0});
        sorted.resize(bucket.size());
        for (const Event& event : bucket) sorted[ends[event.person - first]++] = event;
        std::size_t begin = 0;
        for (const std::size_t end : ends) {
            const std::span<Event> own(sorted.data() + std::exchange(begin, end), sorted.data() + end);
            std::sort(own.begin(), own.end());
            net_off(own, cancellations);
            std::ranges::copy_if(own, std::back_inserter(events.all), [](const Event& e) { return e.quantity > 0; });
            events.starts.push_back(events.all.size());
        }
    }
    return events;
}

}  // namespace pathmine
