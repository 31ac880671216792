#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "table/byte_source.hpp"

namespace pathmine {

/// Text that cannot be split. Whoever knows the file's name and the lines before this stream reports it.
class SplitError : public std::runtime_error {
public:
    SplitError(std::uint64_t at_line, std::size_t at_column, const std::string& problem)
        : std::runtime_error(problem), line(at_line), column(at_column) {}

    std::uint64_t line;
    std::size_t column;  ///< From 1; 0 if it is not known.
};

/// Splits text into rows of cells that point into its own buffer (RFC 4180). A line ends in LF, CRLF or CR. A quote
/// opens a quoted cell only at the cell's start; elsewhere it is text.
class Splitter {
public:
    Splitter(Bytes text, char separator);

    /// Drops a byte-order mark, and returns the first lines without using them up. Call it before `next`.
    [[nodiscard]] std::string_view sample(std::size_t lines);
    void set_separator(char separator);

    /// Moves to the next row, which may be blank; false at the end. @throws SplitError
    bool next();
    [[nodiscard]] std::span<std::string_view> cells() { return {cells_.data(), count_}; }
    [[nodiscard]] bool starts_with_quote() const { return buffer_[row_begin_] == '"'; }
    [[nodiscard]] std::uint64_t line() const { return line_; }
    /// The bytes of the stream up to the end of this row.
    [[nodiscard]] std::uint64_t offset() const { return dropped_ + begin_; }
    /// After a SplitError for a misplaced quote: the bytes of the stream up to the fault. Otherwise 0.
    [[nodiscard]] std::uint64_t fault_offset() const { return fault_offset_; }

private:
    class Stops;

    bool split_row();
    bool close_quote(Stops& stops, std::size_t open, std::size_t column, std::size_t& close, std::size_t& stop);
    void finish_row(std::size_t stop, std::size_t count);
    void grow_cells();
    void refill();
    void mark();

    Bytes text_;
    char separator_;
    std::string buffer_;
    std::vector<std::uint64_t> stops_;
    std::size_t row_begin_ = 0;
    std::size_t begin_ = 0;  ///< Of the unread text in the buffer.
    std::size_t end_ = 0;
    std::uint64_t dropped_ = 0;
    std::uint64_t fault_offset_ = 0;
    bool exhausted_ = false;
    bool padded_ = false;

    std::vector<std::string_view> cells_;
    std::size_t count_ = 0;
    std::vector<std::size_t> escaped_;  ///< This row's cells that hold doubled quotes.
    std::uint64_t quoted_lines_ = 0;    ///< This row's line ends inside quotes.
    std::uint64_t line_ = 0;
    std::uint64_t next_line_ = 1;
};

inline constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

/// Counts LF, CRLF and CR once each. `before` is the byte that precedes the text.
[[nodiscard]] std::uint64_t count_line_ends(std::string_view text, char before = '\0');

}  // namespace pathmine
