#include "pathmine/table/results.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <stdexcept>

namespace pathmine {

const Table& Results::table(std::string_view name) const {
    const auto found = std::ranges::find(tables, name, &Table::name);
    if (found == tables.end()) throw std::out_of_range(fmt::format("there is no table {}", name));
    return *found;
}

void Results::append(Results more) {
    std::ranges::move(more.summary, std::back_inserter(summary));
    std::ranges::move(more.methods, std::back_inserter(methods));
    std::ranges::move(more.tables, std::back_inserter(tables));
    std::ranges::move(more.sections, std::back_inserter(sections));
    std::ranges::move(more.shared_summary, std::back_inserter(shared_summary));
    std::ranges::move(more.shareable_methods, std::back_inserter(shareable_methods));
}

}  // namespace pathmine
