#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "pathmine/table/reader.hpp"

namespace pathmine {

/// The times of a long table: numbers, dates, or labels that end in a number, such as "week12".
class TimeCoder {
public:
    /// The periods are the times that occur, in order.
    struct Periods {
        std::vector<std::string> names;
        std::vector<std::int32_t> of_code;
    };

    std::int32_t code(TableReader& reader, std::size_t column);
    [[nodiscard]] Periods periods() const;

private:
    double value_of(TableReader& reader, std::size_t column);

    std::map<std::string, std::int32_t, std::less<>> by_cell_;
    std::vector<double> values_;
    std::optional<std::string> kind_;  ///< All times have the same.
};

/// The number of a spell's first or last period.
[[nodiscard]] std::int32_t read_period_number(TableReader& reader, std::size_t column);

}  // namespace pathmine
