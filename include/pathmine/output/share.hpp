#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "pathmine/table/results.hpp"

namespace pathmine {

/// What may leave a secure room: only what the parts declare (table/sharing.hpp), with counts from 1 to `min_cell` - 1
/// suppressed, the others rounded to multiples of 5, and shares and drawings made from those. Linear in the tables.
/// @throws std::logic_error if a declaration names a column that is absent, patient-level or of the wrong length.
[[nodiscard]] std::vector<Results> protect(std::span<const Results> parts, std::uint64_t min_cell);

/// Plain text for the output checker: the rules, the risk that remains, and how each protected column was treated.
[[nodiscard]] std::string checker_note(std::span<const Results> protected_parts, const std::string& command,
                                       std::uint64_t min_cell);

}  // namespace pathmine
