#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace pathmine::output {

using Rgb = std::uint32_t;  ///< 0xRRGGBB

inline constexpr Rgb ink = 0x1D2329;
inline constexpr Rgb muted = 0x56606B;
inline constexpr Rgb faint = 0xE4E8EC;
inline constexpr Rgb white = 0xFFFFFF;
inline constexpr Rgb accent = 0x0072B2;

/// A colour for each level, all different up to 1,000 levels. `missing`, `unobserved` and `dead` are greys and black,
/// and take no place in the order.
[[nodiscard]] std::vector<Rgb> level_colours(std::span<const std::string> levels);

/// From pale at 0 to dark blue at 1; or, if `diverging`, from blue through white to red.
[[nodiscard]] Rgb gradient(double share, bool diverging);

/// Ink or white, whichever reads better on `background`.
[[nodiscard]] Rgb text_colour_on(Rgb background);

}  // namespace pathmine::output
