#include "analysis/sequence_times.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "pathmine/core/text.hpp"
#include "pathmine/data/sequences.hpp"

namespace pathmine {
namespace {

bool is_numeral(std::string_view cell) {
    cell = cell.substr(0, std::min(cell.find("e+"), cell.find("E+")));
    return !cell.empty() &&
           cell.find_first_not_of("0123456789.,", cell.starts_with('-') ? 1 : 0) == std::string_view::npos &&
           std::ranges::count(cell, '.') < 2;
}

}  // namespace

std::int32_t TimeCoder::code(TableReader& reader, std::size_t column) {
    const std::string_view cell = reader.cells()[column];
    if (const auto found = by_cell_.find(cell); found != by_cell_.end()) return found->second;
    if (values_.size() == max_periods) {
        reader.fail(column,
                    fmt::format("there are more than {} different times, the limit. Give each row's period, such "
                                "as its week; a study file builds periods from dated records.",
                                max_periods));
    }
    values_.push_back(value_of(reader, column));
    return by_cell_[std::string(cell)] = static_cast<std::int32_t>(values_.size() - 1);
}

double TimeCoder::value_of(TableReader& reader, std::size_t column) {
    const std::string_view cell = reader.cells()[column];
    if (is_missing(cell)) reader.fail(column, "this row has no time. Give it one, or remove it.");
    const std::string_view stem = cell.substr(0, cell.find_last_not_of("0123456789") + 1);
    std::optional<double> value;
    std::string kind;
    if (is_numeral(cell)) {
        value = reader.number(column);
        kind = "number";
    } else if (reader.try_date(column)) {
        value = reader.timestamp(column);
        kind = "date";
    } else if (double number = 0; std::from_chars(stem.end(), cell.end(), number).ec == std::errc{}) {
        value = number;
        kind = "label " + lower_case(stem);
    }
    if (!value || kind != kind_.value_or(kind)) {
        reader.fail(column,
                    "times must all be numbers, dates, or one word with a number, such as week12. Mend this "
                    "cell, or name the column of the times with --time.");
    }
    kind_ = kind;
    return *value;
}

TimeCoder::Periods TimeCoder::periods() const {
    std::map<double, std::string_view> names;
    for (const auto& [cell, number] : by_cell_) names.emplace(values_[number], cell);
    Periods result;
    std::vector<double> sorted;
    for (const auto& [value, name] : names) {
        sorted.push_back(value);
        result.names.emplace_back(name);
    }
    for (const double value : values_)
        result.of_code.push_back(static_cast<std::int32_t>(std::ranges::lower_bound(sorted, value) - sorted.begin()));
    return result;
}

std::int32_t read_period_number(TableReader& reader, std::size_t column) {
    // Larger numbers are dates such as 201512, between which some numbers are no period.
    const double number = is_numeral(reader.cells()[column]) ? reader.number(column).value_or(NAN) : NAN;
    if (!(std::abs(number) < 100'000) || number != std::floor(number)) {
        reader.fail(column,
                    "a spell begins and ends at the whole number of a period, below 100,000. Number the periods, "
                    "or name other columns with --begin and --end; a study file builds periods from dated records.");
    }
    return static_cast<std::int32_t>(number);
}

}  // namespace pathmine
