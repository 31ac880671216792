#include "table/dates.hpp"

#include <array>
#include <chrono>

#include "pathmine/core/errors.hpp"
#include "table/cursor.hpp"

namespace pathmine {
namespace {

struct Fields {
    int year = 0;
    int month = 1;
    int day = 1;
    int hour = 0;
    int minute = 0;
    double second = 0;
    int offset_minutes = 0;
};

int value_of(std::string_view digits) {
    int value = 0;
    for (const char digit : digits) value = 10 * value + (digit - '0');
    return value;
}

bool take_number(Cursor& cursor, std::size_t least, std::size_t most, int& value) {
    const std::string_view digits = cursor.take_digits(most);
    value = value_of(digits);
    return digits.size() >= least;
}

bool take_month_name(Cursor& cursor, int& month) {
    constexpr std::array<std::string_view, 12> names{"january",   "february", "march",    "april",
                                                     "may",       "june",     "july",     "august",
                                                     "september", "october",  "november", "december"};
    for (std::size_t index = 0; index < names.size(); ++index) {
        const std::string_view name = names[index];
        if (!cursor.take_word(name.substr(0, 3))) continue;
        if (!cursor.take_word(name.substr(3)) && name == "september") cursor.take_word("t");
        month = static_cast<int>(index) + 1;
        return true;
    }
    return false;
}

bool take_seconds(Cursor& cursor, Fields& fields) {
    int whole = 0;
    if (!take_number(cursor, 1, 2, whole)) return false;
    fields.second = whole;
    if (cursor.take_any(".,") == 0) return true;
    const std::string_view digits = cursor.take_digits().substr(0, 9);
    double scale = 1;
    for (std::size_t place = 0; place < digits.size(); ++place) scale *= 10;
    fields.second += value_of(digits) / scale;
    return !digits.empty();
}

bool take_half_day(Cursor& cursor, Fields& fields) {
    if (fields.hour > 12) return false;
    const bool afternoon = cursor.take_word("pm");
    if (!afternoon && !cursor.take_word("am")) return false;
    fields.hour = fields.hour % 12 + (afternoon ? 12 : 0);
    return true;
}

bool take_zone(Cursor& cursor, Fields& fields) {
    if (cursor.take_word("z") || cursor.take_word("utc") || cursor.take_word("gmt")) return true;
    const char sign = cursor.take_any("+-");
    int hours = 0;
    if (sign == 0 || !take_number(cursor, 2, 2, hours)) return false;
    cursor.take(":");
    fields.offset_minutes = (sign == '-' ? -1 : 1) * (60 * hours + value_of(cursor.take_digits(2)));
    return true;
}

/// Takes all that is left: nothing, or a time of day.
bool take_time(Cursor& cursor, Fields& fields) {
    if (cursor.done()) return true;
    cursor.take(",");
    if (cursor.take_any(" T:") == 0 || !take_number(cursor, 1, 2, fields.hour)) return false;
    cursor.take(":");
    if (!take_number(cursor, 2, 2, fields.minute)) return false;
    const bool has_seconds = cursor.take(":") || (!cursor.done() && is_digit(cursor.rest().front()));
    if (has_seconds && !take_seconds(cursor, fields)) return false;
    cursor.take(" ");
    if (take_half_day(cursor, fields)) cursor.take(" ");
    return cursor.done() || (take_zone(cursor, fields) && cursor.done());
}

std::optional<Moment> moment_of(const Fields& fields) {
    const std::chrono::year_month_day date{std::chrono::year(fields.year),
                                           std::chrono::month(static_cast<unsigned>(fields.month)),
                                           std::chrono::day(static_cast<unsigned>(fields.day))};
    if (!date.ok() || fields.hour > 24 || fields.minute > 59 || fields.second >= 61) return std::nullopt;
    return Moment{static_cast<std::int32_t>(std::chrono::sys_days(date).time_since_epoch().count()),
                  60 * (60 * fields.hour + fields.minute - fields.offset_minutes) + fields.second};
}

/// 201512, 20151231 or 20151231235959. The range of years keeps other numbers from passing as dates.
bool read_compact(std::string_view digits, Fields& fields) {
    if (digits.size() != 6 && digits.size() != 8 && digits.size() != 12 && digits.size() != 14) return false;
    Cursor cursor(digits);
    fields.year = value_of(cursor.take_digits(4));
    fields.month = value_of(cursor.take_digits(2));
    if (!cursor.done()) fields.day = value_of(cursor.take_digits(2));
    fields.hour = value_of(cursor.take_digits(2));
    fields.minute = value_of(cursor.take_digits(2));
    fields.second = value_of(cursor.take_digits(2));
    return (fields.year >= 1800 && fields.year < 2200) || fields.year == 9999;
}

/// After the year: -12-31, /12/31, -Dec-31 or -12.
bool take_month_and_day(Cursor& cursor, Fields& fields) {
    const char mark = cursor.take_any("-/.");
    if (mark == 0 || !(take_number(cursor, 1, 2, fields.month) || take_month_name(cursor, fields.month))) return false;
    if (cursor.done()) return mark != '.';  // 2015.5 may be the middle of a year.
    return cursor.take_any({&mark, 1}) != 0 && take_number(cursor, 1, 2, fields.day);
}

void skip_marks(Cursor& cursor) {
    cursor.take_any("-/.,");
    cursor.take(" ");
}

/// 31DEC2015, 31 December 2015, Dec 31, 2015, Dec-2015 or 12/2015; `lead` holds any digits at the start.
bool take_year_last(Cursor& cursor, std::string_view lead, Fields& fields) {
    skip_marks(cursor);
    if (!take_month_name(cursor, fields.month)) {
        fields.month = value_of(lead);
        return cursor.rest().size() == 4 && take_number(cursor, 4, 4, fields.year);
    }
    skip_marks(cursor);
    if (lead.empty() && cursor.rest().size() > 4) {
        lead = cursor.take_digits(2);
        skip_marks(cursor);
    }
    if (!lead.empty()) fields.day = value_of(lead);
    return take_number(cursor, 4, 4, fields.year);
}

bool take_field(Cursor& cursor, char code, Fields& fields) {
    switch (code) {
        case 'Y':
            return take_number(cursor, 4, 4, fields.year);
        case 'y':
            if (!take_number(cursor, 2, 2, fields.year)) return false;
            fields.year += fields.year < 69 ? 2000 : 1900;  // As in POSIX.
            return true;
        case 'm':
            return take_number(cursor, 1, 2, fields.month);
        case 'b':
        case 'B':
            return take_month_name(cursor, fields.month);
        case 'd':
        case 'e':
            return take_number(cursor, 1, 2, fields.day);
        case 'H':
        case 'I':
            return take_number(cursor, 1, 2, fields.hour);
        case 'M':
            return take_number(cursor, 1, 2, fields.minute);
        case 'S':
            return take_seconds(cursor, fields);
        case 'p':
            return take_half_day(cursor, fields);
        case 'z':
            return take_zone(cursor, fields);
        case 'F':
            return take_number(cursor, 4, 4, fields.year) && take_month_and_day(cursor, fields);
        case 'T':
            return take_number(cursor, 1, 2, fields.hour) && cursor.take(":") &&
                   take_number(cursor, 2, 2, fields.minute) && cursor.take(":") && take_seconds(cursor, fields);
        default:
            return false;
    }
}

}  // namespace

std::optional<Moment> parse_plain_date(std::string_view cell) {
    Fields fields;
    Cursor cursor(cell);
    const std::string_view lead = cursor.take_digits();
    bool read = false;
    if (lead.size() == 4) {
        fields.year = value_of(lead);
        read = take_month_and_day(cursor, fields);
    } else {
        read = lead.size() > 2 ? read_compact(lead, fields) : take_year_last(cursor, lead, fields);
    }
    return read && take_time(cursor, fields) ? moment_of(fields) : std::nullopt;
}

DateReadings parse_swappable_date(std::string_view cell) {
    Fields fields;
    Cursor cursor(cell);
    if (!take_number(cursor, 1, 2, fields.day)) return {};
    const char mark = cursor.take_any("/.-");
    if (mark == 0 || !take_number(cursor, 1, 2, fields.month) || cursor.take_any({&mark, 1}) == 0 ||
        !take_number(cursor, 4, 4, fields.year) || !take_time(cursor, fields)) {
        return {};
    }
    const auto day_first = moment_of(fields);
    std::swap(fields.day, fields.month);
    return {day_first, moment_of(fields)};
}

std::optional<Moment> parse_date(std::string_view cell, std::string_view format) {
    Fields fields;
    Cursor cursor(cell);
    for (std::size_t at = 0; at < format.size(); ++at) {
        const bool read =
            format[at] == '%' ? take_field(cursor, format[++at], fields) : cursor.take_any(format.substr(at, 1)) != 0;
        if (!read) return std::nullopt;
    }
    return take_time(cursor, fields) ? moment_of(fields) : std::nullopt;
}

void check_date_format(std::string_view format) {
    constexpr std::string_view codes = "YymbBdeHIMSpzFT";
    bool known = true;
    bool has_year = false;
    for (std::size_t at = format.find('%'); at != std::string_view::npos; at = format.find('%', at + 2)) {
        const char code = at + 1 < format.size() ? format[at + 1] : '%';
        known = known && codes.find(code) != std::string_view::npos;
        has_year = has_year || code == 'Y' || code == 'y' || code == 'F';
    }
    if (known && has_year) return;
    throw InputError(
        "date_format \"{}\" needs a year, and may use %Y %y %m %b %B %d %e %H %I %M %S %p %z %F %T, as in "
        "\"%d/%m/%Y\".",
        format);
}

}  // namespace pathmine
