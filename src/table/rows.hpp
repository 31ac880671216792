#pragma once

#include <optional>

#include "table/could_be_id.hpp"
#include "table/formats.hpp"
#include "table/layout.hpp"
#include "table/splitter.hpp"

namespace pathmine {

/// What a file's first lines say. All its parts share it.
struct TableHead {
    std::filesystem::path path;
    ReadOptions options;
    Layout layout = {};
    std::vector<std::string> written_names = {};  ///< The header as it stands in the file.
    std::vector<std::string> names = {};          ///< One for each column that is read.
    LabelValues label_values = {};
    bool verbatim = false;
    bool generated = false;
    std::uint64_t data_begin = 0;  ///< In bytes.
};

/// The data rows of a file or of a part, each with one cell for each column.
class TableRows {
public:
    /// The whole file.
    TableRows(const std::filesystem::path& path, const ReadOptions& options);
    /// The rows between two offsets of a verbatim file.
    TableRows(std::shared_ptr<const TableHead> head, std::uint64_t begin, std::uint64_t end);

    [[nodiscard]] const std::shared_ptr<const TableHead>& head() const { return head_; }
    bool next();
    [[nodiscard]] std::span<const std::string_view> cells() const { return cells_; }
    [[nodiscard]] std::uint64_t line_in_part() const { return splitter_.line(); }
    [[nodiscard]] std::uint64_t lines_before_part() const;
    [[noreturn]] void fail(std::size_t column, std::string_view problem) const;

private:
    TableRows(const std::filesystem::path& path, const ReadOptions& options, OpenText opened);

    void read_header(TableHead& head);
    bool accept(std::span<std::string_view> cells);
    [[noreturn]] void report(const SplitError& error) const;

    std::shared_ptr<const TableHead> head_;
    Splitter splitter_;
    std::uint64_t begin_ = 0;
    std::span<const std::string_view> cells_;
    mutable std::optional<std::uint64_t> lines_before_;
};

}  // namespace pathmine
