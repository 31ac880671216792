#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "pathmine/parallel/executor.hpp"

namespace pathmine {

/// The unit of sharding and of summation. A block's memberships fit the first-level cache.
inline constexpr std::size_t episodes_per_block = 256;
inline constexpr std::size_t max_episode_bins = 2000;
inline constexpr std::size_t max_episode_cells = 100'000;  ///< Variables times bins.

/// The hours [0, hours) after admission, in bins. The last bin may be short.
struct EpisodeWindow {
    double hours = 24;
    double bin_hours = 1;

    [[nodiscard]] std::size_t bins() const;
    /// Empty outside the window.
    [[nodiscard]] std::optional<std::uint32_t> bin_of(double hour) const;
};

/// The values of one cell (variable * bins + bin) are those from `begin` up to `end`.
struct CellRun {
    std::uint32_t cell;
    std::uint32_t begin;
    std::uint32_t end;
};

/// The values of consecutive episodes, sorted by cell, episode and value. Gaps take no room.
struct EpisodeBlock {
    std::vector<CellRun> runs;
    std::vector<std::uint8_t> rows;  ///< Each value's episode, counted from the block's first.
    std::vector<double> values;
};

/// Irregular time series. Every rank knows all episodes, and holds the readings of the blocks that it owns.
struct Episodes {
    EpisodeWindow window;
    std::vector<std::string> variables;
    std::vector<std::string> ids;            ///< Sorted: an episode's number does not depend on the order of rows.
    std::vector<std::uint32_t> input_order;  ///< The episodes in order of first appearance.
    std::vector<double> last_hours;          ///< When each was last measured, inside the window or not; NaN if never.
    std::vector<EpisodeBlock> blocks;
    std::uint64_t outside = 0;  ///< Readings that fell outside the window once they were aligned.

    [[nodiscard]] std::size_t size() const { return ids.size(); }
};

/// A task for each block, on the rank that holds it.
[[nodiscard]] inline Job block_job(std::string name, const std::vector<EpisodeBlock>& blocks) {
    return {std::move(name), blocks.size(), Placement::owner};
}

[[nodiscard]] inline std::size_t rows_in_block(std::size_t block, std::size_t episodes) {
    return std::min(episodes_per_block, episodes - block * episodes_per_block);
}

/// A stretch of a long table. Its readings number episodes and variables by its own lists.
struct EpisodePart {
    struct Span {
        double first_hour;  ///< Greater than `last_hour` if no row has a time.
        double last_hour;
    };
    struct Reading {
        double hour;
        double value;
        std::uint32_t episode;
        std::uint32_t variable;
    };
    std::vector<std::string> ids;
    std::vector<Span> spans;  ///< For each id.
    std::vector<std::string> variables;
    std::vector<Reading> readings;
};

struct EpisodeLayout {
    EpisodeWindow window;
    std::vector<std::string> variables;  ///< Readings of others are left out.
    bool from_first_reading = false;     ///< Count each episode's hours from its earliest row.
};

/// Joins the parts of a table and sends each reading to the rank that owns its episode. Part p is filled on the rank
/// that owns task p, and empty on the others. Collective.
[[nodiscard]] Episodes make_episodes(std::vector<EpisodePart> parts, const EpisodeLayout& layout, Executor& executor);

}  // namespace pathmine
