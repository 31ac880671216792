#include "output/markup.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace pathmine::output {
namespace {

// The length of the first character, or 0 if it is not UTF-8 that XML accepts.
std::size_t character_bytes(std::string_view text) {
    const auto byte = [&](std::size_t i) { return static_cast<unsigned char>(text[i]); };
    if (byte(0) < 0x80) return 1;
    const std::size_t size = 2U + (byte(0) >= 0xE0 ? 1U : 0U) + (byte(0) >= 0xF0 ? 1U : 0U);
    if (byte(0) < 0xC2 || byte(0) > 0xF4 || size > text.size()) return 0;
    unsigned code = byte(0) & (0x7FU >> size);
    for (std::size_t i = 1; i < size; ++i) {
        if ((byte(i) & 0xC0U) != 0x80) return 0;
        code = code << 6U | (byte(i) & 0x3FU);
    }
    if (size == 3 && (code < 0x800 || (code >= 0xD800 && code < 0xE000) || code >= 0xFFFE)) return 0;
    return size == 4 && (code < 0x10000 || code > 0x10FFFF) ? 0 : size;
}

// In ems. Bytes that continue a character count for nothing.
double byte_width(char letter) {
    const auto byte = static_cast<unsigned char>(letter);
    if (byte >= 0x80) return byte < 0xC0 ? 0 : (byte < 0xE3 ? 0.7 : 1.05);
    if (std::string_view(" iljtfrI.,:;'()[]/-!|").find(letter) != std::string_view::npos) return 0.35;
    if (std::string_view("mwMW%@&+<>=#").find(letter) != std::string_view::npos) return 0.92;
    return letter >= 'A' && letter <= 'Z' ? 0.72 : 0.62;
}

std::size_t line_end(std::string_view text, double ems) {
    std::size_t last_break = 0;
    for (std::size_t i = 0; i < text.size(); ++i) {
        const double width = byte_width(text[i]);
        ems -= width;
        if (text[i] == ' ') last_break = i + 1;
        if (ems < -1e-6 && width > 0 && i > 0) return last_break > 0 ? last_break : i;
        if (std::string_view("+-/_,;").find(text[i]) != std::string_view::npos) last_break = i + 1;
    }
    return text.size();
}

}  // namespace

std::string escape(std::string_view text) {
    std::string out;
    while (!text.empty()) {
        const std::size_t size = character_bytes(text);
        const auto byte = static_cast<unsigned char>(text.front());
        if (size == 0) {
            out += "\uFFFD";
        } else if (byte < 0x20 || byte == 0x7F) {
            out += "\xE2\x90";
            out += static_cast<char>(byte == 0x7F ? 0xA1 : 0x80 + byte);
        } else if (std::string_view("<>&\"'").find(text.front()) != std::string_view::npos) {
            out += fmt::format("&#{};", byte);
        } else {
            out += text.substr(0, size);
        }
        text.remove_prefix(std::max<std::size_t>(size, 1));
    }
    return out;
}

double text_width(std::string_view text, double font_size) {
    double ems = 0;
    for (const char letter : text) ems += byte_width(letter);
    return ems * font_size;
}

std::vector<std::string> wrap(std::string_view text, double width, double font_size) {
    std::vector<std::string> lines;
    while (!text.empty()) {
        const std::size_t end = line_end(text, width / font_size);
        lines.emplace_back(text.substr(0, end));
        if (lines.back().ends_with(' ')) lines.back().pop_back();
        text.remove_prefix(end);
    }
    return lines;
}

std::string fixed_number(double value, int decimals) {
    std::string digits = fmt::format("{:.{}f}", std::abs(value), decimals);
    for (std::size_t end = std::min(digits.find('.'), digits.size()); end > 3; end -= 3) digits.insert(end - 3, ",");
    return value < 0 && digits.find_first_of("123456789") != std::string::npos ? "-" + digits : digits;
}

std::string rounded_number(double value) {
    if (std::isnan(value)) return "\u2013";
    if (std::isinf(value)) return value > 0 ? "\u221E" : "-\u221E";
    const double size = std::abs(value);
    if (size >= 1e15 || (size > 0 && size < 1e-4)) return fmt::format("{:.3g}", value);
    return fixed_number(value, size == std::floor(size) ? 0 : std::max(0, 2 - int(std::floor(std::log10(size)))));
}

}  // namespace pathmine::output
