#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "analysis/study/keys.hpp"
#include "pathmine/records/selection.hpp"
#include "pathmine/table/reader.hpp"

namespace pathmine {

/// One `[records.NAME]` table.
struct Source {
    std::string name;
    std::vector<std::filesystem::path> files;
    ReadOptions reading;
    std::string id;
    Selection defaults;  ///< Its columns and filters, which each selection may override or add to.
};

/// The record sources of a study, and the small files (code lists, look-ups) that its keys name.
class Sources {
public:
    Sources(const Keys& records, ReadOptions reading);

    [[nodiscard]] const std::vector<Source>& all() const { return sources_; }
    /// The place in `all` of the source that this value names.
    [[nodiscard]] std::size_t find(const Keys& name) const;
    [[nodiscard]] const std::vector<std::filesystem::path>& side_files() const { return side_files_; }

    /// From a table with `records` and, if wanted, `codes`, `where`, `code`, `date` and, for a supply or period, the
    /// keys of a duration. A source's name alone selects all its rows.
    [[nodiscard]] Selection select(const Keys& keys, Take take);

    /// The rows of `{ file = ..., NAME = column, ... }`, with a cell for each of `names`. A column that is not named is
    /// the one in that name's place. The cell named `number` is checked, and written with a decimal point.
    [[nodiscard]] std::vector<std::vector<std::string>> read_side_file(const Keys& keys,
                                                                       const std::vector<std::string>& names,
                                                                       std::string_view number = "");

private:
    void read_columns(const Keys& keys, Selection& selection);
    void read_duration(const Keys& keys, Selection& selection);
    Lookup<std::string> read_lookup(const Keys& keys, bool numeric);
    CodeList read_codes(const Keys& keys);

    ReadOptions reading_;
    std::vector<Source> sources_;
    std::vector<std::filesystem::path> side_files_;
};

/// `reading`, changed by the table's `encoding`, `separator`, `decimal`, `header_line` and `date_format`.
[[nodiscard]] ReadOptions read_options(const Keys& keys, ReadOptions reading);

}  // namespace pathmine
