#include "sequences/optimal_matching.hpp"

#include <hwy/aligned_allocator.h>

#include <algorithm>
#include <cmath>

#include "sequences/prefix_plan.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sequences/optimal_matching.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace pathmine::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// Moves down `Rows` rows of the table in one sweep, so that the rows between stay in registers. `profile` holds, for
/// each state, its gain against each period of the columns; `size` is the length of that and of a row, in lanes.
template <std::size_t Rows, class Lane>
HWY_INLINE void advance(const State* states, const Lane* profile, std::size_t size, const Lane* from, Lane* to) {
    const hn::ScalableTag<Lane> d;
    const Lane* gains[Rows];
    hn::Vec<decltype(d)> left[Rows];
    for (std::size_t r = 0; r < Rows; ++r) {
        gains[r] = profile + states[r] * size;
        left[r] = hn::Zero(d);
    }
    auto corner = hn::Zero(d);
#pragma GCC unroll 2
    for (std::size_t at = 0; at < size; at += hn::Lanes(d)) {
        auto above = hn::Load(d, from + at);
        auto diagonal = corner;
        corner = above;
        for (std::size_t r = 0; r < Rows; ++r) {
            above = hn::Max(above, hn::Max(left[r], hn::Add(diagonal, hn::Load(d, gains[r] + at))));
            diagonal = left[r];
            left[r] = above;
        }
        hn::Store(above, d, to + at);
    }
}

template <class Lane>
void write_profile(const Gains& gains, std::span<const State> used, std::span<const Item> columns, std::size_t size,
                   Lane* profile) {
    const std::size_t lanes = hn::Lanes(hn::ScalableTag<Lane>());
    for (const State state : used) {
        Lane* own = profile + state * size;
        const Distance* gain = &gains.of_pair[state * gains.states];
        std::fill_n(own, size, 0);
        for (std::size_t c = 0; c < columns.size(); ++c) {
            const Sequence sequence = gains.sequences[columns[c]];
            for (std::size_t t = 0; t < sequence.size(); ++t) own[t * lanes + c] = static_cast<Lane>(gain[sequence[t]]);
        }
    }
}

std::vector<State> states_used(const PrefixPlan& plan, std::size_t states) {
    std::vector<std::uint8_t> seen(states);
    for (const PrefixPlan::Step& step : plan.steps) {
        for (std::size_t t = step.begin; t < step.end; ++t) seen[step.sequence[t]] = 1;
    }
    std::vector<State> used;
    for (std::size_t state = 0; state < states; ++state) {
        if (seen[state] != 0) used.push_back(static_cast<State>(state));
    }
    return used;
}

template <class Lane>
void match_in(const Gains& gains, std::span<const Item> rows, std::span<const Item> columns, Tile& tile) {
    const std::size_t lanes = hn::Lanes(hn::ScalableTag<Lane>());
    const PrefixPlan plan(gains.sequences, rows);
    const std::vector<State> used = states_used(plan, gains.states);
    std::size_t longest = 0;
    for (const Item item : columns) longest = std::max(longest, gains.sequences[item].size());
    const auto memory = hwy::AllocateAligned<Lane>((gains.states + plan.slots + 1) * longest * lanes);
    std::vector<Distance> indels(lanes);

    for (std::size_t first = 0; first < columns.size(); first += lanes) {
        const std::span<const Item> block = columns.subspan(first, std::min(lanes, columns.size() - first));
        std::size_t size = 0;
        for (std::size_t c = 0; c < block.size(); ++c) {
            size = std::max(size, gains.sequences[block[c]].size() * lanes);
            indels[c] = gains.all_indels[block[c]];
        }
        Lane* profile = memory.get();
        Lane* saved = profile + gains.states * size;
        write_profile(gains, used, block, size, profile);
        std::fill_n(saved, size, 0);
        for (const PrefixPlan::Step step : plan.steps) {
            const Lane* from = saved + step.slot * size;
            Lane* to = saved + (step.slot + 1) * size;
            std::size_t t = step.begin;
            for (; t + 4 <= step.end; t += 4, from = to) advance<4>(step.sequence + t, profile, size, from, to);
            for (; t + 2 <= step.end; t += 2, from = to) advance<2>(step.sequence + t, profile, size, from, to);
            for (; t < step.end; ++t, from = to) advance<1>(step.sequence + t, profile, size, from, to);
            if (step.row == PrefixPlan::no_row) continue;
            const Distance own = gains.all_indels[rows[step.row]];
            Distance* row = tile[step.row] + first;
            for (std::size_t c = 0; c < lanes; ++c)
                row[c] = own + indels[c] - static_cast<Distance>(from[size - lanes + c]);
        }
    }
}

void match_tile(const Gains& gains, std::span<const Item> rows, std::span<const Item> columns, Tile& tile) {
    if (gains.largest_total <= UINT8_MAX) {
        match_in<std::uint8_t>(gains, rows, columns, tile);
    } else if (gains.largest_total <= INT16_MAX) {
        match_in<std::int16_t>(gains, rows, columns, tile);
    } else {
        match_in<std::int32_t>(gains, rows, columns, tile);
    }
}

}  // namespace pathmine::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pathmine {

HWY_EXPORT(match_tile);

OptimalMatching::OptimalMatching(const SequenceList& sequences, const Costs& costs, std::span<const double> indels)
    : gains_{sequences, costs.states, std::vector<Distance>(costs.cells.size()), {}, 0} {
    const auto longest = static_cast<double>(sequences.longest());
    const double largest_cost = std::ranges::max(costs.cells);
    // Between equal lengths, no alignment with an indel beats substituting everything once indels cost this much. A
    // prohibitive indel would otherwise use up the precision.
    const double useful = sequences.equal_lengths() ? std::ceil(largest_cost * longest / 2) : INFINITY;
    std::vector<double> values = costs.cells;
    for (const double indel : indels) values.push_back(std::min(indel, useful));
    const std::span<const double> capped = std::span(values).last(indels.size());
    scale_ = whole_number_scale(values, 2 * longest * std::ranges::max(capped), distance_limit - 2 * longest);

    const auto whole = [&](double cost) { return std::round(cost * scale_); };
    for (std::size_t a = 0; a < costs.states; ++a) {
        for (std::size_t b = 0; b < costs.states; ++b) {
            const double gain = whole(capped[a]) + whole(capped[b]) - whole(costs[a][b]);
            gains_.of_pair[a * costs.states + b] = static_cast<Distance>(std::max(0.0, gain));
        }
    }
    std::vector<Distance> whole_indels;
    for (const double indel : capped) whole_indels.push_back(static_cast<Distance>(whole(indel)));
    for (std::size_t i = 0; i < sequences.size(); ++i) {
        Distance total = 0;
        for (const State state : sequences[i]) total += whole_indels[state];
        gains_.all_indels.push_back(total);
    }
    gains_.largest_total = bound_ = 2 * std::ranges::max(gains_.all_indels);
}

void OptimalMatching::compute(std::span<const Item> rows, std::span<const Item> columns, Tile& tile) const {
    HWY_DYNAMIC_DISPATCH(match_tile)(gains_, rows, columns, tile);
}

}  // namespace pathmine
#endif
