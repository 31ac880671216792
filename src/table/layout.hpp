#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "pathmine/table/reader.hpp"

namespace pathmine {

/// How a file's text is arranged.
struct Layout {
    char separator = ',';
    std::uint64_t header_line = 1;
    bool unnamed_first = false;  ///< The header has no cell for the first column, as after R's write.table.
    bool row_numbers = false;    ///< The first column only numbers the rows, and is left out.
    bool closed_rows = false;    ///< Rows end in a separator, though the header does not.
};

inline constexpr std::size_t layout_sample_lines = 100;

/// `sample` holds the file's first lines.
[[nodiscard]] Layout find_layout(std::string_view sample, const ReadOptions& options);

[[nodiscard]] inline bool is_blank_row(std::span<const std::string_view> cells) {
    return std::ranges::all_of(cells, [](std::string_view cell) { return cell.empty(); });
}

/// Whether a row holds totals or a note in place of data.
[[nodiscard]] bool is_footer(std::span<const std::string_view> cells);

}  // namespace pathmine
