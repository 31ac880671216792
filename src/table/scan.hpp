#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

namespace pathmine {

inline constexpr std::size_t scan_block = 64;

/// Sets a bit in `stops` for each separator, quote, CR and LF among `scan_block * stops.size()` bytes of `text`.
/// Returns whether any other byte could be padding: a blank, a control character or part of a non-ASCII character.
bool mark_stops(const char* text, char separator, std::span<std::uint64_t> stops);

[[nodiscard]] bool is_ascii(std::string_view text);

}  // namespace pathmine
