#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace pathmine {

/// In capitals, without dots and blanks, so that "f20.0 " is "F200". Leading zeros stay: they matter in ICD-9.
[[nodiscard]] std::string plain_code(std::string_view code);

/// Codes ("F20.0"), prefixes ("F20*") and ranges of prefixes ("F20:F29"). A leading "!" excludes.
class CodeList {
public:
    CodeList() = default;
    /// @throws InputError if a star is not at the end, or a range runs backwards.
    explicit CodeList(std::vector<std::string> patterns);

    /// `code` is plain. A list that includes nothing matches all that it does not exclude.
    [[nodiscard]] bool matches(std::string_view code) const;
    [[nodiscard]] bool matches_most() const { return !includes_; }
    [[nodiscard]] const std::vector<std::string>& patterns() const { return patterns_; }

    bool operator==(const CodeList& other) const { return patterns_ == other.patterns_; }

private:
    struct Set {
        void add(std::string_view pattern);
        [[nodiscard]] bool holds(std::string_view code) const;

        std::set<std::string, std::less<>> codes;
        std::set<std::string, std::less<>> prefixes;
        std::vector<std::pair<std::string, std::string>> ranges;
    };

    std::vector<std::string> patterns_;
    Set included_;
    Set excluded_;
    bool includes_ = false;
};

/// Values by plain code. A key that ends in a star is a prefix.
template <class Value>
using Lookup = std::map<std::string, Value, std::less<>>;

/// The value of the code itself, or else of its longest prefix; null if there is none.
template <class Value>
[[nodiscard]] const Value* look_up(const Lookup<Value>& table, std::string code) {
    auto found = table.find(code);
    for (code += '*'; found == table.end(); code.erase(code.size() - 2, 1)) {
        found = table.find(code);
        if (code.size() == 1) break;
    }
    return found == table.end() ? nullptr : &found->second;
}

}  // namespace pathmine
