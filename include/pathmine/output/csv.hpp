#pragma once

#include <filesystem>

#include "pathmine/table/table.hpp"

namespace pathmine {

/// Writes a header and the rows, with numbers that read back exactly and missing ones empty. Text that a spreadsheet
/// would run as a formula gets a leading apostrophe.
/// @throws InputError if the file cannot be written.
void write_csv(const Table& table, const std::filesystem::path& path);

}  // namespace pathmine
