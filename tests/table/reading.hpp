#pragma once

#include <gmock/gmock.h>

#include "pathmine/table/reader.hpp"
#include "support/files.hpp"

namespace pathmine::test {

using Grid = std::vector<std::vector<std::string>>;

inline Grid rows_of(TableReader reader) {
    Grid rows;
    while (reader.next()) rows.emplace_back(reader.cells().begin(), reader.cells().end());
    return rows;
}

/// The header, then the rows.
inline Grid read_grid(std::string_view text, const ReadOptions& options = {}) {
    const Scratch scratch;
    TableReader reader(scratch.write("in.csv", text), options);
    const std::vector<std::string> header = reader.header();
    Grid rows = rows_of(std::move(reader));
    rows.insert(rows.begin(), header);
    return rows;
}

inline std::string read_error(std::string_view text, const ReadOptions& options = {}) {
    return input_error([&] { read_grid(text, options); });
}

}  // namespace pathmine::test
