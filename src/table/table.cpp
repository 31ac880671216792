#include "pathmine/table/table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>

namespace pathmine {

std::size_t Column::size() const {
    return std::visit([](const auto& cells) { return cells.size(); }, values);
}

double Column::number(std::size_t row) const {
    if (const auto* integers = std::get_if<Integers>(&values)) return static_cast<double>((*integers)[row]);
    return std::get<Reals>(values)[row];
}

std::string Column::text(std::size_t row) const {
    if (const auto* texts = std::get_if<Texts>(&values)) return (*texts)[row];
    if (const auto* integers = std::get_if<Integers>(&values)) return std::to_string((*integers)[row]);
    return std::isnan(number(row)) ? "" : fmt::format("{}", number(row));
}

std::size_t Table::rows() const {
    return columns.empty() ? 0 : columns.front().size();
}

const Column& Table::column(std::string_view column_name) const {
    const auto found = std::ranges::find(columns, column_name, &Column::name);
    if (found == columns.end()) throw std::out_of_range(fmt::format("table {} has no column {}", name, column_name));
    return *found;
}

}  // namespace pathmine
