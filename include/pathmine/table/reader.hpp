#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace pathmine {

struct ReadOptions {
    std::string encoding = "UTF-8";  ///< Any name that iconv knows.
    std::string separator;           ///< Empty: taken from the header.
    std::string decimal;             ///< "." or ","; empty: taken from the numbers.
    /// As for strftime, such as "%d/%m/%Y"; empty: any spelling that leaves no doubt.
    std::string date_format = {};
    std::uint64_t header_line = 0;  ///< The line of the column names, from 1; 0: the first below any titles.
    bool value_labels = true;       ///< Cells of SAS, Stata and SPSS files hold labels in place of numeric codes.
    /// For basket files: there is no header, and a row holds the non-empty cells of its line, however many.
    /// Blanks separate them if nothing else does.
    bool ragged = false;
};

inline constexpr std::size_t max_cell_bytes = std::size_t{1} << 20;
inline constexpr std::size_t max_row_bytes = std::size_t{64} << 20;
inline constexpr std::size_t max_columns = 1'000'000;

class TableFile;

/// Whole rows of one file, for one task to read.
struct TablePart {
    std::shared_ptr<TableFile> file;
    std::uint64_t begin = 0;  ///< In bytes.
    std::uint64_t end = 0;    ///< The last part of a file runs to its end, whatever this says.
    bool last = true;
};

/// Cuts a file into parts of about `part_bytes`, which together hold each row once, in the file's order. It reads about
/// a megabyte at each cut and always gives the same cuts, so every rank can plan for itself. Threads may read different
/// parts at once. Only a regular, uncompressed UTF-8 text file has more than one part; a pipe is not opened.
[[nodiscard]] std::vector<TablePart> plan_parts(const std::filesystem::path& path, const ReadOptions& options = {},
                                                std::uint64_t part_bytes = std::uint64_t{32} << 20);

/// The files that names or shell patterns match, relative to `folder`: each once, sorted within a pattern.
/// @throws InputError if one matches nothing.
[[nodiscard]] std::vector<std::filesystem::path> find_files(std::span<const std::string> patterns,
                                                            const std::filesystem::path& folder = {});

/// Streams the rows of any input table. Every error is an InputError that names the file, line and column.
class TableReader {
public:
    explicit TableReader(const std::filesystem::path& path, const ReadOptions& options = {});
    explicit TableReader(const TablePart& part);
    TableReader(TableReader&&) noexcept;
    TableReader& operator=(TableReader&&) noexcept;
    ~TableReader();

    [[nodiscard]] const std::vector<std::string>& header() const;
    /// The column of that name. `setting`, such as "--id", is quoted in the error.
    [[nodiscard]] std::size_t column(std::string_view name, std::string_view setting) const;
    /// As `column`, but empty if there is none.
    [[nodiscard]] std::optional<std::size_t> find_column(std::string_view name) const;
    /// The columns of `FIRST:LAST` or of a comma list, whose items may be ranges.
    [[nodiscard]] std::vector<std::size_t> columns(std::string_view list, std::string_view setting) const;

    /// Moves to the next row; false at the end.
    bool next();
    /// The row's cells, unquoted and trimmed, one for each column. Valid until `next`.
    [[nodiscard]] std::span<const std::string_view> cells() const;
    /// Empty if the cell is missing.
    [[nodiscard]] std::optional<double> number(std::size_t column);
    /// Days since 1970-01-01, of the date as it is written; empty if the cell is missing.
    [[nodiscard]] std::optional<std::int32_t> date(std::size_t column);
    /// As `date`, but also empty, with no error, if the cell is not a date. Doubt about day and month still throws.
    [[nodiscard]] std::optional<std::int32_t> try_date(std::size_t column);
    /// Seconds since 1970-01-01 00:00, less any stated offset from UTC; empty if the cell is missing.
    [[nodiscard]] std::optional<double> timestamp(std::size_t column);

    /// The row's first line in the file. In a later part the first call reads all that comes before the part, so keep
    /// `line_in_part` for rows that may never be reported.
    [[nodiscard]] std::uint64_t line() const;
    [[nodiscard]] std::uint64_t line_in_part() const;
    /// `line() - line_in_part()`, at any time.
    [[nodiscard]] std::uint64_t lines_before_part() const;

    /// Throws an InputError at this row. `problem` ends with the remedy.
    [[noreturn]] void fail(std::size_t column, std::string_view problem) const;

private:
    struct State;
    std::unique_ptr<State> state_;
};

/// Whether a cell is empty or a marker such as NA.
[[nodiscard]] bool is_missing(std::string_view cell);

}  // namespace pathmine
