#include "pathmine/output/csv.hpp"

#include <fmt/compile.h>
#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "output/files.hpp"

namespace pathmine {
namespace {

bool is_formula(std::string_view text) {
    const std::size_t first = text.find_first_not_of(" \n");
    if (first == std::string_view::npos) return false;
    const char sign = text[first];
    if (sign != '-' && sign != '+') return sign == '=' || sign == '@' || sign == '\t' || sign == '\r';
    // An id or a state such as "-1" or "-" cannot run, and has to match the input when tables are joined.
    const std::string_view rest = text.substr(first + 1);
    double number = 0;
    return !rest.empty() && (std::from_chars(rest.begin(), rest.end(), number).ptr != rest.end() ||
                             !std::isfinite(number) || rest.front() == '-');
}

void put_text(fmt::memory_buffer& out, std::string_view text) {
    // Spreadsheets in some locales also split at semicolons and tabs, which could start a formula in mid-text.
    const auto splits = [](char c) { return c == ',' || c == '"' || c == ';' || c == '\n' || c == '\r' || c == '\t'; };
    const bool quoted = std::ranges::any_of(text, splits) || text.starts_with(' ') || text.ends_with(' ');
    if (quoted) out.push_back('"');
    if (is_formula(text)) out.push_back('\'');
    if (!quoted) {
        out.append(text);
        return;
    }
    for (const char letter : text) {
        if (letter == '"') out.push_back('"');
        out.push_back(letter);
    }
    out.push_back('"');
}

void put_cell(fmt::memory_buffer& out, const Column& column, std::size_t row) {
    if (const auto* texts = std::get_if<Texts>(&column.values)) {
        put_text(out, (*texts)[row]);
    } else if (const auto* integers = std::get_if<Integers>(&column.values)) {
        fmt::format_to(fmt::appender(out), FMT_COMPILE("{}"), (*integers)[row]);
    } else if (const double value = std::get<Reals>(column.values)[row]; std::isinf(value)) {
        out.append(std::string_view(value > 0 ? "Inf" : "-Inf"));
    } else if (!std::isnan(value)) {
        fmt::format_to(fmt::appender(out), FMT_COMPILE("{}"), value);
    }
}

template <class Put>
void put_line(fmt::memory_buffer& out, const Table& table, Put put) {
    const std::size_t start = out.size();
    for (const Column& column : table.columns) {
        if (&column != table.columns.data()) out.push_back(',');
        put(column);
    }
    if (out.size() == start) out.append(std::string_view("\"\""));  // Readers skip a blank line.
    out.push_back('\n');
}

}  // namespace

void write_csv(const Table& table, const std::filesystem::path& path) {
    constexpr std::size_t block_bytes = 1U << 18U;
    output::OutputFile file(path);
    fmt::memory_buffer out;
    put_line(out, table, [&](const Column& column) { put_text(out, column.name); });
    for (std::size_t row = 0, rows = table.rows(); row < rows; ++row) {
        put_line(out, table, [&](const Column& column) { put_cell(out, column, row); });
        if (out.size() < block_bytes) continue;
        file.write({out.data(), out.size()});
        out.clear();
    }
    file.write({out.data(), out.size()});
    file.close();
}

}  // namespace pathmine
