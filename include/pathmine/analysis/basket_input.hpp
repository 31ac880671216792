#pragma once

#include "pathmine/analysis/code_book.hpp"

namespace pathmine {

enum class BasketFormat : std::uint8_t {
    long_table,  ///< Rows of an id and one or more codes; a patient may have many, in any files.
    baskets,     ///< A line of codes for each patient, with no header.
};

struct BasketInput {
    std::vector<std::filesystem::path> files;
    BasketFormat format = BasketFormat::long_table;
    std::string id;
    std::string code;
    std::string strata;
};
void declare(Settings& settings, BasketInput& input);

struct CodedBaskets {
    Baskets baskets;
    CodeBook book;
};

/// Each rank reads its parts of the files, and ends with all the codes of its share of the patients. Collective.
[[nodiscard]] CodedBaskets read_baskets(const BasketInput& input, const CodeSettings& codes, Context& context);

}  // namespace pathmine
