#include "table/rows.hpp"

#include "pathmine/core/errors.hpp"
#include "table/cursor.hpp"
#include "table/dates.hpp"

namespace pathmine {
namespace {

void check_options(const ReadOptions& options) {
    if (!options.decimal.empty() && options.decimal != "." && options.decimal != ",") {
        throw InputError(R"(--decimal takes "." or ",".)");
    }
    if (!options.date_format.empty()) check_date_format(options.date_format);
}

/// As where files were joined end to end, each perhaps with its byte-order mark.
bool repeats_header(std::span<const std::string_view> cells, std::span<const std::string> names) {
    if (cells.size() != names.size() || cells.back() != names.back()) return false;
    return (cells[0] == names[0] || cells[0].starts_with(byte_order_mark)) &&
           std::ranges::equal(cells.subspan(1), names.subspan(1));
}

}  // namespace

TableRows::TableRows(const std::filesystem::path& path, const ReadOptions& options)
    : TableRows(path, options, open_text(path, options)) {}

TableRows::TableRows(const std::filesystem::path& path, const ReadOptions& options, OpenText opened)
    : splitter_(std::move(opened.text), ',') {
    check_options(options);
    const auto head = std::make_shared<TableHead>(TableHead{.path = path,
                                                            .options = options,
                                                            .label_values = std::move(opened.label_values),
                                                            .verbatim = opened.verbatim,
                                                            .generated = opened.generated});
    head_ = head;
    if (head->generated) head->options.decimal = ".";
    try {
        read_header(*head);
    } catch (const SplitError& error) {
        report(error);
    }
    head->data_begin = splitter_.offset();
}

TableRows::TableRows(std::shared_ptr<const TableHead> head, std::uint64_t begin, std::uint64_t end)
    : head_(std::move(head)),
      splitter_(decode(open_bytes(head_->path, begin, end), "UTF-8"), head_->layout.separator),
      begin_(begin) {}

void TableRows::read_header(TableHead& head) {
    const std::string_view sample = splitter_.sample(head.options.header_line + layout_sample_lines);
    if (sample.find('\0') != std::string_view::npos) {
        throw InputError("{} is not {} text. Save it as CSV, or name its encoding with --encoding, such as UTF-16LE.",
                         head.path.string(), head.options.encoding);
    }
    if (!head.generated) head.layout = find_layout(sample, head.options);
    splitter_.set_separator(head.layout.separator);
    if (head.options.ragged) {
        for (std::uint64_t line = 1; line < head.layout.header_line && splitter_.next();) line = splitter_.line() + 1;
        return;
    }
    do {
        if (!splitter_.next()) {
            throw InputError("{} is empty. It needs a header with the columns' names, then rows.", head.path.string());
        }
    } while (splitter_.line() < head.layout.header_line || is_blank_row(splitter_.cells()));
    head.written_names.assign(splitter_.cells().begin(), splitter_.cells().end());
    head.names = head.written_names;
    if (head.layout.unnamed_first) head.names.insert(head.names.begin(), "");
    if (head.layout.row_numbers) head.names.erase(head.names.begin());
    // Spreadsheets save empty columns to the right of a table. `accept` checks that they are empty.
    while (head.names.back().empty()) head.names.pop_back();
}

bool TableRows::next() {
    try {
        while (splitter_.next()) {
            if (accept(splitter_.cells())) return true;
        }
    } catch (const SplitError& error) {
        report(error);
    }
    return false;
}

bool TableRows::accept(std::span<std::string_view> cells) {
    const TableHead& head = *head_;
    if (head.options.ragged) {
        cells_ = {cells.begin(), std::remove(cells.begin(), cells.end(), std::string_view())};
        return !cells_.empty();
    }
    if (is_blank_row(cells) || repeats_header(cells, head.written_names)) return false;
    const Layout& layout = head.layout;
    const std::size_t width = head.written_names.size() + (layout.unnamed_first || layout.closed_rows ? 1 : 0);
    if (cells.size() != width) {
        throw SplitError(
            splitter_.line(), 0,
            fmt::format("the row has the wrong number of cells: {}, not {}. Quote cells that hold the separator, "
                        "fill short rows with empty cells, and remove notes below the table.",
                        cells.size(), width));
    }
    const std::size_t first = layout.row_numbers ? 1 : 0;
    cells_ = cells.subspan(first, head.names.size());
    for (std::size_t column = first + cells_.size(); column < width; ++column) {
        if (cells[column].empty()) continue;
        throw SplitError(splitter_.line(), column + 1,
                         "the column has a value but no name. Name it, or quote cells that hold the separator.");
    }
    if (!head.generated && is_footer(cells_)) {
        throw SplitError(splitter_.line(), 0,
                         "the row looks like a total or a note. Remove it or, if it is data, change its first cell.");
    }
    return true;
}

std::uint64_t TableRows::lines_before_part() const {
    if (begin_ == 0) return 0;
    if (!lines_before_) {
        const Bytes bytes = open_bytes(head_->path, 0, begin_);
        std::string block(std::size_t{256} << 10, '\0');
        std::uint64_t lines = 0;
        char before = '\0';
        while (const std::size_t count = bytes->read(block)) {
            lines += count_line_ends({block.data(), count}, before);
            before = block[count - 1];
        }
        lines_before_ = lines;
    }
    return *lines_before_;
}

void TableRows::fail(std::size_t column, std::string_view problem) const {
    const std::size_t place = column + (head_->layout.row_numbers ? 2 : 1);
    if (column >= head_->names.size() || head_->names[column].empty()) {
        report({splitter_.line(), place, std::string(problem)});
    }
    // In a file with no header, the names are a patient's row.
    const std::string& name = head_->names[column];
    throw InputError("{}, line {}, column {}{}: {}", head_->path.string(), lines_before_part() + splitter_.line(),
                     place, could_be_id(name) ? "" : fmt::format(" ({})", name), problem);
}

void TableRows::report(const SplitError& error) const {
    throw InputError("{}, line {}{}: {}", head_->path.string(), lines_before_part() + error.line,
                     error.column == 0 ? "" : fmt::format(", column {}", error.column), error.what());
}

bool could_be_id(std::string_view name) {
    constexpr int digits_in_a_year = 4;
    return std::ranges::count_if(name, is_digit) > digits_in_a_year;
}

}  // namespace pathmine
