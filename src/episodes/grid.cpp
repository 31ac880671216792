#include "pathmine/episodes/grid.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace pathmine {
namespace {

/// In standard deviations. Only an unscreened value outside the training set gets here; its square must stay finite.
constexpr double farthest = 1e6;

EpisodeBlock bin_block(const EpisodeBlock& readings, const EpisodeScale& scale) {
    const std::size_t bins = scale.window.bins();
    EpisodeBlock block{{}, readings.rows, readings.values};
    std::uint32_t size = 0;
    for (const CellRun& run : readings.runs) {
        const PlausibleRange range = scale.ranges[run.cell / bins];
        const std::uint32_t begin = size;
        for (std::uint32_t i = run.begin; i < run.end;) {
            const std::uint8_t row = readings.rows[i];
            double sum = 0;
            double count = 0;
            for (; i < run.end && readings.rows[i] == row; ++i) {
                if (!range.holds(readings.values[i])) continue;
                sum += readings.values[i];
                ++count;
            }
            if (count == 0) continue;
            block.rows[size] = row;
            block.values[size++] = sum / count;
        }
        if (size > begin) block.runs.push_back({run.cell, begin, size});
    }
    block.rows.resize(size);
    block.values.resize(size);
    block.values.shrink_to_fit();
    return block;
}

EpisodeGrid bin_episodes(const Episodes& episodes, EpisodeScale scale, EpisodeSubset training, Executor& executor) {
    EpisodeGrid grid{std::move(scale), std::vector<EpisodeBlock>(episodes.blocks.size()), std::move(training)};
    executor.for_each(block_job("Binning", grid.blocks),
                      [&](std::size_t b, std::size_t) { grid.blocks[b] = bin_block(episodes.blocks[b], grid.scale); });
    return grid;
}

void fit_scale(EpisodeGrid& grid, Executor& executor) {
    std::vector<std::uint32_t> group_of;
    for (const std::uint8_t trains : grid.training) group_of.push_back(trains != 0 ? 0 : 1);
    EpisodeScale& scale = grid.scale;
    const std::vector<RunningMoments> moments = cell_moments(grid.blocks, scale.cells(), group_of, 1, executor);
    const std::size_t bins = scale.window.bins();
    for (std::size_t v = 0; v < scale.variables(); ++v) {
        const auto cells = std::span(moments).subspan(v * bins, bins);
        RunningMoments pooled;
        for (const RunningMoments& cell : cells) pooled.add(cell);
        for (const RunningMoments& cell : cells) scale.means.push_back(cell.count > 0 ? cell.mean : pooled.mean);
        scale.sds.push_back(pooled.sd());
    }
}

EpisodeBlock sum_squares(const EpisodeBlock& block, std::size_t bins) {
    EpisodeBlock squares;
    for (auto run = block.runs.begin(); run != block.runs.end();) {
        const auto variable = static_cast<std::uint32_t>(run->cell / bins);
        std::array<double, episodes_per_block> sums{};
        for (; run != block.runs.end() && run->cell / bins == variable; ++run) {
            for (std::uint32_t i = run->begin; i < run->end; ++i)
                sums[block.rows[i]] += block.values[i] * block.values[i];
        }
        const auto begin = static_cast<std::uint32_t>(squares.rows.size());
        for (std::size_t row = 0; row < sums.size(); ++row) {
            if (sums[row] == 0) continue;
            squares.rows.push_back(static_cast<std::uint8_t>(row));
            squares.values.push_back(sums[row]);
        }
        squares.runs.push_back({variable, begin, static_cast<std::uint32_t>(squares.rows.size())});
    }
    return squares;
}

void standardise(EpisodeGrid& grid, Executor& executor) {
    const EpisodeScale& scale = grid.scale;
    const std::size_t bins = scale.window.bins();
    grid.observed.assign(grid.episodes(), 0);
    grid.squares.resize(grid.blocks.size());
    executor.for_each(block_job("Standardising", grid.blocks), [&](std::size_t b, std::size_t) {
        EpisodeBlock& block = grid.blocks[b];
        std::erase_if(block.runs, [&](const CellRun& run) { return scale.sds[run.cell / bins] == 0; });
        for (const CellRun& run : block.runs) {
            const double mean = scale.means[run.cell];
            const double sd = scale.sds[run.cell / bins];
            for (std::uint32_t i = run.begin; i < run.end; ++i) {
                block.values[i] = std::clamp((block.values[i] - mean) / sd, -farthest, farthest);
                ++grid.observed[b * episodes_per_block + block.rows[i]];
            }
        }
        grid.squares[b] = sum_squares(block, bins);
    });
    executor.sum(grid.observed);
}

using SlotMoments = std::vector<std::pair<std::size_t, RunningMoments>>;

SlotMoments block_moments(const EpisodeBlock& block, std::span<const std::uint32_t> group_of, std::size_t groups) {
    SlotMoments found;
    std::vector<RunningMoments> moments;
    for (const CellRun& run : block.runs) {
        moments.assign(groups + 1, {});
        const auto group = [&](std::uint32_t i) -> RunningMoments& {
            return moments[std::min<std::size_t>(group_of[block.rows[i]], groups)];
        };
        for (std::uint32_t i = run.begin; i < run.end; ++i) {
            ++group(i).count;
            group(i).mean += block.values[i];
        }
        for (RunningMoments& each : moments) each.mean /= std::max(1.0, each.count);
        for (std::uint32_t i = run.begin; i < run.end; ++i) {
            const double deviation = block.values[i] - group(i).mean;
            group(i).squares += deviation * deviation;
        }
        for (std::size_t g = 0; g < groups; ++g) {
            if (moments[g].count > 0) found.emplace_back(run.cell * groups + g, moments[g]);
        }
    }
    return found;
}

}  // namespace

