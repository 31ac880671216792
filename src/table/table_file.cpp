#include "table/table_file.hpp"

#include "table/dates.hpp"
#include "table/numbers.hpp"

namespace pathmine {
namespace {

Habit habit_of(std::string_view cell, Doubt doubt) {
    if (doubt == Doubt::date_order) {
        const DateReadings readings = parse_swappable_date(cell);
        return habit_shown(readings.day_first, readings.month_first);
    }
    if (std::ranges::none_of(cell, [](char byte) { return byte == '.' || byte == ','; })) return Habit::unknown;
    return habit_shown(parse_number(cell, '.'), parse_number(cell, ','));
}

/// The offset after the first LF from `from` on.
std::optional<std::uint64_t> next_line(const std::filesystem::path& path, std::uint64_t from, std::uint64_t end) {
    constexpr std::size_t step = 4096;
    const Bytes bytes = open_bytes(path, from, end);
    for (; from < end; from += step) {
        const std::size_t found = read_bytes(*bytes, step).find('\n');
        if (found != std::string::npos) return from + found + 1;
    }
    return std::nullopt;
}

/// Splits from the start of a line, supposing that it lies inside a quoted cell or that it does not.
class Supposition {
public:
    Supposition(const TableHead& head, std::uint64_t start, bool quoted)
        : splitter_(prepend(quoted ? "\"" : "", open_bytes(head.path, start)), head.layout.separator),
          origin_(start - (quoted ? 1 : 0)) {}

    /// False if the text contradicts the supposition, or ends.
    bool advance() {
        try {
            return splitter_.next();
        } catch (const SplitError&) {
            return false;
        }
    }
    [[nodiscard]] std::uint64_t offset() const { return origin_ + splitter_.offset(); }

    /// The first row that starts beyond the text that made `failed` fail. If the file is at fault there and not the
    /// supposition, the part before the cut then meets that fault just as a single reader would.
    std::optional<std::uint64_t> outlast(const Supposition& failed) {
        while (offset() < failed.origin_ + failed.splitter_.fault_offset()) {
            if (!advance()) return std::nullopt;
        }
        return offset();
    }

private:
    Splitter splitter_;
    std::uint64_t origin_;
};

/// The start of a row from `from` on, if one is certain before `end`. Both suppositions are followed until they agree
/// on a row's end or one fails, as the quoted one must within the longest cell if no quote follows.
std::optional<std::uint64_t> find_cut(const TableHead& head, std::uint64_t from, std::uint64_t end) {
    const auto start = next_line(head.path, from, end);
    if (!start) return std::nullopt;
    Supposition inside(head, *start, true);
    Supposition outside(head, *start, false);
    if (!inside.advance()) return outside.outlast(inside);
    while (inside.offset() != outside.offset()) {
        Supposition& behind = inside.offset() < outside.offset() ? inside : outside;
        Supposition& ahead = &behind == &inside ? outside : inside;
        if (behind.offset() >= end) return std::nullopt;
        if (!behind.advance()) return ahead.outlast(behind);
    }
    return inside.offset();
}

}  // namespace

Habit TableFile::habit(std::size_t column, Doubt doubt) {
    const std::scoped_lock lock(mutex_);
    Scout& scout = scouts_.at(static_cast<std::size_t>(doubt));
    if (!scout.rows) {
        if (!std::filesystem::is_regular_file(path)) return Habit::unknown;
        scout.rows.emplace(path, options);
    }
    if (scout.habits.size() <= column) scout.habits.resize(column + 1);
    while (scout.habits[column] == Habit::unknown) {
        if (scout.failure) std::rethrow_exception(scout.failure);
        try {
            if (!scout.rows->next()) break;
        } catch (...) {
            scout.failure = std::current_exception();  // Every part reports the same fault.
            throw;
        }
        const auto cells = scout.rows->cells();
        if (scout.habits.size() < cells.size()) scout.habits.resize(cells.size());
        for (std::size_t each = 0; each < cells.size(); ++each) {
            if (scout.habits[each] == Habit::unknown) scout.habits[each] = habit_of(cells[each], doubt);
        }
    }
    return scout.habits[column];
}

std::vector<TablePart> plan_parts(const std::filesystem::path& path, const ReadOptions& options,
                                  std::uint64_t part_bytes) {
    const auto file = std::make_shared<TableFile>(path, options);
    std::error_code not_regular;
    const std::uint64_t size = std::filesystem::file_size(path, not_regular);
    if (not_regular) return {{.file = file}};
    std::vector<TablePart> parts{{.file = file, .end = size}};
    const std::uint64_t count = size / std::max<std::uint64_t>(part_bytes, 1);
    if (count < 2) return parts;
    const auto head = TableRows(path, options).head();
    if (!head->verbatim) return parts;

    file->head = head;
    parts[0].begin = head->data_begin;
    const std::uint64_t step = size / count;
    for (std::uint64_t from = step; from + step <= size; from += step) {
        if (from < parts.back().begin) continue;
        const auto cut = find_cut(*head, from, from + step);
        if (!cut || *cut >= size) continue;
        parts.back().end = *cut;
        parts.back().last = false;
        parts.push_back({.file = file, .begin = *cut, .end = size});
    }
    return parts;
}

}  // namespace pathmine
