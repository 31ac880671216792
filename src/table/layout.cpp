#include "table/layout.hpp"

#include <array>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "pathmine/core/errors.hpp"
#include "pathmine/core/text.hpp"
#include "table/cursor.hpp"
#include "table/splitter.hpp"

namespace pathmine {
namespace {

/// A tie goes to the first: a comma is the likeliest to be part of a cell.
constexpr std::string_view separators = "\t;|,";

struct Row {
    std::vector<std::string> cells;
    std::uint64_t line;
    bool quoted;
};
using Rows = std::span<const Row>;

/// The rows that are not blank, up to any that cannot be split: reading the file reports that one.
std::vector<Row> split_sample(std::string_view sample, char separator, std::uint64_t first_line) {
    std::vector<Row> rows;
    Splitter splitter(prepend(std::string(sample), nullptr), separator);
    try {
        while (rows.size() < layout_sample_lines && splitter.next()) {
            const auto cells = splitter.cells();
            if (splitter.line() < first_line || is_blank_row(cells)) continue;
            rows.push_back({{cells.begin(), cells.end()}, splitter.line(), splitter.starts_with_quote()});
        }
    } catch (const SplitError&) {
        return rows;
    }
    return rows;
}

struct Width {
    std::size_t cells = 1;
    std::size_t rows = 0;
};

/// The commonest number of cells above one.
Width usual_width(Rows rows) {
    std::map<std::size_t, std::size_t> counts;
    for (const Row& row : rows) ++counts[row.cells.size()];
    Width usual;
    for (const auto& [cells, count] : counts) {
        if (cells > 1 && count >= usual.rows) usual = {cells, count};
    }
    return usual;
}

char declared_separator(const std::string& name) {
    const std::map<std::string, char> names{{"tab", '\t'},      {"\\t", '\t'}, {"comma", ','},
                                            {"semicolon", ';'}, {"pipe", '|'}, {"space", ' '}};
    if (const auto found = names.find(lower_case(name)); found != names.end()) return found->second;
    if (name.size() == 1 && name[0] >= '\x01' && name[0] <= '~' && name.find_first_of("\"\r\n") == std::string::npos) {
        return name[0];
    }
    throw InputError("--separator takes one character, or comma, semicolon, tab, pipe or space.");
}

char find_separator(std::string_view sample, const ReadOptions& options) {
    if (!options.separator.empty()) return declared_separator(options.separator);
    char best = options.ragged ? ' ' : ',';
    std::size_t most = 0;
    for (const char separator : separators) {
        if (sample.find(separator) == std::string_view::npos) continue;
        const std::vector<Row> rows = split_sample(sample, separator, options.header_line);
        const auto divided = std::ranges::count_if(rows, [](const Row& row) { return row.cells.size() > 1; });
        const std::size_t score = static_cast<std::size_t>(divided) + (options.ragged ? 0 : usual_width(rows).rows);
        if (score > most) {
            most = score;
            best = separator;
        }
    }
    return best;
}

bool starts_with_digit(const std::string& cell) {
    return !cell.empty() && is_digit(cell.front());
}

bool is_whole_number(const std::string& cell) {
    return !cell.empty() && std::ranges::all_of(cell, is_digit);
}

/// Up to the last cell that is not empty.
std::size_t used_width(const Row& row) {
    std::size_t width = row.cells.size();
    while (row.cells[width - 1].empty()) --width;
    return width;
}

/// A title fills half of the table's width at most, or has another width than the names and numbers below it.
bool is_title(Rows rows, std::size_t width, std::size_t used) {
    if (2 * used_width(rows[0]) <= used) return true;
    return rows.size() > 2 && rows[0].cells.size() != width && rows[1].cells.size() == width &&
           std::ranges::any_of(rows[0].cells, [](const auto& cell) { return cell.find(' ') != std::string::npos; }) &&
           std::ranges::none_of(rows[1].cells, starts_with_digit) &&
           std::ranges::any_of(rows[2].cells, starts_with_digit);
}

/// The rows from the header on. Titles are skipped only if what follows can be a header with data below it.
Rows skip_titles(Rows rows) {
    const std::size_t width = usual_width(rows).cells;
    std::size_t used = 0;
    for (const Row& row : rows) {
        if (row.cells.size() == width) used = std::max(used, used_width(row));
    }
    Rows table = rows;
    while (table.size() > 1 && is_title(table, width, used)) table = table.subspan(1);
    const bool plausible = table.size() > 1 && table[1].cells.size() == width && !is_whole_number(table[0].cells[0]);
    return plausible ? table : rows;
}

bool all_differ(Rows rows, std::size_t column) {
    std::set<std::string_view> seen;
    return std::ranges::all_of(rows, [&](const Row& row) { return seen.insert(row.cells[column]).second; });
}

bool names_an_id(const std::string& name) {
    const std::string lower = lower_case(name);
    return lower == "id" || name.ends_with("ID") || name.ends_with("Id") ||
           std::ranges::any_of(std::array{"_id", ".id", " id", "patid", "pid"},
                               [&](const char* end) { return lower.ends_with(end); }) ||
           std::ranges::any_of(std::array{"id_", "patient", "person", "subject"},
                               [&](const char* start) { return lower.starts_with(start); });
}

/// An unnamed column of whole numbers may be the only id that the rows have, so it goes only if another follows.
bool has_row_numbers(Rows data, const std::string& next_name) {
    constexpr std::size_t enough_rows = 10;
    const auto numbered = [](const Row& row) { return row.cells.size() > 1 && is_whole_number(row.cells[0]); };
    if (!std::ranges::all_of(data, numbered)) return false;
    const auto named = [](const Row& row) { return !row.cells[1].empty() && row.cells[1].front() >= 'A'; };
    return names_an_id(next_name) ||
           (data.size() >= enough_rows && std::ranges::all_of(data, named) && all_differ(data, 1));
}

}  // namespace

Layout find_layout(std::string_view sample, const ReadOptions& options) {
    Layout layout{.separator = find_separator(sample, options),
                  .header_line = std::max<std::uint64_t>(options.header_line, 1)};
    if (options.ragged) {
        if (options.header_line == 0 && sample.starts_with("sep=")) layout.header_line = 2;  // Excel's hint.
        return layout;
    }
    const std::vector<Row> rows = split_sample(sample, layout.separator, options.header_line);
    if (rows.size() < 2) return layout;
    const Rows table = options.header_line > 0 ? Rows(rows) : skip_titles(rows);
    const std::vector<std::string>& names = table[0].cells;
    const Rows data = table.subspan(1);
    layout.header_line = table[0].line;

    if (std::ranges::all_of(data, [&](const Row& row) { return row.cells.size() == names.size() + 1; })) {
        layout.closed_rows = std::ranges::all_of(data, [](const Row& row) { return row.cells.back().empty(); });
        // Unquoted decimal commas also give every row one cell more. R quotes its row names, and they are distinct.
        layout.unnamed_first = !layout.closed_rows && data.size() > 1 && all_differ(data, 0) &&
                               (layout.separator != ',' || std::ranges::all_of(data, &Row::quoted));
    }
    if (layout.unnamed_first) {
        layout.row_numbers = has_row_numbers(data, names[0]);
    } else if (names[0].empty()) {
        layout.row_numbers = has_row_numbers(data, names[1]);
    }
    return layout;
}

bool is_footer(std::span<const std::string_view> cells) {
    constexpr std::array<std::string_view, 7> totals{"total", "totals", "subtotal", "grand total",
                                                     "sum",   "summe",  "gesamt"};
    std::string_view first = cells[0];
    if (cells.size() < 2 || first.size() < 3) return false;
    if (cells[1].empty() && is_blank_row(cells.subspan(1))) {
        if (std::ranges::count(first, ' ') > 1 || first.find(": ") != std::string_view::npos) return true;
    }
    if (first.back() == ':') first.remove_suffix(1);
    if (first.back() < 'A') return false;  // Most ids end here.
    return std::ranges::any_of(totals, [&](std::string_view word) { return is_word(first, word); });
}

}  // namespace pathmine
