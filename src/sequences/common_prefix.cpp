#include "sequences/common_prefix.hpp"

#include <hwy/aligned_allocator.h>

#include <algorithm>

#include "sequences/prefix_plan.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sequences/common_prefix.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace pathmine::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::CappedTag<std::int16_t, 16> tag;
constexpr std::size_t lanes = hn::MaxLanes(tag);
constexpr std::size_t vectors = 8;
constexpr std::size_t width = vectors * lanes;

/// Lengthens the common prefixes that have come as far as the step. Most steps find none, and end at once.
HWY_INLINE void extend(const PrefixPlan::Step& step, const std::int16_t* states, const std::int16_t* from,
                       std::int16_t* to) {
    hn::Vec<decltype(tag)> common[vectors];
    for (std::size_t v = 0; v < vectors; ++v) common[v] = hn::Load(tag, from + v * lanes);
    for (std::size_t t = step.begin; t < step.end; ++t) {
        const auto period = hn::Set(tag, static_cast<std::int16_t>(t));
        const auto state = hn::Set(tag, step.sequence[t]);
        auto any = hn::Zero(tag);
        for (std::size_t v = 0; v < vectors; ++v) {
            const auto same = hn::Eq(hn::Load(tag, states + t * width + v * lanes), state);
            const auto grows = hn::VecFromMask(tag, hn::And(same, hn::Eq(common[v], period)));
            common[v] = hn::Sub(common[v], grows);
            any = hn::Or(any, grows);
        }
        if (hn::AllFalse(tag, hn::MaskFromVec(any))) break;
    }
    for (std::size_t v = 0; v < vectors; ++v) hn::Store(common[v], tag, to + v * lanes);
}

void prefix_tile(const SequenceList& sequences, std::span<const Item> rows, std::span<const Item> columns,
                 std::size_t longest, Tile& tile) {
    const PrefixPlan plan(sequences, rows);
    const auto states = hwy::AllocateAligned<std::int16_t>((longest + plan.slots + 1) * width);
    std::int16_t* saved = states.get() + longest * width;
    std::fill_n(saved, width, 0);
    Distance lengths[width] = {};
    for (std::size_t first = 0; first < columns.size(); first += width) {
        std::fill_n(states.get(), longest * width, -1);
        for (std::size_t c = 0; c < std::min(width, columns.size() - first); ++c) {
            const Sequence sequence = sequences[columns[first + c]];
            lengths[c] = static_cast<Distance>(sequence.size());
            for (std::size_t t = 0; t < sequence.size(); ++t) states[t * width + c] = sequence[t];
        }
        for (const PrefixPlan::Step step : plan.steps) {
            std::int16_t* common = saved + (step.slot + 1) * width;
            extend(step, states.get(), common - width, common);
            if (step.row == PrefixPlan::no_row) continue;
            Distance* row = tile[step.row] + first;
            for (std::size_t c = 0; c < width; ++c) row[c] = step.end + lengths[c] - 2 * common[c];
        }
    }
}

}  // namespace pathmine::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pathmine {

HWY_EXPORT(prefix_tile);

CommonPrefix::CommonPrefix(const SequenceList& sequences, bool from_the_end)
    : place_(sequences.size()), bound_(static_cast<Distance>(2 * sequences.longest())) {
    SequenceList read = sequences;
    std::vector<Item> order = item_range(0, read.size());
    if (from_the_end) {
        for (const Item i : order) std::ranges::reverse_copy(sequences[i], &read.cells[read.starts[i]]);
        std::ranges::sort(order,
                          [&](Item a, Item b) { return std::ranges::lexicographical_compare(read[a], read[b]); });
    }
    for (const Item i : order) {
        place_[i] = static_cast<Item>(sorted_.size());
        sorted_.push_back(read[i]);
    }
}

void CommonPrefix::compute(std::span<const Item> rows, std::span<const Item> columns, Tile& tile) const {
    const auto places = [&](std::span<const Item> items) {
        std::vector<Item> result(items.size());
        std::ranges::transform(items, result.begin(), [&](Item item) { return place_[item]; });
        return result;
    };
    HWY_DYNAMIC_DISPATCH(prefix_tile)(sorted_, places(rows), places(columns), bound_ / 2, tile);
}

}  // namespace pathmine
#endif
