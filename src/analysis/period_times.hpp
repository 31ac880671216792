#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

namespace pathmine {

/// The times that periods' labels stand for: dates, years with a month, quarter or week, or numbers. Text that all
/// labels share is ignored, as in X2006 or week_3. Empty if the labels are none of these.
[[nodiscard]] std::optional<std::vector<double>> period_times(std::span<const std::string> labels,
                                                              const std::string& date_format);

}  // namespace pathmine
