#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "pathmine/analysis/context.hpp"
#include "pathmine/data/baskets.hpp"

namespace pathmine {

/// How the codes of the input become the items of rules.
struct CodeSettings {
    std::optional<std::uint64_t> prefix;
    std::filesystem::path lookup;
    std::filesystem::path labels;
    bool exact = false;
};
void declare(Settings& settings, CodeSettings& codes);

struct CodeBook {
    std::vector<std::string> names;   ///< By code, in byte order.
    std::vector<std::string> labels;  ///< By code: the name and its meaning; empty without a table of labels.
    std::vector<Code> code_of;        ///< By spelling; `no_code` for a missing value.
    std::vector<std::string> notes;   ///< For the summary.

    [[nodiscard]] const std::vector<std::string>& readable() const { return labels.empty() ? names : labels; }
    /// A plus joins codes, so one inside a code gets a backslash.
    [[nodiscard]] std::vector<std::string> escaped_names() const;

    auto fields() { return std::tie(names, labels, code_of, notes); }
};

/// Rolls the spellings up, and makes one code of those that differ only in dots, blanks or case. Spellings may repeat,
/// and their order does not matter. Not collective.
[[nodiscard]] CodeBook make_code_book(std::span<const std::string> spellings, const CodeSettings& settings,
                                      Context& context);

}  // namespace pathmine
