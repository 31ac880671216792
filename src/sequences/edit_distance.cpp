#include "sequences/edit_distance.hpp"

#include <hwy/aligned_allocator.h>

#include <algorithm>
#include <cstdlib>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sequences/edit_distance.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace pathmine::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// What the recurrence needs beyond a gain for each pair of tokens.
enum class Extra : std::uint8_t { none, local_indels, stiffness };

constexpr std::size_t sweep_rows = 6;
constexpr std::size_t most_profile_bytes = 64U << 20U;

/// The tokens in a tile's rows, so that only those get a place in the profile.
struct UsedTokens {
    UsedTokens(const PrefixPlan& plan, std::size_t count) : place(count) {
        for (const PrefixPlan::Step& step : plan.steps) {
            for (std::size_t t = step.begin; t < step.end; ++t) place[TokenList::at(step.sequence, t)] = 1;
        }
        for (std::size_t token = 0; token < count; ++token) {
            if (std::exchange(place[token], static_cast<Token>(list.size())) != 0)
                list.push_back(static_cast<Token>(token));
        }
    }

    std::vector<Token> place;
    std::vector<Token> list;
};

/// The table of gains between one row at a time and a block of columns, one in each lane.
template <Extra Kind, class Lane>
class Matcher {
public:
    static constexpr hn::CappedTag<Lane, 64 / sizeof(Lane)> d{};
    static constexpr std::size_t lanes = hn::MaxLanes(d);
    static constexpr std::size_t planes = Kind == Extra::local_indels ? 3 : 1;

    Matcher(const Gains& gains, const UsedTokens& used, std::size_t slots, std::size_t longest)
        : gains_(gains),
          used_(used),
          memory_(hwy::AllocateAligned<Lane>((used.list.size() * planes + slots + 1) * longest * lanes)) {
        if constexpr (Kind == Extra::stiffness) {
            reach_ = gains.losses.size() - 2;
            const auto middle = static_cast<std::ptrdiff_t>(reach_ + sweep_rows);
            for (std::ptrdiff_t apart = -middle; apart <= middle; ++apart)
                losses_.push_back(static_cast<Lane>(gains.losses[std::min<std::size_t>(std::abs(apart), reach_ + 1)]));
        }
    }

    /// Writes the profile: for each token of the rows, its gains against each element of the columns.
    void load(std::span<const Item> columns) {
        length_ = gains_.tokens.longest(columns);
        places_.assign(length_ * planes * lanes, gains_.place(0, gains_.padding()));
        for (std::size_t c = 0; c < columns.size(); ++c) {
            const State* tokens = gains_.tokens.bytes[columns[c]].data();
            for (std::size_t i = 0, end = gains_.tokens.length(columns[c]) * planes; i < end; ++i)
                places_[i * lanes + c] = gains_.place(i % planes, TokenList::at(tokens, i / planes));
            indels_[c] = gains_.all_indels[columns[c]];
        }
        Lane* HWY_RESTRICT profile = memory_.get();
        for (const Token token : used_.list) {
            const Distance* row = gains_.row(token, places_, scratch_);
            for (const std::uint32_t place : std::span(places_)) *profile++ = static_cast<Lane>(row[place]);
        }
        saved_ = profile;
        std::fill_n(saved_, length_ * lanes, 0);
    }

    /// Returns the table's row after the step.
    HWY_INLINE const Lane* take(const PrefixPlan::Step& step) const {
        const Lane* from = saved_ + step.slot * length_ * lanes;
        Lane* to = saved_ + (step.slot + 1) * length_ * lanes;
        if (step.begin == step.end && step.row == PrefixPlan::no_row) std::copy_n(from, length_ * lanes, to);
        std::size_t t = step.begin;
        for (; t + sweep_rows <= step.end; t += sweep_rows, from = to) advance<sweep_rows>(step.sequence, t, from, to);
        for (; t + 3 <= step.end; t += 3, from = to) advance<3>(step.sequence, t, from, to);
        for (; t + 2 <= step.end; t += 2, from = to) advance<2>(step.sequence, t, from, to);
        for (; t < step.end; ++t, from = to) advance<1>(step.sequence, t, from, to);
        return from;
    }

    HWY_INLINE void write(const Lane* last_row, Item item, Distance* HWY_RESTRICT distances) const {
        const Distance own = gains_.all_indels[item];
        const Lane* best = last_row + (end_of(gains_.tokens.length(item)) - 1) * lanes;
        for (std::size_t c = 0; c < lanes; ++c) distances[c] = own + indels_[c] - static_cast<Distance>(best[c]);
    }

private:
    // Stiffness confines gains to a band. Left of it a cell equals the one above, and right of it the one before.
    [[nodiscard]] std::size_t begin_of(std::size_t row) const {
        return Kind == Extra::stiffness && row > reach_ ? std::min(row - reach_, length_ - 1) : 0;
    }
    [[nodiscard]] std::size_t end_of(std::size_t rows) const {
        return Kind == Extra::stiffness ? std::min(length_, rows + reach_) : length_;
    }

