#pragma once

#include <optional>
#include <string_view>

namespace pathmine {

/// A finite number with this decimal mark. The other mark, a space or an apostrophe may group its thousands.
[[nodiscard]] std::optional<double> parse_number(std::string_view cell, char decimal);

}  // namespace pathmine
