#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

namespace pathmine {

struct NamedNumbers {
    std::string name;
    std::vector<double> values;  ///< Finite, and not negative.

    auto fields() { return std::tie(name, values); }
};

/// A measure with nothing left to estimate: its settings, and whatever it took from the cohort that it was fitted to.
/// It is plain text and numbers. Store the numbers exactly, and it gives the same distances in any other cohort.
struct FittedMeasure {
    std::string metric;         ///< As `--metric` takes it.
    std::string normalization;  ///< As `--normalize` takes it, but never "auto".
    std::vector<std::string> states;
    /// Such as "costs" (by two states), "indels" (by state) or "expcost". Their order does not matter.
    std::vector<NamedNumbers> numbers = {};

    [[nodiscard]] bool has(std::string_view name) const;
    /// One or more groups of `group` numbers. @throws InputError if they are absent or damaged.
    [[nodiscard]] std::span<const double> groups(std::string_view name, std::size_t group) const;
    /// Exactly `count` numbers. @throws InputError likewise.
    [[nodiscard]] std::span<const double> values(std::string_view name, std::size_t count) const;
    [[nodiscard]] double value(std::string_view name) const { return values(name, 1).front(); }

    auto fields() { return std::tie(metric, normalization, states, numbers); }
};

}  // namespace pathmine
