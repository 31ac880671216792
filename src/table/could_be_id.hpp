#pragma once

#include <string_view>

namespace pathmine {

/// Whether a message should leave out this name or label, in case a missing header or a mistaken column made it an id.
[[nodiscard]] bool could_be_id(std::string_view name);

}  // namespace pathmine
