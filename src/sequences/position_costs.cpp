#include "sequences/position_costs.hpp"

#include <hwy/aligned_allocator.h>

#include <algorithm>
#include <cmath>
#include <type_traits>

#include "pathmine/core/errors.hpp"
#include "sequences/prefix_plan.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sequences/position_costs.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace pathmine::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <class Cell>
using Tag = hn::CappedTag<Cell, 64 / sizeof(Cell)>;
constexpr std::size_t vectors = 8;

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

template <class Cell, std::size_t Width>
void write_profile(const PositionTable<Cell>& table, const Visits& visits, std::span<const Item> columns,
                   Cell* profile) {
    const State* sequences[Width];
    for (std::size_t c = 0; c < Width; ++c)
        sequences[c] = table.sequences[columns[std::min(c, columns.size() - 1)]].data();
    State theirs[Width];
    for (std::size_t t = 0; t < visits.place.size() / table.states; ++t) {
        for (std::size_t c = 0; c < Width; ++c) theirs[c] = sequences[c][t];
        for (std::size_t state = 0; state < table.states; ++state) {
            const std::uint32_t place = visits.place[t * table.states + state];
            if (place == UINT32_MAX) continue;
            const Cell* costs = &table.costs[t * table.period_stride + state * table.states];
            for (std::size_t c = 0; c < Width; ++c) profile[place * Width + c] = costs[theirs[c]];
        }
    }
}

template <class Cell>
HWY_INLINE void write_sums(hn::Vec<Tag<Cell>> sums, double scale, Distance* row) {
    constexpr Tag<Cell> tag;
    constexpr hn::Rebind<std::int32_t, Tag<Cell>> whole;
    auto* cells = reinterpret_cast<std::int32_t*>(row);
    if constexpr (std::is_integral_v<Cell>) {
        hn::StoreU(sums, whole, cells);
    } else {
        hn::StoreU(hn::DemoteTo(whole, hn::Sqrt(sums) * hn::Set(tag, scale) + hn::Set(tag, 0.5)), whole, cells);
    }
}

template <class Cell>
void add_up(const PositionTable<Cell>& table, std::span<const Item> rows, std::span<const Item> columns, Tile& tile) {
    constexpr Tag<Cell> tag;
    constexpr std::size_t lanes = hn::MaxLanes(tag);
    constexpr std::size_t width = vectors * lanes;
    const PrefixPlan plan(table.sequences, rows);
    const Visits visits(plan, table.sequences[0].size(), table.states);
    const auto profile = hwy::AllocateAligned<Cell>((visits.count + plan.slots) * width);
    Cell* saved = profile.get() + visits.count * width;
    std::fill_n(saved, width, 0);
    for (std::size_t first = 0; first < columns.size(); first += width) {
        write_profile<Cell, width>(table, visits, columns.subspan(first), profile.get());
        for (const PrefixPlan::Step step : plan.steps) {
            Cell* slot = saved + step.slot * width;
            hn::Vec<Tag<Cell>> sums[vectors];
            for (std::size_t v = 0; v < vectors; ++v) sums[v] = hn::Load(tag, slot + v * lanes);
            for (std::size_t t = step.begin; t < step.end; ++t) {
                const Cell* costs = &profile[visits.place[t * table.states + step.sequence[t]] * width];
                for (std::size_t v = 0; v < vectors; ++v) sums[v] = hn::Add(sums[v], hn::Load(tag, costs + v * lanes));
            }
            if (step.row == PrefixPlan::no_row) {
                for (std::size_t v = 0; v < vectors; ++v) hn::Store(sums[v], tag, slot + width + v * lanes);
                continue;
            }
            Distance* row = tile[step.row] + first;
#pragma GCC unroll 8
            for (std::size_t v = 0; v < vectors; ++v) write_sums<Cell>(sums[v], table.scale, row + v * lanes);
        }
    }
}

void sum_tile(const PositionTable<std::int32_t>& table, std::span<const Item> rows, std::span<const Item> columns,
              Tile& tile) {
    add_up(table, rows, columns, tile);
}

void root_tile(const PositionTable<double>& table, std::span<const Item> rows, std::span<const Item> columns,
               Tile& tile) {
    add_up(table, rows, columns, tile);
}

}  // namespace pathmine::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pathmine {

HWY_EXPORT(sum_tile);
HWY_EXPORT(root_tile);

namespace {

PositionTable<double> tabulate(SequenceList sequences, std::span<const Costs> costs) {
    PositionTable<double> table{
        std::move(sequences), costs.front().states, costs.size() == 1 ? 0 : costs.front().cells.size(), {}};
    for (const Costs& of_period : costs)
        table.costs.insert(table.costs.end(), of_period.cells.begin(), of_period.cells.end());
    return table;
}

template <class Cell>
Cell largest_sum(const PositionTable<Cell>& table) {
    Cell sum = 0;
    for (std::size_t t = 0; t < table.sequences[0].size(); ++t)
        sum += std::ranges::max(std::span(table.costs).subspan(t * table.period_stride, table.states * table.states));
    return sum;
}

PositionTable<std::int32_t> in_whole_numbers(PositionTable<double> real) {
    const std::size_t periods = real.sequences[0].size();
    const double scale =
        whole_number_scale(real.costs, largest_sum(real), static_cast<double>(distance_limit - periods));
    PositionTable<std::int32_t> table{std::move(real.sequences), real.states, real.period_stride, {}, scale};
    for (const double cost : real.costs) table.costs.push_back(static_cast<std::int32_t>(std::round(cost * scale)));
    return table;
}

}  // namespace

PositionCosts::PositionCosts(SequenceList sequences, std::span<const Costs> costs)
    : table_(in_whole_numbers(tabulate(std::move(sequences), costs))), bound_(largest_sum(table_)) {}

void PositionCosts::compute(std::span<const Item> rows, std::span<const Item> columns, Tile& tile) const {
    HWY_DYNAMIC_DISPATCH(sum_tile)(table_, rows, columns, tile);
}

RootOfPositionCosts::RootOfPositionCosts(SequenceList sequences, std::span<const Costs> costs)
    : table_(tabulate(std::move(sequences), costs)) {
    const double largest = std::sqrt(largest_sum(table_));
    if (largest > 0) table_.scale = std::ldexp(1.0, std::ilogb(distance_limit / largest));
}

void RootOfPositionCosts::compute(std::span<const Item> rows, std::span<const Item> columns, Tile& tile) const {
    HWY_DYNAMIC_DISPATCH(root_tile)(table_, rows, columns, tile);
}

SequenceList padded(const SequenceList& sequences, std::size_t filler) {
    if (sequences.equal_lengths()) return sequences;
    if (filler >= max_states) {
        throw InputError("with unequal lengths, this metric takes at most {} states. Merge two of them.",
                         max_states - 1);
    }
    SequenceList result;
    std::vector<State> row(sequences.longest());
    for (std::size_t i = 0; i < sequences.size(); ++i) {
        std::fill(std::ranges::copy(sequences[i], row.begin()).out, row.end(), static_cast<State>(filler));
        result.push_back(row);
    }
    return result;
}

void check_costs_by_period(std::size_t periods, std::size_t states) {
    if (periods * states * states > 1U << 25U) {
        throw InputError(
            "this metric needs a cost for each period and two states, and {} periods with {} states pass the limit of "
            "33 million. Use longer periods or fewer states.",
            periods, states);
    }
}

}  // namespace pathmine
#endif
