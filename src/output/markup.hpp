#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace pathmine::output {

/// Text for HTML or XML content and quoted attributes. Control characters become their visible pictures, and bytes
/// that are not UTF-8 become U+FFFD, because XML allows neither.
[[nodiscard]] std::string escape(std::string_view text);

/// A generous estimate in pixels, as the reader's font is unknown.
[[nodiscard]] double text_width(std::string_view text, double font_size);

/// Lines no wider than `width`, broken at a space or punctuation where there is one.
[[nodiscard]] std::vector<std::string> wrap(std::string_view text, double width, double font_size);

/// "-12,345.60"
[[nodiscard]] std::string fixed_number(double value, int decimals);

/// Three significant digits, but whole numbers in full; NaN is a dash.
[[nodiscard]] std::string rounded_number(double value);

}  // namespace pathmine::output
