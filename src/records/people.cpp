#include "pathmine/records/people.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace pathmine {
namespace {

std::optional<Day> first_day(const Events* events, std::size_t person) {
    if (events == nullptr || events->of(person).empty()) return std::nullopt;
    return events->of(person).front().day;
}

}  // namespace

void join_spans(std::vector<DaySpan>& spans, Day gap_days) {
    std::ranges::sort(spans);
    std::size_t kept = 0;
    for (const DaySpan span : spans) {
        if (kept > 0 && span.first <= spans[kept - 1].last + 1 + gap_days) {
            spans[kept - 1].last = std::max(spans[kept - 1].last, span.last);
        } else {
            spans[kept++] = span;
        }
    }
    spans.resize(kept);
}

DaySpan span_of(const Event& event) {
    return {event.day, event.day + std::max(1, static_cast<Day>(std::lround(event.days))) - 1};
}

bool People::is_listed(std::size_t person) const {
    return listed == nullptr || !listed->of(person).empty();
}

std::optional<Day> People::birth(std::size_t person) const {
    return first_day(births, person);
}

std::optional<Day> People::death(std::size_t person) const {
    return first_day(deaths, person);
}

std::vector<DaySpan> People::observed(std::size_t person) const {
    // Registers write 2099-12-31 or 9999-12-31 for "still enrolled".
    static const Day stands_for_open = day_of(2099, 1, 1);
    std::vector<DaySpan> spans;
    const auto add = [&](DaySpan span) {
        if (span.last >= stands_for_open) span.last = open_end;
        span = {std::max(span.first, limits.first), std::min(span.last, limits.last)};
        if (span.first <= span.last) spans.push_back(span);
    };
    if (periods == nullptr) {
        add({earliest_day, latest_day});
        return spans;
    }
    // Rows with one start are one period, and a stated day beats an empty cell.
    const std::span<const Event> rows = periods->of(person);
    for (const Event& row : rows) {
        const DaySpan span = span_of(row);
        const bool open_start = span.first == earliest_day;
        const bool open = span.last >= stands_for_open;
        const auto says_more = [&](const Event& other) {
            const DaySpan stated = span_of(other);
            return stated != span && (open_start || stated.first == span.first) &&
                   (open ? stated.last < stands_for_open || stated.first != span.first : stated.last == span.last);
        };
        if (!(open_start || open) || std::ranges::none_of(rows, says_more)) add(span);
    }
    join_spans(spans, gap_days);
    return spans;
}

std::optional<DaySpan> People::observed_around(std::size_t person, Day day) const {
    for (const DaySpan span : observed(person)) {
        if (span.holds(day)) return span;
    }
    return std::nullopt;
}

std::string_view value_of(const Events& column, std::size_t person) {
    const std::span<const Event> rows = column.of(person);
    std::string_view commonest;
    std::size_t most = 0;
    for (std::size_t begin = 0, end = 0; begin < rows.size(); begin = end) {
        while (end < rows.size() && rows[end].code == rows[begin].code) ++end;
        if (end - begin <= most) continue;
        most = end - begin;
        commonest = column.codes[rows[begin].code];
    }
    return commonest;
}

std::uint64_t count_conflicts(const Events& column) {
    std::uint64_t conflicts = 0;
    for (std::size_t person = 0; person + 1 < column.starts.size(); ++person) {
        const std::span<const Event> rows = column.of(person);
        if (!rows.empty() && rows.front() != rows.back()) ++conflicts;
    }
    return conflicts;
}

RecordsEnd find_records_end(std::span<const Events* const> records) {
    constexpr std::size_t month = 30;
    constexpr std::uint64_t frequent = 100;  // In a month. Fewer could stop by chance.
    const Day origin = day_of(1800, 1, 1);
    const Day horizon = day_of(2300, 1, 1);
    std::vector<std::uint64_t> up_to(static_cast<std::size_t>(horizon - origin) + 1);
    for (const Events* events : records) {
        for (const Event& event : events->all) {
            if (event.day >= origin && event.day <= horizon) ++up_to[static_cast<std::size_t>(event.day - origin)];
        }
    }
    std::partial_sum(up_to.begin(), up_to.end(), up_to.begin());
    const std::uint64_t total = up_to.back();
    if (total == 0) return {};
    const auto day_of_record = [&](std::uint64_t count) {
        return static_cast<std::size_t>(std::ranges::lower_bound(up_to, count) - up_to.begin());
    };
    std::size_t end = day_of_record(total - total / 1000);
    while (up_to[end] < total && day_of_record(up_to[end] + 1) <= end + month) end = day_of_record(up_to[end] + 1);
    return {origin + static_cast<Day>(end), end >= month && up_to[end] - up_to[end - month] >= frequent};
}

}  // namespace pathmine
