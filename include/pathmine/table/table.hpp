#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace pathmine {

/// What a column says about patients. A role can bar a column from shared results; only `Table::sharing` admits it.
enum class Role : std::uint8_t {
    undeclared,  ///< Never shared.
    patient,     ///< An id, or a value of one patient. Never shared.
    count,       ///< A number of patients (or their weight).
    derived,     ///< Computed from counts: see `Column::numerator`.
    label,       ///< A state, code or level from the data, which only its row's counts justify naming.
    other,       ///< Says nothing about few patients: a period, a k, a coefficient.
};

using Integers = std::vector<std::int64_t>;
using Reals = std::vector<double>;  ///< NaN is a missing value.
using Texts = std::vector<std::string>;

struct Column {
    std::string name;
    Role role = Role::undeclared;
    std::variant<Integers, Reals, Texts> values;
    /// For a derived column that is a ratio: the count columns of the same table that it is computed from.
    std::string numerator = {};
    std::string denominator = {};

    [[nodiscard]] std::size_t size() const;
    /// A numeric column's value.
    [[nodiscard]] double number(std::size_t row) const;
    /// Any value as text; numbers in their shortest form that reads back exactly, NaN as empty.
    [[nodiscard]] std::string text(std::size_t row) const;
};

struct Sharing;  // In sharing.hpp.

struct Table {
    std::string name;  ///< Of the CSV file and the HDF5 group: lower case and underscores.
    std::vector<Column> columns = {};
    bool saved = true;  ///< False for a table that only feeds a chart or the report.
    /// What may be shared, and how many patients are behind it. A table without it is left out of shared results.
    std::shared_ptr<const Sharing> sharing = {};

    [[nodiscard]] std::size_t rows() const;
    /// @throws std::out_of_range if there is none.
    [[nodiscard]] const Column& column(std::string_view column_name) const;
};

}  // namespace pathmine
