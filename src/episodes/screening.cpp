#include "pathmine/episodes/screening.hpp"

#include <algorithm>
#include <bitset>

#include "pathmine/core/checked.hpp"

namespace pathmine {
namespace {

constexpr std::size_t least_readings = 10;
/// Whole-number readings often lie exactly on a fence. This keeps them inside however another unit rounds.
constexpr double margin = 1 + 1e-6;

/// The lowest and the highest twentieth of the readings, each from the most extreme inwards. The low ones are negated.
std::pair<std::vector<double>, std::vector<double>> tails_of(std::vector<double> readings) {
    const auto size = static_cast<std::ptrdiff_t>(divide_up(readings.size() - 1, 20) + 1);
    const auto take_highest = [&] {
        std::ranges::nth_element(readings, readings.begin() + size, std::greater{});
        std::vector<double> tail(readings.begin(), readings.begin() + size);
        std::ranges::sort(tail, std::greater{});
        return tail;
    };
    std::vector<double> high = take_highest();
    for (double& reading : readings) reading = -reading;
    return {take_highest(), std::move(high)};
}

double upper_fence(const std::vector<double>& tail, const std::vector<double>& opposite, std::size_t readings) {
    const std::size_t hundredth = divide_up(readings - 1, 100);
    const double span_90 = (tail.back() + opposite.back()) * margin;
    const double span_98 = (tail[hundredth] + opposite[hundredth]) * margin;
    double fence = std::numeric_limits<double>::max();
    if (span_90 > 0) fence = tail.back() + 8 * span_90;
    if (span_98 > 0 && readings >= 100) fence = std::min(fence, tail[hundredth] + 3 * span_98);
    const double step = span_90 > 0 ? span_90 : span_98;
    for (auto reading = tail.rbegin(); reading != tail.rend() && *reading <= fence; ++reading)
        fence = std::max(fence, *reading + step);
    return fence;
}

}  // namespace

PlausibleRange find_plausible_range(std::vector<double> readings) {
    const std::size_t count = readings.size();
    if (count < least_readings) return {};
    const auto [low, high] = tails_of(std::move(readings));
    return {-upper_fence(low, high, count), upper_fence(high, low, count)};
}

std::vector<PlausibleRange> find_plausible_ranges(const Episodes& episodes, const EpisodeSubset& training,
                                                  std::span<const StatedRange> stated, Executor& executor) {
    const std::size_t variables = episodes.variables.size();
    const std::size_t bins = episodes.window.bins();
    std::vector<std::vector<std::vector<double>>> mail(executor.ranks(), std::vector<std::vector<double>>(variables));
    for (std::size_t b = 0; b < episodes.blocks.size(); ++b) {
        const EpisodeBlock& block = episodes.blocks[b];
        for (const CellRun& run : block.runs) {
            const std::size_t v = run.cell / bins;
            if (stated[v].low && stated[v].high) continue;
            std::vector<double>& readings = mail[v % mail.size()][v];
            for (std::uint32_t i = run.begin; i < run.end; ++i) {
                if (training[b * episodes_per_block + block.rows[i]] != 0) readings.push_back(block.values[i]);
            }
        }
    }
    mail = executor.exchange(std::move(mail));
    return executor.map({"Screening", variables, Placement::owner}, [&](std::size_t v) {
        std::vector<double> readings = std::move(mail.front()[v]);
        for (const auto& from_rank : std::span(mail).subspan(1))
            readings.insert(readings.end(), from_rank[v].begin(), from_rank[v].end());
        const auto with_stated = [&](PlausibleRange range) {
            return PlausibleRange{stated[v].low.value_or(range.low), stated[v].high.value_or(range.high)};
        };
        std::erase_if(readings, [allowed = with_stated({})](double reading) { return !allowed.holds(reading); });
        return with_stated(find_plausible_range(std::move(readings)));
    });
}

std::vector<ScreeningCount> count_screened(const Episodes& episodes, std::span<const PlausibleRange> ranges,
                                           Executor& executor) {
    using Counts = std::vector<ScreeningCount>;
    const std::size_t bins = episodes.window.bins();
    const auto add_block = [&](std::size_t b, Counts& counts) {
        const EpisodeBlock& block = episodes.blocks[b];
        std::vector<std::bitset<episodes_per_block>> measured(ranges.size());
        for (const CellRun& run : block.runs) {
            const std::size_t v = run.cell / bins;
            counts[v].readings += run.end - run.begin;
            for (std::uint32_t i = run.begin; i < run.end; ++i) {
                if (ranges[v].holds(block.values[i])) {
                    measured[v][block.rows[i]] = true;
                } else {
                    ++(block.values[i] < ranges[v].low ? counts[v].too_low : counts[v].too_high);
                }
            }
        }
        for (std::size_t v = 0; v < ranges.size(); ++v) counts[v].episodes += measured[v].count();
    };
    const auto merge = [](Counts& into, const Counts& from) {
        for (std::size_t v = 0; v < into.size(); ++v) {
            into[v].readings += from[v].readings;
            into[v].too_low += from[v].too_low;
            into[v].too_high += from[v].too_high;
            into[v].episodes += from[v].episodes;
        }
    };
    return executor.reduce(block_job("Screening", episodes.blocks), Counts(ranges.size()), add_block, merge);
}

}  // namespace pathmine
