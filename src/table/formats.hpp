#pragma once

#include <filesystem>

#include "table/stat_file.hpp"

namespace pathmine {

struct OpenText {
    Bytes text;
    bool verbatim = false;   ///< Offsets in the text are offsets in the file.
    bool generated = false;  ///< From a SAS, Stata or SPSS file, so that nothing about it is in doubt.
    LabelValues label_values = {};
};

/// Any input file as UTF-8 text. Its first bytes tell its format.
[[nodiscard]] OpenText open_text(const std::filesystem::path& path, const ReadOptions& options);

}  // namespace pathmine
