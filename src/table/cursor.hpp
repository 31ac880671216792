#pragma once

#include <algorithm>
#include <cstddef>
#include <string_view>

namespace pathmine {

[[nodiscard]] inline bool is_digit(char byte) {
    return byte >= '0' && byte <= '9';
}

/// Whether `text` is the lower-case ASCII `word`, in any case.
[[nodiscard]] inline bool is_word(std::string_view text, std::string_view word) {
    return std::ranges::equal(text, word, [](char a, char b) { return (a | ' ') == b; });
}

/// Takes pieces off the front of a cell.
class Cursor {
public:
    explicit Cursor(std::string_view text) : rest_(text) {}

    [[nodiscard]] bool done() const { return rest_.empty(); }
    [[nodiscard]] std::string_view rest() const { return rest_; }

    bool take(std::string_view text) {
        if (!rest_.starts_with(text)) return false;
        rest_.remove_prefix(text.size());
        return true;
    }

    /// Takes one of `bytes` and returns it, or 0.
    char take_any(std::string_view bytes) {
        if (done() || std::ranges::find(bytes, rest_.front()) == bytes.end()) return '\0';
        return take_first(1).front();
    }

    bool take_word(std::string_view word) {
        if (!is_word(rest_.substr(0, word.size()), word)) return false;
        rest_.remove_prefix(word.size());
        return true;
    }

    std::string_view take_digits(std::size_t most = std::string_view::npos) {
        std::size_t count = 0;
        while (count < most && count < rest_.size() && is_digit(rest_[count])) ++count;
        return take_first(count);
    }

private:
    std::string_view take_first(std::size_t count) {
        const std::string_view taken(rest_.data(), count);
        rest_.remove_prefix(count);
        return taken;
    }

    std::string_view rest_;
};

}  // namespace pathmine
