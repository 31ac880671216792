#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <tuple>
#include <vector>

namespace pathmine {

inline constexpr std::size_t max_series_periods = 10'000;

/// Numeric series at common times, one for each area.
struct Series {
    std::vector<std::string> ids;      ///< They may repeat.
    std::vector<std::string> periods;  ///< Labels.
    std::vector<double> times;         ///< By period, rising, in any unit.
    std::vector<double> values;        ///< One area after another. NaN is a missing period.

    [[nodiscard]] std::size_t size() const { return ids.size(); }
    [[nodiscard]] std::span<const double> operator[](std::size_t area) const {
        return std::span(values).subspan(area * times.size(), times.size());
    }
    /// The number of periods that are not missing.
    [[nodiscard]] std::size_t observed(std::size_t area) const;
    /// Whether two areas miss the same periods.
    [[nodiscard]] bool same_gaps(std::size_t a, std::size_t b) const;
    /// The median time from one period to the next; 1 if there is only one.
    [[nodiscard]] double usual_step() const;

    auto fields() { return std::tie(ids, periods, times, values); }
};

/// Sorts areas by their number of observed periods, then by gaps, values and id, so that no result depends on the
/// order of the input.
void sort_canonically(const Series& series, std::vector<std::size_t>& areas);

}  // namespace pathmine
