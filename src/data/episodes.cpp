#include "pathmine/data/episodes.hpp"

#include <cmath>
#include <limits>
#include <numeric>
#include <span>

#include "pathmine/core/checked.hpp"

namespace pathmine {
namespace {

/// In hours: far below a second, and above the rounding of a timestamp, so 0.3 opens the fourth bin of width 0.1.
constexpr double slack = 1e-7;
constexpr double infinity = std::numeric_limits<double>::infinity();

struct Placed {
    double value;
    std::uint32_t cell;
    std::uint32_t row;
};
using Buckets = std::vector<std::vector<Placed>>;  // By block.

/// The episodes of all parts.
struct Roster {
    std::vector<std::vector<std::uint32_t>> numbers;  ///< Of each part's ids.
    std::vector<double> origins;
};

Roster list_episodes(std::vector<EpisodePart>& parts, bool from_first_reading, Episodes& episodes, Executor& executor) {
    auto lists = executor.map({"Listing episodes", parts.size(), Placement::owner}, [&](std::size_t p) {
        return std::pair(std::move(parts[p].ids), std::move(parts[p].spans));
    });
    Roster roster;
    std::vector<std::pair<std::string_view, std::uint32_t*>> mentions;
    for (const auto& list : lists) {
        auto& numbers = roster.numbers.emplace_back(list.first.size());
        for (std::size_t i = 0; i < numbers.size(); ++i) mentions.emplace_back(list.first[i], &numbers[i]);
    }
    std::ranges::stable_sort(mentions, {}, [](const auto& mention) { return mention.first; });
    for (const auto& [id, number] : mentions) {
        if (episodes.ids.empty() || episodes.ids.back() != id) episodes.ids.emplace_back(id);
        *number = narrow<std::uint32_t>(episodes.size() - 1);
    }

    std::vector<EpisodePart::Span> spans(episodes.size(), {infinity, -infinity});
    std::vector<bool> seen(episodes.size());
    for (std::size_t p = 0; p < lists.size(); ++p) {
        for (std::size_t i = 0; i < roster.numbers[p].size(); ++i) {
            const std::uint32_t n = roster.numbers[p][i];
            const auto [first, last] = lists[p].second[i];
            spans[n] = {std::min(spans[n].first_hour, first), std::max(spans[n].last_hour, last)};
            if (!seen[n]) episodes.input_order.push_back(n);
            seen[n] = true;
        }
    }
    for (const auto [first, last] : spans) {
        roster.origins.push_back(from_first_reading ? first : 0);
        episodes.last_hours.push_back(first > last ? std::nan("") : last - roster.origins.back());
    }
    return roster;
}

/// Returns how many readings lie outside the window.
std::uint64_t place_readings(const EpisodePart& part, std::span<const std::uint32_t> numbers,
                             std::span<const double> origins, const EpisodeLayout& layout, Buckets& buckets) {
    std::vector<std::size_t> variable_of;
    for (const std::string& name : part.variables)
        variable_of.push_back(std::ranges::find(layout.variables, name) - layout.variables.begin());
    const std::size_t bins = layout.window.bins();
    std::uint64_t outside = 0;
    for (const EpisodePart::Reading& reading : part.readings) {
        const std::size_t variable = variable_of[reading.variable];
        if (variable == layout.variables.size()) continue;
        const std::uint32_t n = numbers[reading.episode];
        if (const auto bin = layout.window.bin_of(reading.hour - origins[n])) {
            buckets[n / episodes_per_block].push_back({reading.value,
                                                       static_cast<std::uint32_t>(variable * bins + *bin),
                                                       static_cast<std::uint32_t>(n % episodes_per_block)});
        } else {
            ++outside;
        }
    }
    return outside;
}

/// A stable counting sort.
std::vector<Placed> sorted_by(const std::vector<Placed>& readings, std::uint32_t Placed::*key, std::size_t keys) {
    std::vector<std::size_t> next(keys + 1);
    for (const Placed& reading : readings) ++next[reading.*key + 1];
    std::partial_sum(next.begin(), next.end(), next.begin());
    std::vector<Placed> sorted(readings.size());
    for (const Placed& reading : readings) sorted[next[reading.*key]++] = reading;
    return sorted;
}

EpisodeBlock make_block(std::vector<Placed> readings, std::size_t cells) {
    readings = sorted_by(sorted_by(readings, &Placed::row, episodes_per_block), &Placed::cell, cells);
    const auto size = narrow<std::uint32_t>(readings.size());
    EpisodeBlock block{{}, std::vector<std::uint8_t>(size), std::vector<double>(size)};
    for (std::uint32_t i = 0, end = 0; i < size; i = end) {
        const Placed first = readings[i];
        for (; end < size && readings[end].cell == first.cell && readings[end].row == first.row; ++end) {
            block.rows[end] = static_cast<std::uint8_t>(first.row);
            block.values[end] = readings[end].value;
        }
        if (end - i > 1) std::sort(block.values.begin() + i, block.values.begin() + end);
        if (block.runs.empty() || block.runs.back().cell != first.cell) block.runs.push_back({first.cell, i, i});
        block.runs.back().end = end;
    }
    return block;
}

}  // namespace

std::size_t EpisodeWindow::bins() const {
    return static_cast<std::size_t>(std::max(1.0, std::ceil((hours - slack) / bin_hours)));
}

std::optional<std::uint32_t> EpisodeWindow::bin_of(double hour) const {
    if (!(hour + slack >= 0 && hour + 2 * slack < hours)) return std::nullopt;
    return static_cast<std::uint32_t>((hour + slack) / bin_hours);
}

Episodes make_episodes(std::vector<EpisodePart> parts, const EpisodeLayout& layout, Executor& executor) {
    Episodes episodes;
    episodes.window = layout.window;
    episodes.variables = layout.variables;
    const Roster roster = list_episodes(parts, layout.from_first_reading, episodes, executor);
    episodes.blocks.resize(divide_up(episodes.size(), episodes_per_block));

    const std::size_t threads = executor.threads();
    std::vector<Buckets> by_thread(threads, Buckets(episodes.blocks.size()));
    std::vector<std::uint64_t> outside(parts.size());
    executor.for_each({"Sorting readings", parts.size(), Placement::owner}, [&](std::size_t p, std::size_t thread) {
        outside[p] =
            place_readings(std::exchange(parts[p], {}), roster.numbers[p], roster.origins, layout, by_thread[thread]);
    });
    executor.sum(outside);
    episodes.outside = std::accumulate(outside.begin(), outside.end(), std::uint64_t{0});

    // A rank's mail lists its blocks in order, with a bucket from each of the sender's threads.
    std::vector<Buckets> mail(executor.ranks());
    for (std::size_t b = 0; b < episodes.blocks.size(); ++b) {
        for (Buckets& buckets : by_thread) mail[b % mail.size()].push_back(std::move(buckets[b]));
    }
    mail = executor.exchange(std::move(mail));
    const std::size_t mine =
        divide_up(episodes.blocks.size() - std::min(episodes.blocks.size(), executor.rank()), mail.size());
    executor.for_each(block_job("Sorting readings", episodes.blocks), [&](std::size_t b, std::size_t) {
        std::vector<Placed> readings;
        for (Buckets& from_rank : mail) {
            const std::size_t each = from_rank.size() / mine;
            for (std::vector<Placed>& bucket : std::span(from_rank).subspan(b / mail.size() * each, each)) {
                const std::vector<Placed> taken = std::move(bucket);
                readings.insert(readings.end(), taken.begin(), taken.end());
            }
        }
        episodes.blocks[b] = make_block(std::move(readings), layout.variables.size() * layout.window.bins());
    });
    return episodes;
}

}  // namespace pathmine
