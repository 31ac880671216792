#include "pathmine/analysis/wide_input.hpp"

#include <algorithm>
#include <string_view>

#include "pathmine/core/errors.hpp"

namespace pathmine {

void declare(Settings& settings, WideInput& input) {
    settings.add_inputs(input.files, "Tables with a row for each patient or area");
    settings.add("id", input.id, "Column, or columns, of the id (default: the first)");
    settings.add("columns", input.columns, "FIRST:LAST, or a comma list (default: all that no other option names)");
}

bool WeightInput::is_sampling() const {
    if (!column.empty() && type == WeightType::unstated) {
        throw InputError(
            "the result depends on what the weights mean. Add --weight-type frequency if a row stands for so many "
            "identical patients, or --weight-type sampling for survey or probability weights.");
    }
    return !column.empty() && type == WeightType::sampling;
}

void declare(Settings& settings, WeightInput& input) {
    settings.add("weight", input.column, "Column of case weights");
    settings.add_choice("weight-type", input.type, {"", "frequency", "sampling"}, "What the weights mean");
}

WideLayout::WideLayout(const TableReader& reader, const WideInput& input, const std::vector<std::size_t>& others)
    : ids(input.id.empty() ? std::vector<std::size_t>{0} : reader.columns(input.id, "--id")) {
    if (input.columns.empty()) {
        for (std::size_t c = 0; c < reader.header().size(); ++c) {
            if (std::ranges::count(ids, c) + std::ranges::count(others, c) == 0) values.push_back(c);
        }
    } else {
        values = reader.columns(input.columns, "--columns");
    }
    if (values.empty()) {
        throw InputError(
            "the table has no column besides the id. Check that its cells are separated by commas, semicolons, tabs or "
            "pipes, or set --separator.");
    }
    for (const std::size_t c : values) names.push_back(reader.header()[c]);
}

std::string WideLayout::id_of(const TableReader& reader) const {
    std::string id(reader.cells()[ids.front()]);
    for (std::size_t i = 1; i < ids.size(); ++i) (id += '|') += reader.cells()[ids[i]];
    return id;
}

double read_weight(TableReader& reader, std::size_t column) {
    const double weight = reader.number(column).value_or(0);
    if (!(weight >= 1e-30 && weight <= 1e30))
        reader.fail(column, "a weight must be a positive number. Give this row one, or remove the row.");
    return weight;
}

std::size_t count_repeats(const std::vector<std::string>& ids) {
    std::vector<std::string_view> sorted(ids.begin(), ids.end());
    std::ranges::sort(sorted);
    return std::ranges::unique(sorted).size();
}

}  // namespace pathmine
