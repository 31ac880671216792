#include "pathmine/mapper/cover.hpp"

#include <algorithm>
#include <cmath>

namespace pathmine {
namespace {

std::vector<Interval> equal_intervals(double least, double most, const CoverOptions& options) {
    const auto count = static_cast<double>(options.intervals);
    const double kept = 1 - options.overlap;
    const bool centred = options.kind == Cover::centred;
    // In units of an interval's length. Equal positions give equal ends, so intervals that should touch do.
    const double span = centred ? count * kept : (count - 1) * kept + 1;
    const double start = centred ? -options.overlap / 2 : 0;
    const auto value_at = [&](double position) { return least + (most - least) * position / span; };
    std::vector<Interval> intervals;
    for (std::uint64_t i = 0; i < options.intervals; ++i) {
        const double position = start + static_cast<double>(i) * kept;
        intervals.push_back({value_at(position), value_at(position + 1)});
    }
    intervals.back().upper = centred ? std::max(intervals.back().upper, most) : most;
    return intervals;
}

std::vector<Interval> balanced_intervals(std::span<const double> filter, std::span<const std::uint32_t> rows,
                                         const CoverOptions& options) {
    std::vector<double> sorted;
    for (std::size_t i = 0; i < filter.size(); ++i) sorted.insert(sorted.end(), rows[i], filter[i]);
    std::ranges::sort(sorted);
    const auto rank = [&](double share) {
        const double place = static_cast<double>(sorted.size()) * share + (share + 1) / 3;
        return std::min(sorted.size(), static_cast<std::size_t>(place));
    };
    std::vector<Interval> intervals;
    for (const auto [lower, upper] : equal_intervals(0, 1, options)) {
        if (rank(lower) < rank(upper)) intervals.push_back({sorted[rank(lower)], sorted[rank(upper) - 1]});
    }
    return intervals;
}

}  // namespace

std::vector<Interval> make_cover(std::span<const double> filter, std::span<const std::uint32_t> rows,
                                 const CoverOptions& options) {
    const auto [least, most] = std::ranges::minmax(filter);
    std::vector<Interval> intervals = options.kind == Cover::balanced ? balanced_intervals(filter, rows, options)
                                                                      : equal_intervals(least, most, options);
    intervals.erase(std::ranges::unique(intervals).begin(), intervals.end());
    return intervals;
}

}  // namespace pathmine
