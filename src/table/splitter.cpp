#include "table/splitter.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cstring>

#include "pathmine/core/text.hpp"
#include "pathmine/table/reader.hpp"
#include "table/scan.hpp"

namespace pathmine {
namespace {

constexpr std::size_t read_size = std::size_t{128} << 10;  // Stays in the second-level cache.
constexpr std::size_t slack = 2 * scan_block;              // For a last line end, the sentinel and a whole block.
constexpr std::size_t max_sample_bytes = std::size_t{8} << 20;

bool is_blank(char byte) {
    return byte == ' ' || byte == '\t';
}

bool could_pad(char byte) {
    return static_cast<signed char>(byte) <= ' ';
}

std::string_view unpadded(std::string_view cell) {
    constexpr std::string_view no_break_space = "\xC2\xA0";
    while (!cell.empty()) {
        if (is_blank(cell.front())) {
            cell.remove_prefix(1);
        } else if (is_blank(cell.back())) {
            cell.remove_suffix(1);
        } else if (cell.starts_with(no_break_space)) {
            cell.remove_prefix(no_break_space.size());
        } else if (cell.ends_with(no_break_space)) {
            cell.remove_suffix(no_break_space.size());
        } else {
            break;
        }
    }
    return cell;
}

std::size_t undouble_quotes(std::span<char> cell) {
    std::size_t size = 0;
    for (std::size_t at = 0; at < cell.size(); at += cell[at] == '"' ? 2 : 1) cell[size++] = cell[at];
    return size;
}

std::string too_long(std::string_view what, std::size_t limit) {
    return fmt::format("{} is longer than the limit of {}. Check for a stray quote, and that the file is a table.",
                       what, format_bytes(limit));
}

}  // namespace

/// Walks over the marked bytes. The end of the text is marked too, and nobody walks past it.
class Splitter::Stops {
public:
    Stops(const std::uint64_t* words, std::size_t from)
        : words_(words), block_(from / scan_block), bits_(words[block_] & (~std::uint64_t{0} << from % scan_block)) {}

