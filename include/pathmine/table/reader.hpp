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
};

/// Streams the rows of any input table. Every error is an InputError that names the file, line and column.
class TableReader {
public:
    explicit TableReader(const std::filesystem::path& path, const ReadOptions& options = {});
    ~TableReader();

    [[nodiscard]] const std::vector<std::string>& header() const;
    /// The column of that name. `setting`, such as "--id", is quoted in the error.
    [[nodiscard]] std::size_t column(std::string_view name, std::string_view setting) const;
    /// The columns of `FIRST:LAST` or of a comma list, whose items may be ranges.
    [[nodiscard]] std::vector<std::size_t> columns(std::string_view list, std::string_view setting) const;

    /// Moves to the next row; false at the end.
    bool next();
    /// The row's cells, unquoted and trimmed, one for each column. Valid until `next`.
    [[nodiscard]] std::span<const std::string_view> cells() const;
    /// Empty if the cell is missing.
    [[nodiscard]] std::optional<double> number(std::size_t column);
    [[nodiscard]] std::uint64_t line() const;

    /// Throws an InputError at this row. `problem` ends with the remedy.
    [[noreturn]] void fail(std::size_t column, std::string_view problem) const;

private:
    struct State;
    std::unique_ptr<State> state_;
};

/// Whether a cell is empty or a marker such as NA.
[[nodiscard]] bool is_missing(std::string_view cell);

}  // namespace pathmine
