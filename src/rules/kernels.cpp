#include "rules/kernels.hpp"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "rules/kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace pathmine::rules::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// A value's place is the number of smaller ones. On short baskets that beats sorting, whose branches are unpredictable.
void sort_values(std::span<std::uint32_t> values) {
    constexpr std::size_t most = 96;
    if (values.size() > most) return std::sort(values.begin(), values.end());
    const hn::CappedTag<std::int32_t, 16> d;
    const std::size_t lanes = hn::Lanes(d);
    HWY_ALIGN std::int32_t copy[most];
    HWY_ALIGN std::int32_t places[most];
    const std::size_t size = values.size();
    for (std::size_t i = 0; i < size; i += 2 * lanes) {
        hn::Store(hn::Zero(d), d, copy + i);
        hn::Store(hn::Zero(d), d, copy + i + lanes);
    }
    std::copy_n(values.data(), size, copy);
    for (std::size_t i = 0; i < size; i += 2 * lanes) {
        const auto low = hn::Load(d, copy + i);
        const auto high = hn::Load(d, copy + i + lanes);
        auto below_low = hn::Zero(d);
        auto below_high = hn::Zero(d);
        for (std::size_t j = 0; j < size; ++j) {
            const auto other = hn::Set(d, copy[j]);
            below_low = hn::Sub(below_low, hn::VecFromMask(d, hn::Lt(other, low)));
            below_high = hn::Sub(below_high, hn::VecFromMask(d, hn::Lt(other, high)));
        }
        hn::Store(below_low, d, places + i);
        hn::Store(below_high, d, places + i + lanes);
    }
    for (std::size_t i = 0; i < size; ++i) values[places[i]] = copy[i];
}

// Swaps the off-diagonal quarters of ever smaller squares.
template <int Half>
HWY_INLINE void swap_quarters(Word* square) {
    const hn::CappedTag<Word, Half> d;
    const auto mask = hn::Set(d, ~Word{0} / ((Word{1} << Half) + 1));
    for (Word* rows = square; rows < square + word_bits; rows += std::ptrdiff_t{2} * Half) {
        for (std::size_t i = 0; i < Half; i += hn::Lanes(d)) {
            const auto upper = hn::LoadU(d, rows + i);
            const auto lower = hn::LoadU(d, rows + i + Half);
            const auto change = hn::And(hn::Xor(hn::ShiftRight<Half>(upper), lower), mask);
            hn::StoreU(hn::Xor(upper, hn::ShiftLeft<Half>(change)), d, rows + i);
            hn::StoreU(hn::Xor(lower, change), d, rows + i + Half);
        }
    }
    if constexpr (Half > 1) swap_quarters<Half / 2>(square);
}

void transpose(Word* square) {
    swap_quarters<word_bits / 2>(square);
}

void intersect(const Word* a, const Word* b, std::size_t words, Word* both) {
    const hn::CappedTag<Word, block_words> d;
    for (std::size_t i = 0; i < words; i += hn::Lanes(d))
        hn::StoreU(hn::And(hn::LoadU(d, a + i), hn::LoadU(d, b + i)), d, both + i);
}

std::uint32_t count_common(const Word* a, const Word* b, std::size_t words) {
    const hn::CappedTag<Word, block_words> d;
    auto sum = hn::Zero(d);
    for (std::size_t i = 0; i < words; i += hn::Lanes(d))
        sum = hn::Add(sum, hn::PopulationCount(hn::And(hn::LoadU(d, a + i), hn::LoadU(d, b + i))));
    return static_cast<std::uint32_t>(hn::GetLane(hn::SumOfLanes(d, sum)));
}

void count_runs(const Word* bits, std::span<const std::uint32_t> ends, const std::uint32_t* places,
                std::uint32_t* counts) {
    std::size_t word = 0;
    std::size_t in_whole_words = 0;
    std::size_t before = 0;
    for (const std::uint32_t end : ends) {
        for (; word < end / word_bits; ++word) in_whole_words += __builtin_popcountll(bits[word]);
        const std::size_t rest = end % word_bits;
        const std::size_t upto =
            in_whole_words + (rest == 0 ? 0 : __builtin_popcountll(bits[word] << (word_bits - rest)));
        counts[*places++] = static_cast<std::uint32_t>(upto - before);
        before = upto;
    }
}

Kernels kernels() {
    return {sort_values, transpose, intersect, count_common, count_runs};
}

}  // namespace pathmine::rules::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pathmine::rules {

HWY_EXPORT(kernels);

Kernels best_kernels() {
    return HWY_DYNAMIC_DISPATCH(kernels)();
}

}  // namespace pathmine::rules
#endif