    std::size_t next() {
        while (bits_ == 0) bits_ = words_[++block_];
        const std::size_t at = block_ * scan_block + static_cast<std::size_t>(std::countr_zero(bits_));
        bits_ &= bits_ - 1;
        return at;
    }

private:
    const std::uint64_t* words_;
    std::size_t block_;
    std::uint64_t bits_;
};

Splitter::Splitter(Bytes text, char separator)
    : text_(std::move(text)), separator_(separator), buffer_(slack, '\0'), cells_(scan_block) {
    mark();
}

std::string_view Splitter::sample(std::size_t lines) {
    const auto unread = [&] { return std::string_view(buffer_).substr(begin_, end_ - begin_); };
    while (!exhausted_ && end_ < max_sample_bytes && count_line_ends(unread()) < lines) refill();
    while (unread().starts_with(byte_order_mark)) begin_ += byte_order_mark.size();
    return unread().substr(0, unread().find_last_of("\r\n") + 1);
}

void Splitter::set_separator(char separator) {
    separator_ = separator;
    mark();
}

bool Splitter::next() {
    while (!split_row()) {
        if (exhausted_) return false;
        if (end_ - begin_ > max_row_bytes) throw SplitError(next_line_, 0, too_long("the row", max_row_bytes));
        refill();
    }
    return true;
}

/// False if the buffer ends first; the row is then split afresh after a refill.
bool Splitter::split_row() {
    const char* const text = buffer_.data();
    const char separator = separator_;
    Stops stops(stops_.data(), begin_);
    std::string_view* cells = cells_.data();
    std::size_t room = cells_.size();
    std::size_t count = 0;
    std::size_t start = begin_;
    escaped_.clear();
    quoted_lines_ = 0;
    while (true) {
        std::size_t stop = stops.next();
        std::size_t close = stop;
        if (text[stop] == '"') {
            if (stop != start && !std::all_of(text + start, text + stop, is_blank)) continue;
            start = stop + 1;
            if (!close_quote(stops, start, count, close, stop)) return false;
        }
        if (count == room) [[unlikely]] {
            grow_cells();
            cells = cells_.data();
            room = cells_.size();
        }
        cells[count++] = {text + start, close - start};
        start = stop + 1;
        if (text[stop] == separator) [[likely]] {
            continue;
        }
        if (stop == end_ || (start == end_ && text[stop] == '\r' && !exhausted_)) return false;
        finish_row(stop, count);
        return true;
    }
}

/// Finds the quote that closes the cell whose text starts at `open`, and the separator or line end after it.
[[gnu::always_inline]] inline bool Splitter::close_quote(Stops& stops, std::size_t open, std::size_t column,
                                                         std::size_t& close, std::size_t& stop) {
    const char* const text = buffer_.data();
    while (true) {
        close = stops.next();
        if (text[close] == '"') {
            stop = stops.next();
            if (stop != close + 1 || text[stop] != '"') break;
            if (escaped_.empty() || escaped_.back() != column) escaped_.push_back(column);
        } else if (close == end_) {
            if (!exhausted_ && close - open <= max_cell_bytes) return false;
            throw SplitError(next_line_, column + 1,
                             exhausted_ ? "a quote is never closed. Close it or remove it."
                                        : too_long("a quoted cell", max_cell_bytes));
        } else if (text[close] == '\r' || (text[close] == '\n' && text[close - 1] != '\r')) {
            ++quoted_lines_;
        }
    }
    if (text[stop] == '"' || (stop != close + 1 && !std::all_of(text + close + 1, text + stop, is_blank))) {
        fault_offset_ = dropped_ + stop + 1;
        throw SplitError(next_line_, column + 1,
                         "text follows a closing quote. Double any quote inside a quoted cell, or set --separator.");
    }
    return true;
}

[[gnu::always_inline]] inline void Splitter::finish_row(std::size_t stop, std::size_t count) {
    count_ = count;
    if (stop - begin_ > max_cell_bytes) [[unlikely]] {
        for (std::size_t column = 0; column < count; ++column) {
            if (cells_[column].size() <= max_cell_bytes) continue;
            throw SplitError(next_line_, column + 1, too_long("the cell", max_cell_bytes));
        }
    }
    for (const std::size_t column : escaped_) {
        std::string_view& cell = cells_[column];
        cell = cell.substr(0, undouble_quotes({buffer_.data() + (cell.data() - buffer_.data()), cell.size()}));
    }
    if (padded_) {
        for (std::string_view& cell : cells()) {
            if (!cell.empty() && (could_pad(cell.front()) || could_pad(cell.back()))) cell = unpadded(cell);
        }
    }
    row_begin_ = begin_;
    begin_ = stop + (buffer_[stop] == '\r' && buffer_[stop + 1] == '\n' ? 2 : 1);
    line_ = next_line_;
    next_line_ += 1 + quoted_lines_;
}

void Splitter::grow_cells() {
    if (cells_.size() == max_columns) {
        throw SplitError(next_line_, 0,
                         fmt::format("the row has more than the limit of {} cells. Check that the file is a table.",
                                     format_count(max_columns)));
    }
    cells_.resize(std::min(2 * cells_.size(), max_columns));
}

void Splitter::refill() {
    std::memmove(buffer_.data(), buffer_.data() + begin_, end_ - begin_);
    dropped_ += begin_;
    end_ -= begin_;
    begin_ = 0;
    // Doubling keeps the cost of a long row linear, however little a pipe hands over at a time.
    const std::size_t wanted = 2 * end_ + 1;
    if (buffer_.size() < wanted + read_size + slack) buffer_.resize(wanted + read_size + slack);
    try {
        while (end_ < wanted && !exhausted_) {
            const std::size_t count = text_->read({buffer_.data() + end_, buffer_.size() - slack - end_});
            exhausted_ = count == 0;
            end_ += count;
        }
    } catch (const StreamError& error) {
        throw SplitError(next_line_ + count_line_ends({buffer_.data(), end_}), 0, error.what());
    }
    if (exhausted_ && end_ > 0 && buffer_[end_ - 1] != '\n') buffer_[end_++] = '\n';
    mark();
}

void Splitter::mark() {
    std::fill_n(buffer_.data() + end_, scan_block, '\x7F');  // Neither a stop nor padding.
    stops_.resize(end_ / scan_block + 1);
    padded_ = mark_stops(buffer_.data(), separator_, stops_);
    stops_.back() |= std::uint64_t{1} << end_ % scan_block;
}

std::uint64_t count_line_ends(std::string_view text, char before) {
    if (text.empty()) return 0;
    const auto ends_line = [](char previous, char byte) { return byte == '\r' || (byte == '\n' && previous != '\r'); };
    std::uint64_t count = ends_line(before, text[0]) ? 1 : 0;
    for (std::size_t at = 1; at < text.size(); ++at) count += ends_line(text[at - 1], text[at]) ? 1 : 0;
    return count;
}

}  // namespace pathmine
