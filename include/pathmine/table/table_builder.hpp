#pragma once

#include <concepts>
#include <cstddef>
#include <string>
#include <string_view>
#include <type_traits>

#include "pathmine/table/table.hpp"

namespace pathmine {

/// Appends one value to each column, in order. Whole numbers go to `Integers`, reals to `Reals`, text to `Texts`.
template <class... Values>
void add_row(Table& table, const Values&... values) {
    std::size_t column = 0;
    const auto add = [&]<class Value>(const Value& value) {
        auto& cells = table.columns.at(column++).values;
        if constexpr (std::integral<Value>) {
            std::get<Integers>(cells).push_back(static_cast<std::int64_t>(value));
        } else if constexpr (std::floating_point<Value>) {
            std::get<Reals>(cells).push_back(value);
        } else {
            std::get<Texts>(cells).emplace_back(value);
        }
    };
    (add(values), ...);
}

}  // namespace pathmine
