#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace pathmine {

/// The order in which people expect labels: numbers by value first, then text, with runs of digits compared by value
/// ("S2" before "S10"). It is total: different labels never tie.
[[nodiscard]] bool label_less(std::string_view a, std::string_view b);

/// The candidate with the fewest edits from `word`, ignoring case, for "did you mean"; empty if none is close.
[[nodiscard]] std::string nearest_word(std::string_view word, std::span<const std::string> candidates);

/// ASCII letters only.
[[nodiscard]] std::string lower_case(std::string_view text);
[[nodiscard]] std::string_view trim(std::string_view text);
/// The trimmed parts between separators.
[[nodiscard]] std::vector<std::string> split(std::string_view text, char separator);

/// "12,345"
[[nodiscard]] std::string format_count(std::uint64_t count);
/// "1.5G", as `--memory` takes it; rounded up.
[[nodiscard]] std::string format_bytes(std::uint64_t bytes);
/// "3.2 s", "4 min 10 s", "2 h 5 min"
[[nodiscard]] std::string format_duration(double seconds);

/// The library's version, such as "0.1.0".
[[nodiscard]] std::string_view version();

}  // namespace pathmine
