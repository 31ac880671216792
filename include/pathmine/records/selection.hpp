#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "pathmine/records/codes.hpp"

namespace pathmine {

struct RowFilter {
    std::string column;
    CodeList values;

    bool operator==(const RowFilter&) const = default;
};

/// How long a row lasts: `constant`, or else `column`, or else `end`; times the quantity if `per_unit`.
struct Duration {
    std::optional<double> constant = {};
    std::string column = {};
    Lookup<double> lookup = {};  ///< If there is one, `column` holds its keys.
    std::string end = {};        ///< The column of the last day, which is included.
    bool per_unit = false;
    double default_days = 1;  ///< For a row whose days are absent, zero or above `max_days`.
    double max_days = 366;    ///< A year's supply; 999 often stands for "unknown". End dates have no limit.

    [[nodiscard]] bool is_stated() const { return constant || !column.empty() || !end.empty(); }
    bool operator==(const Duration&) const = default;
};

/// What a selection makes of a row.
enum class Take : std::uint8_t {
    row,        ///< One event, with the first code that matches.
    each_code,  ///< An event for each code column that matches.
    supply,     ///< As `row`, with its days.
    period,     ///< From `date` to `duration.end`; an empty cell leaves that side open.
    milestone,  ///< A birth or death: an empty cell is no fault, and a year alone is its 1 July.
    value,      ///< No date; the code is the cell as it is written.
};

/// The rows of one source that a study needs for one purpose.
struct Selection {
    std::size_t source = 0;
    Take take = Take::row;
    /// Of all people; by default only of those with an index record, which is all that a cohort needs.
    bool everyone = false;

    std::string date = {};
    std::string code = {};                 ///< Columns: a name, a comma list or FIRST:LAST.
    Lookup<std::string> translation = {};  ///< From the cells to the codes, as from products to ATC.
    CodeList codes = {};
    std::vector<RowFilter> where = {};
    std::string quantity = {};  ///< A column in which a negative number cancels an earlier row.
    Duration duration = {};

    bool operator==(const Selection&) const = default;
};

}  // namespace pathmine