    /// Moves down `Rows` rows of the table in one sweep, so that the rows between stay in registers.
    template <std::size_t Rows>
    HWY_INLINE void advance(const State* tokens, std::size_t first, const Lane* from, Lane* to) const {
        const std::size_t begin = begin_of(first) * lanes;
        const std::size_t end = end_of(first + Rows) * lanes;
        auto corner = begin == 0 ? hn::Zero(d) : hn::Load(d, from + begin - lanes);
        if (begin > 0) hn::Store(corner, d, to + begin - lanes);
        const Lane* profiles[Rows];
        hn::Vec<decltype(d)> left[Rows];
        for (std::size_t r = 0; r < Rows; ++r) {
            profiles[r] = memory_.get() + used_.place[TokenList::at(tokens, first + r)] * places_.size();
            left[r] = corner;
        }
        // Rows below the band's end gain nothing, so any loss past the reach serves them.
        std::size_t loss = std::max(begin / lanes + reach_ + sweep_rows, first + Rows - 1) - first;
#pragma GCC unroll 2
        for (std::size_t at = begin; at < end; at += lanes, ++loss) {
            auto above = hn::Load(d, from + at);
            auto diagonal = corner;
            corner = above;
            for (std::size_t r = 0; r < Rows; ++r) {
                const Lane* gain = profiles[r] + at * planes;
                auto aligned = hn::Add(diagonal, hn::Load(d, gain));
                auto inserted = diagonal = left[r];
                if constexpr (Kind == Extra::stiffness) aligned = hn::Sub(aligned, hn::Set(d, losses_[loss - r]));
                if constexpr (Kind == Extra::local_indels) {
                    above = hn::Add(above, hn::Load(d, gain + lanes));
                    inserted = hn::Add(inserted, hn::Load(d, gain + 2 * lanes));
                }
                left[r] = above = hn::Max(above, hn::Max(inserted, aligned));
            }
            hn::Store(above, d, to + at);
        }
        for (std::size_t at = end; Kind == Extra::stiffness && at < end_of(first + Rows + sweep_rows) * lanes;
             at += lanes)
            hn::Store(left[Rows - 1], d, to + at);
    }

    const Gains& gains_;
    const UsedTokens& used_;
    hwy::AlignedFreeUniquePtr<Lane[]> memory_;  ///< The profile, then the saved rows.
    Lane* saved_ = nullptr;
    std::size_t length_ = 0;
    std::size_t reach_ = 0;     ///< The most periods across which a substitution can gain.
    std::vector<Lane> losses_;  ///< By column less row, from -(reach + sweep_rows) on.
    std::vector<std::uint32_t> places_;
    std::vector<Distance> scratch_;
    Distance indels_[lanes] = {};
};

template <Extra Kind, class Lane>
void match_in(const Gains& gains, std::span<const Item> rows, std::span<const Item> columns, Tile& tile,
              std::size_t first_row = 0) {
    using Table = Matcher<Kind, Lane>;
    const PrefixPlan plan = gains.tokens.plan(rows);
    const UsedTokens used(plan, gains.tokens.elements.size());
    const std::size_t longest = gains.tokens.longest(columns);
    if (rows.size() > 1 &&
        used.list.size() * Table::planes * longest * Table::lanes * sizeof(Lane) > most_profile_bytes) {
        const std::size_t half = rows.size() / 2;
        match_in<Kind, Lane>(gains, rows.first(half), columns, tile, first_row);
        return match_in<Kind, Lane>(gains, rows.subspan(half), columns, tile, first_row + half);
    }
    Table table(gains, used, plan.slots, longest);
    for (std::size_t first = 0; first < columns.size(); first += Table::lanes) {
        table.load(columns.subspan(first, std::min(Table::lanes, columns.size() - first)));
        for (const PrefixPlan::Step step : plan.steps) {
            const Lane* last = table.take(step);
            if (step.row != PrefixPlan::no_row) table.write(last, rows[step.row], tile[first_row + step.row] + first);
        }
    }
}

template <Extra Kind>
void match_signed(const Gains& gains, std::span<const Item> rows, std::span<const Item> columns, Tile& tile) {
    if (gains.largest_total <= INT16_MAX) return match_in<Kind, std::int16_t>(gains, rows, columns, tile);
    match_in<Kind, std::int32_t>(gains, rows, columns, tile);
}

void match_tile(const Gains& gains, std::span<const Item> rows, std::span<const Item> columns, Tile& tile) {
    if (gains.planes > 1) return match_signed<Extra::local_indels>(gains, rows, columns, tile);
    if (!gains.losses.empty()) return match_signed<Extra::stiffness>(gains, rows, columns, tile);
    if (gains.largest_total <= UINT8_MAX) return match_in<Extra::none, std::uint8_t>(gains, rows, columns, tile);
    match_signed<Extra::none>(gains, rows, columns, tile);
}

}  // namespace pathmine::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pathmine {

HWY_EXPORT(match_tile);

void EditDistance::compute(std::span<const Item> rows, std::span<const Item> columns, Tile& tile) const {
    gains_.tokens.fill_by_length(columns, tile, [&](std::span<const Item> sorted) {
        HWY_DYNAMIC_DISPATCH(match_tile)(gains_, rows, sorted, tile);
    });
}

}  // namespace pathmine
#endif
