#include "table/numbers.hpp"

#include <array>
#include <charconv>
#include <cmath>
#include <string>

#include "table/cursor.hpp"

namespace pathmine {
namespace {

std::optional<double> parse_plain(std::string_view text) {
    double value = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
    if (error != std::errc{} || end != text.end() || !std::isfinite(value)) return std::nullopt;
    return value;
}

/// Appends the digits of each group of three. False if a mark is followed by anything else.
bool take_groups(Cursor& cursor, char decimal, std::string& plain) {
    const std::array<std::string_view, 5> marks{decimal == '.' ? "," : ".", " ", "'", "\xC2\xA0", "\xE2\x80\xAF"};
    const auto* mark = std::ranges::find_if(marks, [&](auto text) { return cursor.rest().starts_with(text); });
    while (mark != marks.end() && cursor.take(*mark)) {
        const std::string_view group = cursor.take_digits();
        if (group.size() != 3) return false;
        plain += group;
    }
    return true;
}

}  // namespace

std::optional<double> parse_number(std::string_view cell, char decimal) {
    if (decimal == '.') {
        if (const auto value = parse_plain(cell)) return value;
    }
    Cursor cursor(cell);
    std::string plain;
    if (cursor.take("-") || cursor.take("\xE2\x88\x92")) {
        plain = "-";
    } else {
        cursor.take("+");
    }
    const std::string_view lead = cursor.take_digits();
    plain += lead;
    const bool may_group = !lead.empty() && lead.size() <= 3 && lead.front() != '0';
    if (may_group && !take_groups(cursor, decimal, plain)) return std::nullopt;
    if (cursor.take({&decimal, 1})) {
        plain += '.';
    } else if (lead.empty() || cursor.take(".")) {
        return std::nullopt;
    }
    return parse_plain(plain += cursor.rest());
}

}  // namespace pathmine
