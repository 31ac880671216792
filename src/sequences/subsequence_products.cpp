#include "sequences/subsequence_products.hpp"

#include <hwy/aligned_allocator.h>

#include <algorithm>
#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sequences/subsequence_products.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace pathmine::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::CappedTag<double, 8> tag;
constexpr std::size_t lanes = hn::MaxLanes(tag);

/// A cell of the table is four vectors of sums over the pairs of matching embeddings, the empty pair included. Untimed,
/// each counts them for other columns. Timed, they sum 1, the row's time, the column's time and the product of both.
constexpr std::size_t parts = 4;
constexpr std::size_t cell = parts * lanes;

/// A cell is its two neighbours less their overlap, plus the embeddings that end in both of its elements.
template <bool Timed>
HWY_INLINE void advance(State state, double time, const double* columns, std::size_t size, const double* from,
                        double* to) {
    const auto own_state = hn::Set(tag, state);
    const auto own = hn::Set(tag, time);
    hn::Vec<decltype(tag)> left[parts];
    hn::Vec<decltype(tag)> corner[parts];
    for (std::size_t p = 0; p < parts; ++p) left[p] = corner[p] = hn::Set(tag, Timed && p > 0 ? 0 : 1);
    for (std::size_t at = 0; at < size; at += cell) {
        hn::Vec<decltype(tag)> added[parts];
        for (auto& part : added) part = hn::Zero(tag);
        if constexpr (Timed) {
            const auto other = hn::Load(tag, columns + at + lanes);
            added[1] = own * corner[0];
            added[2] = other * corner[0];
            added[3] = (own * corner[2] + other * corner[1]) + (own * other) * corner[0];
        }
        for (std::size_t p = 0; p < parts; ++p) {
            const auto same = hn::Load(tag, columns + at + (Timed ? 0 : p * lanes)) == own_state;
            const auto above = hn::Load(tag, from + at + p * lanes);
            left[p] = Timed && p > 0 ? (above + left[p]) + hn::IfThenElse(same, added[p], hn::Neg(corner[p]))
                                     : (above + left[p]) - hn::IfThenZeroElse(same, corner[p]);
            corner[p] = above;
            hn::Store(left[p], tag, to + at + p * lanes);
        }
    }
}

/// Lays out the columns like a row of the table: their states and, if timed, their times after those.
void load_columns(const SubsequenceProducts& source, std::span<const Item> columns, std::size_t size, double* cells) {
    std::fill_n(cells, size, -1);
    for (std::size_t c = 0; c < columns.size(); ++c) {
        for (std::size_t t = 0; t < source.tokens.length(columns[c]); ++t) {
            const Token token = source.tokens.at(columns[c], t);
            cells[t * cell + c] = source.tokens.elements[token].state;
            if (!source.times.empty()) cells[t * cell + lanes + c] = source.times[token];
        }
    }
}

template <bool Timed>
void products_in(const SubsequenceProducts& source, std::span<const Item> rows, std::span<const Item> columns,
                 const SubsequenceProducts::Consumer& consume) {
    constexpr std::size_t width = Timed ? lanes : cell;
    const TokenList& tokens = source.tokens;
    const PrefixPlan plan = tokens.plan(rows);
    const auto memory = hwy::AllocateAligned<double>((plan.slots + 2) * tokens.longest(columns) * cell);
    for (std::size_t first = 0; first < columns.size(); first += width) {
        const std::span<const Item> block = columns.subspan(first, std::min(width, columns.size() - first));
        const std::size_t size = tokens.longest(block) * cell;
        load_columns(source, block, size, memory.get());
        double* saved = memory.get() + size;
        for (std::size_t at = 0; at < size; ++at) saved[at] = at % cell < width ? 1 : 0;
        std::size_t ends[width];  // Padding would add rounding errors, so each column is read at its own end.
        for (std::size_t c = 0; c < block.size(); ++c) ends[c] = tokens.length(block[c]) * cell - width + c;

        for (const PrefixPlan::Step step : plan.steps) {
            const double* from = saved + step.slot * size;
            double* to = saved + (step.slot + 1) * size;
            if (step.begin == step.end) std::copy_n(from, size, to);
            for (std::size_t t = step.begin; t < step.end; ++t, from = to) {
                const Token token = TokenList::at(step.sequence, t);
                advance<Timed>(tokens.elements[token].state, Timed ? source.times[token] : 0, memory.get(), size, from,
                               to);
            }
            if (step.row == PrefixPlan::no_row) continue;
            double products[width];
            for (std::size_t c = 0; c < block.size(); ++c) products[c] = to[ends[c]] - (Timed ? 0 : 1);
            consume(step.row, first, {products, block.size()});
        }
    }
}

void products_tile(const SubsequenceProducts& source, std::span<const Item> rows, std::span<const Item> columns,
                   const SubsequenceProducts::Consumer& consume) {
    (source.times.empty() ? products_in<false> : products_in<true>)(source, rows, columns, consume);
}

}  // namespace pathmine::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pathmine {

HWY_EXPORT(products_tile);

SubsequenceProducts::SubsequenceProducts(const SequenceList& sequences, std::optional<double> tpow)
    : tokens(sequences, tpow ? Reading::spells : Reading::periods) {
    if (!tpow) return;
    for (const Element spell : tokens.elements) times.push_back(std::pow(spell.duration, *tpow));
}

void SubsequenceProducts::compute(std::span<const Item> rows, std::span<const Item> columns,
                                  const Consumer& consume) const {
    HWY_DYNAMIC_DISPATCH(products_tile)(*this, rows, columns, consume);
}

}  // namespace pathmine
#endif
