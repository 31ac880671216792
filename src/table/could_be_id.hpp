#pragma once

#include <string_view>

namespace pathmine {

/// Whether a message should leave out this name or label, in case a missing header or a mistaken column made it an id.
[[nodiscard]] bool could_be_id(std::string_view name);

/// The label, for a message, if it is safe to show.
[[nodiscard]] inline std::string_view unless_id(std::string_view label) {
    return could_be_id(label) ? "(not shown, as it could be an id)" : label;
}

}  // namespace pathmine
