#include "pathmine/table/reader.hpp"

#include "pathmine/core/errors.hpp"
#include "pathmine/core/text.hpp"
#include "table/cursor.hpp"
#include "table/dates.hpp"
#include "table/numbers.hpp"
#include "table/table_file.hpp"

namespace pathmine {
namespace {

TableRows open_rows(const TablePart& part) {
    if (!part.file->head) return {part.file->path, part.file->options};
    return {part.file->head, part.begin, part.last ? end_of_file : part.end};
}

/// The commonest kind of number, which needs no decimal mark.
std::optional<double> small_whole_number(std::string_view cell) {
    constexpr std::size_t exact_digits = 15;
    if (cell.empty() || cell.size() > exact_digits) return std::nullopt;
    std::int64_t value = 0;
    for (const char digit : cell) {
        if (!is_digit(digit)) return std::nullopt;
        value = 10 * value + (digit - '0');
    }
    return static_cast<double>(value);
}

/// Lower case, with the marks that tools swap for spaces made alike.
std::string loose_name(std::string_view name) {
    std::string loose = lower_case(trim(name));
    std::ranges::replace_if(
        loose, [](char byte) { return byte == ' ' || byte == '.' || byte == '-'; }, '_');
    return loose;
}

}  // namespace

struct TableReader::State {
    explicit State(const TablePart& part) : file(part.file), rows(open_rows(part)), head(*rows.head()) {}

    /// The column's habit. A cell that shows one must agree with it.
    Habit habit(std::size_t column, Doubt doubt, Habit shown) {
        if (habits.size() <= column) habits.resize(column + 1);
        std::optional<Habit>& known = habits[column].at(static_cast<std::size_t>(doubt));
        if (!known) known = file->habit(column, doubt);
        if (shown == Habit::unknown) return *known;
        if (*known == Habit::unknown || *known == shown) return shown;
        rows.fail(column, doubt == Doubt::decimal_mark
                              ? "the column mixes decimal points and decimal commas. Write all its numbers one way."
                              : "the column has dates with the day first and dates with the month first. Write them "
                                "one way, and set date_format.");
    }

    std::optional<double> number(std::size_t column, std::string_view cell) {
        if (!head.options.decimal.empty()) return parse_number(cell, head.options.decimal[0]);
        const auto with_point = parse_number(cell, '.');
        const auto with_comma = parse_number(cell, ',');
        if (with_point == with_comma) return with_point;
        const Habit found = habit(column, Doubt::decimal_mark, habit_shown(with_point, with_comma));
        if (found != Habit::unknown) return found == Habit::usual ? with_point : with_comma;
        // With nothing to say otherwise a point is decimal, except in the files of locales where it groups thousands.
        if (cell.find('.') != std::string_view::npos && head.layout.separator != ';') return with_point;
        rows.fail(column,
                  "in a number such as 1,234 or 1.234 the mark could be decimal or could group thousands. Set "
                  "--decimal to \".\" or \",\".");
    }

    [[gnu::always_inline]] std::optional<std::int32_t> day(std::size_t column, bool required) {
        if (accepts_iso) {
            if (const auto iso = parse_iso_day(rows.cells()[column])) return *iso;
        }
        const auto found = required ? required_moment(column) : moment(column);
        return found ? std::optional(found->day) : std::nullopt;
    }

    std::optional<Moment> moment(std::size_t column) {
        const std::string_view cell = rows.cells()[column];
        const std::string& format = head.options.date_format;
        if (!format.empty()) {
            if (const auto declared = parse_date(cell, format)) return declared;
            const bool iso = accepts_iso && cell.size() >= 10 && cell[4] == '-';
            return iso ? parse_plain_date(cell) : std::nullopt;
        }
        if (const auto plain = parse_plain_date(cell)) return plain;
        const auto [day_first, month_first] = parse_swappable_date(cell);
        if (!day_first && !month_first) return std::nullopt;
        if (day_first && month_first && day_first->day == month_first->day) return day_first;
        const Habit found = habit(column, Doubt::date_order, habit_shown(day_first, month_first));
        if (found != Habit::unknown) return found == Habit::usual ? day_first : month_first;
        rows.fail(column,
                  R"(day and month could be either way round. Set date_format, such as "%d/%m/%Y" or "%m/%d/%Y".)");
    }

    std::optional<Moment> required_moment(std::size_t column) {
        const auto found = moment(column);
        if (found || is_missing(rows.cells()[column])) return found;
        const std::string& format = head.options.date_format;
        rows.fail(column,
                  format.empty()
                      ? R"(the cell is not a date. Correct it, or set date_format, such as "%d/%m/%y".)"
                      : fmt::format("the cell is not a date in the date_format \"{}\". Correct either.", format));
    }

