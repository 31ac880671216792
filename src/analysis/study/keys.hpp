#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "pathmine/analysis/settings.hpp"
#include "pathmine/records/events.hpp"

namespace pathmine {

/// A handle on one value of a study file: a table, a list, a single value, or nothing. Tables remember which keys were
/// asked for, so that `refuse_unknown` can name any other. Every error is an InputError with the file, line and key.
class Keys {
public:
    [[nodiscard]] static Keys parse(const std::string& text, const std::filesystem::path& file);

    /// Absent if this table has no such key, or is itself absent.
    [[nodiscard]] Keys operator[](std::string_view name) const;
    /// Whether the value is there.
    explicit operator bool() const;
    /// Itself. @throws InputError, which says `what` to give, if it is absent.
    [[nodiscard]] Keys required(std::string_view what) const;
    [[nodiscard]] bool is_table() const;
    [[nodiscard]] bool is_number() const;
    [[nodiscard]] bool is_date() const;
    /// A table's keys, sorted.
    [[nodiscard]] std::vector<std::string> names() const;
    /// A list's items. Any other value is a list of one, and an absent value a list of none.
    [[nodiscard]] std::vector<Keys> items() const;

    /// A single value of any type, as text.
    [[nodiscard]] std::string text(std::string_view otherwise = "") const;
    [[nodiscard]] std::vector<std::string> texts() const;
    /// The items joined by commas, as flags take them.
    [[nodiscard]] std::string list(std::string_view otherwise = "") const;
    [[nodiscard]] double number(double otherwise, Limits limits = {}) const;
    /// A whole number, by default from 0 to a million.
    [[nodiscard]] Day whole(Day otherwise, Limits limits = {0, 1e6}) const;
    [[nodiscard]] bool flag(bool otherwise = false) const;
    [[nodiscard]] Day date(Day otherwise) const;
    /// Relative to the study file.
    [[nodiscard]] std::filesystem::path path() const;
    [[nodiscard]] const std::filesystem::path& folder() const;
    /// The place of the value among `choices`; the first if it is absent.
    template <class Enum>
    [[nodiscard]] Enum choice(const std::vector<std::string>& choices) const {
        return static_cast<Enum>(choose(choices));
    }

    /// Sets each setting that this table has a key for, with underscores for hyphens.
    void apply(const Settings& settings) const;
    /// A copy of the whole table in which the dotted path, such as "sequences.channels.0.grace_days", holds `value`.
    /// A list's item is named by its place from 0, or by its `name`.
    [[nodiscard]] Keys with(std::string_view dotted, const Keys& value) const;
    /// A copy of this table that lacks the key.
    [[nodiscard]] Keys without(const std::string& name) const;

    /// Refuses the first key, at any depth, that nobody asked for.
    void refuse_unknown() const;
    /// `problem` ends with the remedy.
    [[noreturn]] void fail(std::string_view problem) const;
    /// Runs `action`, and adds this place to any InputError that it throws.
    void here(const std::function<void()>& action) const;

    struct Node;

private:
    explicit Keys(std::shared_ptr<Node> node) : node_(std::move(node)) {}
    [[nodiscard]] std::size_t choose(const std::vector<std::string>& choices) const;

    std::shared_ptr<Node> node_;
};

/// " Did you mean "WORD"?" if a candidate is near, and otherwise the candidates.
[[nodiscard]] std::string suggest(std::string_view word, const std::vector<std::string>& candidates);

}  // namespace pathmine