void RunningMoments::add(const RunningMoments& more) {
    if (more.count == 0) return;
    const double gap = more.mean - mean;
    const double share = more.count / (count + more.count);
    squares += more.squares + gap * gap * count * share;
    mean += gap * share;
    count += more.count;
}

double RunningMoments::sd() const {
    const double value = count < 2 ? 0 : std::sqrt(squares / (count - 1));
    return value > 1e-12 * std::abs(mean) ? value : 0;
}

std::vector<RunningMoments> cell_moments(const std::vector<EpisodeBlock>& blocks, std::size_t cells,
                                         std::span<const std::uint32_t> group_of, std::size_t groups,
                                         Executor& executor) {
    constexpr std::size_t blocks_at_once = 64;  // For each rank; bounds what is held before it is added.
    std::vector<RunningMoments> totals(cells * groups);
    for (std::size_t first = 0; first < blocks.size(); first += blocks_at_once * executor.ranks()) {
        const std::size_t count = std::min(blocks.size() - first, blocks_at_once * executor.ranks());
        const auto of_block = [&](std::size_t i) {
            return block_moments(blocks[first + i], group_of.subspan((first + i) * episodes_per_block), groups);
        };
        for (const SlotMoments& found : executor.map({"Averaging", count, Placement::owner}, of_block)) {
            for (const auto& [slot, moments] : found) totals[slot].add(moments);
        }
    }
    return totals;
}

EpisodeGrid make_grid(const Episodes& episodes, const EpisodeSubset& training, std::span<const StatedRange> stated,
                      Executor& executor) {
    const Phase phase = executor.phase("screen and bin");
    EpisodeGrid grid = bin_episodes(
        episodes, {episodes.window, find_plausible_ranges(episodes, training, stated, executor)}, training, executor);
    fit_scale(grid, executor);
    standardise(grid, executor);
    return grid;
}

EpisodeGrid apply_scale(const Episodes& episodes, const EpisodeScale& scale, Executor& executor) {
    const Phase phase = executor.phase("screen and bin");
    EpisodeGrid grid = bin_episodes(episodes, scale, EpisodeSubset(episodes.size()), executor);
    standardise(grid, executor);
    return grid;
}

std::vector<double> find_extremes(const Episodes& episodes, std::span<const PlausibleRange> ranges,
                                  Executor& executor) {
    const std::size_t bins = episodes.window.bins();
    const std::size_t width = 2 * ranges.size();
    const auto of_block = [&](std::size_t b) {
        const EpisodeBlock& block = episodes.blocks[b];
        std::vector<double> extremes(rows_in_block(b, episodes.size()) * width, std::nan(""));
        for (const CellRun& run : block.runs) {
            const std::size_t v = run.cell / bins;
            for (std::uint32_t i = run.begin; i < run.end; ++i) {
                if (!ranges[v].holds(block.values[i])) continue;
                double* pair = &extremes[block.rows[i] * width + 2 * v];
                pair[0] = std::min(block.values[i], pair[0]);  // The first argument wins against NaN.
                pair[1] = std::max(block.values[i], pair[1]);
            }
        }
        return extremes;
    };
    std::vector<double> all;
    all.reserve(episodes.size() * width);
    for (const auto& extremes : executor.map(block_job("Finding extremes", episodes.blocks), of_block))
        all.insert(all.end(), extremes.begin(), extremes.end());
    return all;
}

}  // namespace pathmine