    std::shared_ptr<TableFile> file;
    TableRows rows;
    const TableHead& head;
    /// Other columns or files of a source with a date_format may hold ISO dates.
    bool accepts_iso = !head.options.date_format.starts_with("%Y-%d");
    std::vector<std::array<std::optional<Habit>, 2>> habits;  ///< By column and doubt.
};

TableReader::TableReader(const std::filesystem::path& path, const ReadOptions& options)
    : TableReader(TablePart{.file = std::make_shared<TableFile>(path, options)}) {}

TableReader::TableReader(const TablePart& part) : state_(std::make_unique<State>(part)) {}
TableReader::TableReader(TableReader&&) noexcept = default;
TableReader& TableReader::operator=(TableReader&&) noexcept = default;
TableReader::~TableReader() = default;

const std::vector<std::string>& TableReader::header() const {
    return state_->head.names;
}

std::optional<std::size_t> TableReader::find_column(std::string_view name) const {
    const auto only_match = [&](const auto& matches) {
        std::optional<std::size_t> found;
        for (std::size_t index = 0; index < header().size(); ++index) {
            if (!matches(header()[index])) continue;
            if (found) {
                throw InputError("{}: columns {} and {} are both named \"{}\". Rename one.", state_->head.path.string(),
                                 *found + 1, index + 1, name);
            }
            found = index;
        }
        return found;
    };
    if (const auto exact = only_match([&](const std::string& each) { return each == name; })) return exact;
    const std::string loose = loose_name(name);
    return only_match([&](const std::string& each) { return loose_name(each) == loose; });
}

std::size_t TableReader::column(std::string_view name, std::string_view setting) const {
    if (const auto found = find_column(name)) return *found;
    // The header is not listed: in a file that has none, it is a patient's row.
    const std::string nearest = nearest_word(name, header());
    throw InputError(
        "{} has no column \"{}\" ({}). {}", state_->head.path.string(), name, setting,
        nearest.empty() || could_be_id(nearest)
            ? fmt::format("Use one of the {} names on line {}.", header().size(), state_->head.layout.header_line)
            : fmt::format("Did you mean \"{}\"?", nearest));
}

std::vector<std::size_t> TableReader::columns(std::string_view list, std::string_view setting) const {
    if (const auto whole = find_column(list)) return {*whole};
    std::vector<std::size_t> found;
    std::vector<bool> taken(header().size());
    for (const std::string& item : split(list, ',')) {
        const std::size_t colon = find_column(item) ? std::string::npos : item.find(':');
        const std::size_t first = column(item.substr(0, colon), setting);
        const std::size_t last = colon == std::string::npos ? first : column(item.substr(colon + 1), setting);
        if (last < first) {
            throw InputError("{}: the range \"{}\" ({}) runs backwards. Name the earlier column first.",
                             state_->head.path.string(), item, setting);
        }
        for (std::size_t index = first; index <= last; ++index) {
            if (taken[index]) throw InputError("{} names column {} twice. Name each once.", setting, index + 1);
            taken[index] = true;
            found.push_back(index);
        }
    }
    return found;
}

bool TableReader::next() {
    return state_->rows.next();
}

std::span<const std::string_view> TableReader::cells() const {
    return state_->rows.cells();
}

std::optional<double> TableReader::number(std::size_t column) {
    const std::string_view cell = cells()[column];
    if (const LabelValues& labels = state_->head.label_values; column < labels.size()) {
        if (const auto found = labels[column].find(cell); found != labels[column].end()) return found->second;
    }
    if (const auto whole = small_whole_number(cell)) return *whole;
    if (is_missing(cell)) return std::nullopt;
    if (const auto value = state_->number(column, cell)) return value;
    fail(column, "the cell is not a finite number. Correct it, leave it empty if it is missing, or check --decimal.");
}

std::optional<std::int32_t> TableReader::date(std::size_t column) {
    return state_->day(column, true);
}

std::optional<std::int32_t> TableReader::try_date(std::size_t column) {
    return state_->day(column, false);
}

std::optional<double> TableReader::timestamp(std::size_t column) {
    const auto moment = state_->required_moment(column);
    if (!moment) return std::nullopt;
    return static_cast<double>(moment->day) * seconds_per_day + moment->seconds;
}

std::uint64_t TableReader::line() const {
    return lines_before_part() + line_in_part();
}

std::uint64_t TableReader::line_in_part() const {
    return state_->rows.line_in_part();
}

std::uint64_t TableReader::lines_before_part() const {
    return state_->rows.lines_before_part();
}

void TableReader::fail(std::size_t column, std::string_view problem) const {
    state_->rows.fail(column, problem);
}

bool is_missing(std::string_view cell) {
    // Case matters: "Na" is sodium.
    switch (cell.size()) {
        case 0:
            return true;
        case 1:
            return cell == ".";
        case 2:
            return cell == "NA" || cell == "\\N";
        case 3:
            return cell == "N/A" || cell == "n/a" || cell == "NaN" || cell == "nan";
        case 4:
            return cell == "NULL" || cell == "null" || cell == "#N/A" || cell == "<NA>";
        default:
            return false;
    }
}

}  // namespace pathmine
