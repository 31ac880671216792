#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "pathmine/analysis/settings.hpp"
#include "pathmine/table/reader.hpp"

namespace pathmine {

/// Tables with a row for each patient or area. Several files are read one after another.
struct WideInput {
    std::vector<std::filesystem::path> files;
    std::string id;
    std::string columns;
};
void declare(Settings& settings, WideInput& input);

enum class WeightType : std::uint8_t { unstated, frequency, sampling };

struct WeightInput {
    std::string column;
    WeightType type = WeightType::unstated;

    /// For an analysis in which the two types differ. @throws InputError if there are weights of no stated type.
    [[nodiscard]] bool is_sampling() const;
};
void declare(Settings& settings, WeightInput& input);

/// Where a wide table's parts are in one file.
struct WideLayout {
    /// `others` are columns that other settings name, which the default for `values` leaves out.
    WideLayout(const TableReader& reader, const WideInput& input, const std::vector<std::size_t>& others = {});

    /// The present row's id; the cells of several columns are joined by "|".
    [[nodiscard]] std::string id_of(const TableReader& reader) const;

    std::vector<std::size_t> ids;
    std::vector<std::size_t> values;
    std::vector<std::string> names;  ///< Of the values.
};

/// The present row's weight. @throws InputError unless it is a positive number.
[[nodiscard]] double read_weight(TableReader& reader, std::size_t column);

/// How many rows repeat an earlier row's id.
[[nodiscard]] std::size_t count_repeats(const std::vector<std::string>& ids);

}  // namespace pathmine
