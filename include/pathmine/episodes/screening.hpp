#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <vector>

#include "pathmine/data/episodes.hpp"

namespace pathmine {

/// A flag for each episode: those that something is fitted to.
using EpisodeSubset = std::vector<std::uint8_t>;

/// The readings that are kept, ends included.
struct PlausibleRange {
    double low = std::numeric_limits<double>::lowest();
    double high = std::numeric_limits<double>::max();

    [[nodiscard]] bool holds(double value) const { return value >= low && value <= high; }
};

/// An end that is not stated is found from the readings.
struct StatedRange {
    std::optional<double> low = {};
    std::optional<double> high = {};
};

/// Fences off wild values and keeps long tails, in any unit. The fence lies 8 times the span of the middle 90% beyond
/// that span, or 3 times the span of the middle 98% beyond that one if this is nearer. It then moves out past every
/// reading that is within one 90% span of the last one kept. Fewer than 10 readings are all kept.
[[nodiscard]] PlausibleRange find_plausible_range(std::vector<double> readings);

/// The range of each variable, from the readings of `training`. Collective.
[[nodiscard]] std::vector<PlausibleRange> find_plausible_ranges(const Episodes& episodes, const EpisodeSubset& training,
                                                                std::span<const StatedRange> stated,
                                                                Executor& executor);

struct ScreeningCount {
    std::uint64_t readings = 0;  ///< In the window, screened or not.
    std::uint64_t too_low = 0;
    std::uint64_t too_high = 0;
    std::uint64_t episodes = 0;  ///< With a reading that is kept.
};

/// For each variable. Collective.
[[nodiscard]] std::vector<ScreeningCount> count_screened(const Episodes& episodes,
                                                         std::span<const PlausibleRange> ranges, Executor& executor);

}  // namespace pathmine
