#pragma once

#include <cstdint>
#include <string>

#include "pathmine/analysis/context.hpp"
#include "pathmine/analysis/wide_input.hpp"
#include "pathmine/data/series.hpp"

namespace pathmine {

/// What it means that a long table has no row for an area and period.
enum class Absent : std::uint8_t { missing, zero };

/// A wide table, or a long one if `time` is set.
struct SeriesInput {
    WideInput table;
    std::string times;
    std::string time;
    std::string value;
    Absent absent = Absent::missing;
    std::string date_format;
    std::string population;
    double per = 1000;
};
void declare(Settings& settings, SeriesInput& input);

/// Collective: every rank gets the series.
[[nodiscard]] Series read_series(const SeriesInput& input, Context& context);

}  // namespace pathmine
