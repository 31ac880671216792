#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "pathmine/episodes/screening.hpp"

namespace pathmine {

/// What the training episodes say about each variable. It makes all later steps independent of units.
struct EpisodeScale {
    EpisodeWindow window;
    std::vector<PlausibleRange> ranges = {};
    std::vector<double> means = {};  ///< By cell. A bin that nobody observed has the variable's overall mean.
    std::vector<double> sds = {};    ///< By variable, pooled over bins; 0 for one that does not vary and is left out.

    [[nodiscard]] std::size_t variables() const { return ranges.size(); }
    [[nodiscard]] std::size_t cells() const { return variables() * window.bins(); }
};

/// At most one value for each episode and cell: the mean of its plausible readings, less the population's mean in that
/// cell, in standard deviations. Sharded like the episodes.
struct EpisodeGrid {
    EpisodeScale scale;
    std::vector<EpisodeBlock> blocks = {};
    EpisodeSubset training = {};
    std::vector<std::uint32_t> observed = {};  ///< How many cells each episode has a value in.
    /// Each episode's sum of squared values, with a run for each variable in place of each cell. A variance holds for
    /// all bins, so this is all that EM needs of the squares.
    std::vector<EpisodeBlock> squares = {};

    [[nodiscard]] std::size_t episodes() const { return training.size(); }
};

/// Screens, bins and standardises all episodes, by a scale that is fitted to `training` alone. Collective.
[[nodiscard]] EpisodeGrid make_grid(const Episodes& episodes, const EpisodeSubset& training,
                                    std::span<const StatedRange> stated, Executor& executor);

/// The same by a given scale, with no episode in training. Collective.
[[nodiscard]] EpisodeGrid apply_scale(const Episodes& episodes, const EpisodeScale& scale, Executor& executor);

/// For each episode, the least and then the greatest plausible reading of each variable; NaN if it has none.
/// Collective.
[[nodiscard]] std::vector<double> find_extremes(const Episodes& episodes, std::span<const PlausibleRange> ranges,
                                                Executor& executor);

/// Count, mean and sum of squared deviations, which merge without cancellation (Chan, Golub and LeVeque).
struct RunningMoments {
    double count = 0;
    double mean = 0;
    double squares = 0;

    void add(const RunningMoments& more);
    /// 0 for fewer than two values, or if they differ by rounding alone.
    [[nodiscard]] double sd() const;
};

/// The moments of the blocks' values, at cell * groups + group. An episode whose group is `groups` or more is left out.
/// Collective.
[[nodiscard]] std::vector<RunningMoments> cell_moments(const std::vector<EpisodeBlock>& blocks, std::size_t cells,
                                                       std::span<const std::uint32_t> group_of, std::size_t groups,
                                                       Executor& executor);

}  // namespace pathmine
