#include "analysis/period_times.hpp"

#include <algorithm>
#include <chrono>
#include <functional>
#include <set>

#include "pathmine/core/text.hpp"
#include "table/dates.hpp"
#include "table/numbers.hpp"

namespace pathmine {
namespace {

using Times = std::optional<std::vector<double>>;
using Labels = std::span<const std::string>;

constexpr std::string_view digits = "0123456789";

/// Takes off what all labels have before their first digit and after their last.
std::vector<std::string> strip_shared_text(Labels labels) {
    std::vector<std::string> cores;
    std::set<std::pair<std::string, std::string>> frames;
    for (const std::string& label : labels) {
        const std::size_t first = label.find_first_of(digits);
        if (first == std::string::npos) return {labels.begin(), labels.end()};
        const std::size_t end = label.find_last_of(digits) + 1;
        frames.emplace(label.substr(0, first), label.substr(end));
        cores.push_back(label.substr(first, end - first));
    }
    return frames.size() == 1 ? cores : std::vector<std::string>(labels.begin(), labels.end());
}

Times as_numbers(Labels labels) {
    std::vector<double> times;
    for (const std::string& label : labels) {
        const auto number = parse_number(label, label.find(',') == std::string::npos ? '.' : ',');
        if (!number) return std::nullopt;
        times.push_back(*number);
    }
    return times;
}

/// Days, or months if all dates fall on one day of the month, since months are then meant to be equally long.
Times as_dates(Labels labels, const std::function<std::optional<Moment>(const std::string&)>& parse) {
    std::vector<double> days;
    std::vector<double> months;
    std::set<std::pair<unsigned, double>> places_in_month;
    for (const std::string& label : labels) {
        const std::optional<Moment> moment = parse(label);
        if (!moment) return std::nullopt;
        const std::chrono::year_month_day date{std::chrono::sys_days(std::chrono::days(moment->day))};
        days.push_back(moment->day + moment->seconds / seconds_per_day);
        months.push_back(12.0 * static_cast<int>(date.year()) + static_cast<unsigned>(date.month()));
        places_in_month.emplace(static_cast<unsigned>(date.day()), moment->seconds);
    }
    return places_in_month.size() == 1 ? months : days;
}

/// 2015-Q1, 2015W07, 2015_03 or 201503. A year has 4, 12 or 52 parts, or 53 if a label says so.
Times as_parts_of_years(Labels labels) {
    std::vector<std::pair<int, int>> parts;
    std::set<std::string> marks;
    for (const std::string& label : labels) {
        const std::size_t start = label.find_first_of(digits, 4);
        if (start == std::string::npos || label.size() > start + 2 || label.find_first_not_of(digits) < 4 ||
            label.find_first_not_of(digits, start) != std::string::npos)
            return std::nullopt;
        const auto [year, part] = parts.emplace_back(std::stoi(label.substr(0, 4)), std::stoi(label.substr(start)));
        const std::string mark = lower_case(label.substr(4, start - 4));
        const bool is_decimal = (mark == "." || mark == ",") && (label.size() == start + 1 || part > 12);
        if (year < 1800 || year > 2200 || part < 1 || part > 53 || is_decimal) return std::nullopt;
        marks.insert(mark);
    }
    if (marks.size() != 1) return std::nullopt;
    const int most = std::ranges::max(parts, {}, &std::pair<int, int>::second).second;
    const auto marked = [&](char letter) { return marks.begin()->find(letter) != std::string::npos; };
    const int per_year = most > 12 || marked('w') ? 52 : most > 4 || marked('m') ? 12 : 4;
    std::set<int> long_years;
    for (const auto& [year, part] : parts) {
        if (part == 53) long_years.insert(year);
    }
    std::vector<double> times;
    for (const auto& [year, part] : parts) {
        const auto extra_weeks = std::distance(long_years.begin(), long_years.lower_bound(year));
        times.push_back(static_cast<double>(year * per_year + part + extra_weeks));
    }
    return times;
}

Times as_swappable_dates(Labels labels) {
    Times day_first = as_dates(labels, [](const auto& label) { return parse_swappable_date(label).day_first; });
    Times month_first = as_dates(labels, [](const auto& label) { return parse_swappable_date(label).month_first; });
    if (day_first && month_first) return std::nullopt;
    return day_first ? day_first : month_first;
}

}  // namespace

Times period_times(Labels labels, const std::string& date_format) {
    if (!date_format.empty()) {
        check_date_format(date_format);
        return as_dates(labels, [&](const auto& label) { return parse_date(label, date_format); });
    }
    const std::vector<std::string> cores = strip_shared_text(labels);
    if (Times times = as_parts_of_years(cores)) return times;
    for (const Labels spelling : {labels, Labels(cores)}) {
        if (Times times = as_dates(spelling, [](const auto& label) { return parse_plain_date(label); })) return times;
        if (Times times = as_swappable_dates(spelling)) return times;
        if (Times times = as_numbers(spelling)) return times;
    }
    return std::nullopt;
}

}  // namespace pathmine
