#include "pathmine/sequences/fitted_measure.hpp"

#include <algorithm>
#include <cmath>

#include "pathmine/core/errors.hpp"

namespace pathmine {
namespace {

[[noreturn]] void refuse(std::string_view name) {
    throw InputError("the saved measure's \"{}\" is absent or damaged. Make the model again.", name);
}

}  // namespace

bool FittedMeasure::has(std::string_view name) const {
    return std::ranges::find(numbers, name, &NamedNumbers::name) != numbers.end();
}

std::span<const double> FittedMeasure::groups(std::string_view name, std::size_t group) const {
    const auto found = std::ranges::find(numbers, name, &NamedNumbers::name);
    if (found == numbers.end() || found->values.empty() || found->values.size() % group != 0 ||
        !std::ranges::all_of(found->values, [](double number) { return std::isfinite(number) && number >= 0; })) {
        refuse(name);
    }
    return found->values;
}

std::span<const double> FittedMeasure::values(std::string_view name, std::size_t count) const {
    const std::span<const double> found = groups(name, count);
    if (found.size() != count) refuse(name);
    return found;
}

}  // namespace pathmine
