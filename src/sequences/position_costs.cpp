#include "sequences/position_costs.hpp"

#include <hwy/aligned_allocator.h>

#include <algorithm>
#include <cmath>

#include "sequences/prefix_plan.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sequences/position_costs.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace pathmine::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::CappedTag<std::int32_t, 16> tag;
constexpr std::size_t lanes = hn::MaxLanes(tag);
constexpr std::size_t vectors = 8;
constexpr std::size_t width = vectors * lanes;

/// Numbers the states that the rows take at each period, so that only those get a place in the profile.
struct Visits {
    Visits(const PrefixPlan& plan, std::size_t periods, std::size_t states) : place(periods * states, UINT32_MAX) {
        for (const PrefixPlan::Step& step : plan.steps) {
            for (std::size_t t = step.begin; t < step.end; ++t) place[t * states + step.sequence[t]] = 0;
        }
        for (std::uint32_t& number : place) number = number == 0 ? count++ : number;
    }

    std::vector<std::uint32_t> place;  ///< By period and state.
    std::uint32_t count = 0;
};

void write_profile(const PositionCosts::Table& table, const Visits& visits, std::span<const Item> columns,
                   std::int32_t* profile) {
    const State* sequences[width];
    for (std::size_t c = 0; c < width; ++c)
        sequences[c] = table.sequences[columns[std::min(c, columns.size() - 1)]].data();
    State theirs[width];
    for (std::size_t t = 0; t < visits.place.size() / table.states; ++t) {
        for (std::size_t c = 0; c < width; ++c) theirs[c] = sequences[c][t];
        for (std::size_t state = 0; state < table.states; ++state) {
            const std::uint32_t place = visits.place[t * table.states + state];
            if (place == UINT32_MAX) continue;
            const Distance* costs = &table.costs[t * table.period_stride + state * table.states];
            for (std::size_t c = 0; c < width; ++c)
                profile[place * width + c] = static_cast<std::int32_t>(costs[theirs[c]]);
        }
    }
}

void position_tile(const PositionCosts::Table& table, std::span<const Item> rows, std::span<const Item> columns,
                   Tile& tile) {
    const PrefixPlan plan(table.sequences, rows);
    const Visits visits(plan, table.sequences[0].size(), table.states);
    const auto profile = hwy::AllocateAligned<std::int32_t>((visits.count + plan.slots) * width);
    std::int32_t* saved = profile.get() + visits.count * width;
    std::fill_n(saved, width, 0);
    for (std::size_t first = 0; first < columns.size(); first += width) {
        write_profile(table, visits, columns.subspan(first), profile.get());
        for (const PrefixPlan::Step step : plan.steps) {
            hn::Vec<decltype(tag)> sums[vectors];
            for (std::size_t v = 0; v < vectors; ++v) sums[v] = hn::Load(tag, saved + step.slot * width + v * lanes);
            for (std::size_t t = step.begin; t < step.end; ++t) {
                const std::int32_t* costs = &profile[visits.place[t * table.states + step.sequence[t]] * width];
                for (std::size_t v = 0; v < vectors; ++v) sums[v] = hn::Add(sums[v], hn::Load(tag, costs + v * lanes));
            }
            std::int32_t* to = step.row == PrefixPlan::no_row ? saved + (step.slot + 1) * width
                                                              : reinterpret_cast<std::int32_t*>(tile[step.row] + first);
            for (std::size_t v = 0; v < vectors; ++v) hn::StoreU(sums[v], tag, to + v * lanes);
        }
    }
}

}  // namespace pathmine::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pathmine {

HWY_EXPORT(position_tile);

PositionCosts::PositionCosts(const SequenceList& sequences, std::span<const Costs> costs)
    : table_{sequences, costs.front().states, costs.size() == 1 ? 0 : costs.front().cells.size(), {}} {
    const std::size_t periods = sequences.longest();
    std::vector<double> values;
    for (const Costs& of_period : costs) values.insert(values.end(), of_period.cells.begin(), of_period.cells.end());
    scale_ = whole_number_scale(values, std::ranges::max(values) * static_cast<double>(periods),
                                static_cast<double>(distance_limit - periods));
    for (const double cost : values) table_.costs.push_back(static_cast<Distance>(std::round(cost * scale_)));
    for (std::size_t t = 0; t < periods; ++t) {
        bound_ +=
            std::ranges::max(std::span(table_.costs).subspan(t * table_.period_stride, costs.front().cells.size()));
    }
}

void PositionCosts::compute(std::span<const Item> rows, std::span<const Item> columns, Tile& tile) const {
    HWY_DYNAMIC_DISPATCH(position_tile)(table_, rows, columns, tile);
}

}  // namespace pathmine
#endif
