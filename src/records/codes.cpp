#include "pathmine/records/codes.hpp"

#include <algorithm>

#include "pathmine/core/errors.hpp"

namespace pathmine {
namespace {

/// Removes the first byte, or a whole full-width form (U+FF01 to U+FF5E, as Japanese records have), as its ASCII twin.
char take_narrow(std::string_view& text) {
    const auto bits = [&](std::size_t at) { return static_cast<unsigned char>(text[at]) & 0x3FU; };
    const unsigned point = text.size() >= 3 && text[0] == '\xEF' ? 0xF000U | bits(1) << 6U | bits(2) : 0;
    const bool wide = point >= 0xFF01 && point <= 0xFF5E;
    const char byte = wide ? static_cast<char>(point - 0xFEE0) : text[0];
    text.remove_prefix(wide ? 3 : 1);
    return byte;
}

}  // namespace

std::string plain_code(std::string_view code) {
    std::string plain;
    while (!code.empty()) {
        const char byte = take_narrow(code);
        if (byte == '.' || byte == ' ' || byte == '\t') continue;
        plain += byte >= 'a' && byte <= 'z' ? static_cast<char>(byte - 'a' + 'A') : byte;
    }
    return plain;
}

void CodeList::Set::add(std::string_view pattern) {
    std::string plain = plain_code(pattern);
    if (const std::size_t star = plain.find('*'); star != std::string::npos) {
        if (star + 1 != plain.size())
            throw InputError(R"("{}" has a star before its end. Write it as "F20*".)", pattern);
        plain.pop_back();
        prefixes.insert(std::move(plain));
        return;
    }
    // Codes such as "ICD10:F20" have a colon too, but no two ends of one length.
    const std::size_t colon = plain.find(':');
    if (colon == std::string::npos || 2 * colon + 1 != plain.size()) {
        codes.insert(std::move(plain));
        return;
    }
    const auto& [first, last] = ranges.emplace_back(plain.substr(0, colon), plain.substr(colon + 1));
    if (last < first) throw InputError("the range \"{}\" runs backwards. Put the lower code first.", pattern);
}

bool CodeList::Set::holds(std::string_view code) const {
    if (codes.contains(code)) return true;
    for (std::size_t length = 0; !code.empty() && length <= code.size(); ++length) {
        if (prefixes.contains(code.substr(0, length))) return true;
    }
    return std::ranges::any_of(ranges, [&](const auto& range) {
        const std::string_view start = code.substr(0, range.first.size());
        return start.size() == range.first.size() && range.first <= start && start <= range.second;
    });
}

CodeList::CodeList(std::vector<std::string> patterns) : patterns_(std::move(patterns)) {
    for (const std::string_view pattern : patterns_) {
        if (pattern.starts_with('!')) {
            excluded_.add(pattern.substr(1));
        } else {
            included_.add(pattern);
            includes_ = true;
        }
    }
}

bool CodeList::matches(std::string_view code) const {
    return (!includes_ || included_.holds(code)) && !excluded_.holds(code);
}

}  // namespace pathmine
