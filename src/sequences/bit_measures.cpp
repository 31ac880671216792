#define HWY_WANT_AVX3_DL  // For its population count.
#include "sequences/bit_measures.hpp"

#include <hwy/aligned_allocator.h>

#include <algorithm>
#include <bit>

#include "sequences/prefix_plan.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sequences/bit_measures.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace pathmine::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// A block of columns, one in each lane of eight vectors: enough independent work to hide every latency.
template <class Word>
class ColumnBlock {
public:
    using Tag = hn::CappedTag<Word, 64 / sizeof(Word)>;
    using Vector = hn::Vec<Tag>;
    static constexpr Tag d{};
    static constexpr hn::Rebind<Distance, Tag> narrow{};
    static constexpr std::size_t lanes = hn::MaxLanes(d);
    static constexpr std::size_t vectors = 8;
    static constexpr std::size_t width = vectors * lanes;

    explicit ColumnBlock(const BitPlanes& source)
        : source_(source), planes_(hwy::AllocateAligned<Word>(source.words * source.planes * width)) {}

    void load(std::span<const Item> columns) {
        const std::size_t count = source_.words * source_.planes;
        for (std::size_t c = 0; c < width; ++c) {
            const Item item = columns[std::min(c, columns.size() - 1)];
            lengths_[c] = static_cast<Distance>(source_.sequences[item].size());
            for (std::size_t i = 0; i < count; ++i)
                planes_[i * width + c] = static_cast<Word>(source_.bits[item * count + i]);
        }
    }

    [[nodiscard]] Vector plane(std::size_t word, std::size_t number, std::size_t v) const {
        return hn::Load(d, &planes_[(word * source_.planes + number) * width + v * lanes]);
    }

    /// For each state and word, the periods that the columns spend in it.
    void write_masks(Word* masks) const {
        for (std::size_t state = 0; state < source_.states; ++state) {
            for (std::size_t word = 0; word < source_.words; ++word) {
                for (std::size_t v = 0; v < vectors; ++v, masks += lanes) {
                    Vector mask = plane(word, 0, v);
                    for (std::size_t p = 1; p < source_.planes; ++p) {
                        mask = hn::And(mask, hn::Xor(plane(word, p, v),
                                                     hn::Set(d, static_cast<Word>((state >> (p - 1) & 1U) - 1))));
                    }
                    hn::Store(mask, d, masks);
                }
            }
        }
    }

    static auto to_distances(Vector counts) {
        if constexpr (sizeof(Word) == sizeof(Distance)) {
            return counts;
        } else {
            return hn::TruncateTo(narrow, counts);
        }
    }

    /// The common length is the number of zeros among `bits`, of which `ones` are set.
    void write_lcs(Vector ones, std::size_t bits, std::size_t row_length, std::size_t v, Distance* row) const {
        const auto lengths = hn::Add(hn::LoadU(narrow, lengths_ + v * lanes),
                                     hn::Set(narrow, static_cast<Distance>(row_length - 2 * bits)));
        const auto set = to_distances(ones);
        hn::StoreU(hn::Add(lengths, hn::Add(set, set)), narrow, row + v * lanes);
    }

private:
    const BitPlanes& source_;
    hwy::AlignedFreeUniquePtr<Word[]> planes_;
    Distance lengths_[width] = {};
};

template <class Word>
void walk_one_word(const PrefixPlan& plan, const ColumnBlock<Word>& block, const Word* HWY_RESTRICT masks,
                   Word* HWY_RESTRICT saved, Tile& tile, std::size_t first_column) {
    using Block = ColumnBlock<Word>;
    constexpr auto d = Block::d;
    for (const PrefixPlan::Step step : plan.steps) {
        typename Block::Vector unmatched[Block::vectors];
        Word* slot = saved + step.slot * Block::width;
        for (std::size_t v = 0; v < Block::vectors; ++v) unmatched[v] = hn::Load(d, slot + v * Block::lanes);
        for (const State state : std::span(step.sequence + step.begin, step.sequence + step.end)) {
            const Word* mask = masks + state * Block::width;
            for (std::size_t v = 0; v < Block::vectors; ++v) {
                const auto matches = hn::And(unmatched[v], hn::Load(d, mask + v * Block::lanes));
                unmatched[v] = hn::Or(hn::Add(unmatched[v], matches), hn::Xor(unmatched[v], matches));
            }
        }
        if (step.row == PrefixPlan::no_row) {
            for (std::size_t v = 0; v < Block::vectors; ++v)
                hn::Store(unmatched[v], d, slot + Block::width + v * Block::lanes);
            continue;
        }
        Distance* row = tile[step.row] + first_column;
#pragma GCC unroll 8
        for (std::size_t v = 0; v < Block::vectors; ++v) {
            block.write_lcs(hn::PopulationCount(unmatched[v]), 8 * sizeof(Word), step.end, v, row);
        }
    }
}

using LongBlock = ColumnBlock<std::uint64_t>;

// Reads one state. Each word's top bit catches its carry.
HWY_INLINE void advance_words(std::size_t words, const std::uint64_t* mask, const std::uint64_t* from,
                              std::uint64_t* to) {
    constexpr auto d = LongBlock::d;
    const auto low_bits = hn::Set(d, ~std::uint64_t{0} >> 1U);
    LongBlock::Vector carries[LongBlock::vectors];
    for (auto& carry : carries) carry = hn::Zero(d);
    for (std::size_t word = 0; word < words; ++word) {
        for (std::size_t v = 0; v < LongBlock::vectors; ++v) {
            const std::size_t at = word * LongBlock::width + v * LongBlock::lanes;
            const auto unmatched = hn::Load(d, from + at);
            const auto matches = hn::And(unmatched, hn::Load(d, mask + at));
            const auto sum = hn::Add(hn::Add(unmatched, matches), carries[v]);
            carries[v] = hn::ShiftRight<63>(sum);
            hn::Store(hn::OrAnd(hn::Xor(unmatched, matches), sum, low_bits), d, to + at);
        }
    }
}

void walk_words(const PrefixPlan& plan, const LongBlock& block, std::size_t words, const std::uint64_t* masks,
                std::uint64_t* saved, Tile& tile, std::size_t first_column) {
    constexpr auto d = LongBlock::d;
    const std::size_t size = words * LongBlock::width;
    for (const PrefixPlan::Step step : plan.steps) {
        const std::uint64_t* from = saved + step.slot * size;
        std::uint64_t* to = saved + (step.slot + 1) * size;
        for (std::size_t t = step.begin; t < step.end; ++t, from = to)
            advance_words(words, masks + step.sequence[t] * size, from, to);
        for (std::size_t v = 0; v < LongBlock::vectors && step.row != PrefixPlan::no_row; ++v) {
            auto ones = hn::Zero(d);
            for (std::size_t at = v * LongBlock::lanes; at < size; at += LongBlock::width) {
                ones = hn::Add(ones, hn::PopulationCount(hn::Load(d, from + at)));
            }
            block.write_lcs(ones, 63 * words, step.end, v, tile[step.row] + first_column);
        }
    }
}

template <class Word>
void lcs_in(const BitPlanes& planes, std::span<const Item> rows, std::span<const Item> columns, Tile& tile) {
    const PrefixPlan plan(planes.sequences, rows);
    ColumnBlock<Word> block(planes);
    const std::size_t size = planes.words * block.width;
    const auto masks = hwy::AllocateAligned<Word>((planes.states + plan.slots + 1) * size);
    Word* saved = masks.get() + planes.states * size;
    std::fill_n(saved, size, ~Word{0} >> (64 - planes.word_bits));
    for (std::size_t first = 0; first < columns.size(); first += block.width) {
        block.load(columns.subspan(first));
        block.write_masks(masks.get());
        if (planes.words == 1) {
            walk_one_word(plan, block, masks.get(), saved, tile, first);
        } else if constexpr (sizeof(Word) == sizeof(std::uint64_t)) {
            walk_words(plan, block, planes.words, masks.get(), saved, tile, first);
        }
    }
}

void lcs_tile(const BitPlanes& planes, std::span<const Item> rows, std::span<const Item> columns, Tile& tile) {
    (planes.longest <= 32 ? lcs_in<std::uint32_t> : lcs_in<std::uint64_t>)(planes, rows, columns, tile);
}

void hamming_tile(const BitPlanes& planes, std::span<const Item> rows, std::span<const Item> columns, Tile& tile) {
    constexpr auto d = LongBlock::d;
    LongBlock block(planes);
    for (std::size_t first = 0; first < columns.size(); first += LongBlock::width) {
        block.load(columns.subspan(first));
        for (std::size_t r = 0; r < rows.size(); ++r) {
            const std::uint64_t* own = &planes.bits[rows[r] * planes.words * planes.planes];
            LongBlock::Vector counts[LongBlock::vectors];
            for (auto& count : counts) count = hn::Zero(d);
            for (std::size_t word = 0; word < planes.words; ++word, own += planes.planes) {
                LongBlock::Vector differ[LongBlock::vectors];
                for (auto& bits : differ) bits = hn::Zero(d);
                for (std::size_t p = 1; p < planes.planes; ++p) {
                    for (std::size_t v = 0; v < LongBlock::vectors; ++v) {
                        differ[v] = hn::Or(differ[v], hn::Xor(hn::Set(d, own[p]), block.plane(word, p, v)));
                    }
                }
#pragma GCC unroll 8
                for (std::size_t v = 0; v < LongBlock::vectors; ++v)
                    counts[v] = hn::Add(counts[v], hn::PopulationCount(differ[v]));
            }
            for (std::size_t v = 0; v < LongBlock::vectors; ++v) {
                hn::StoreU(LongBlock::to_distances(counts[v]), LongBlock::narrow,
                           tile[r] + first + v * LongBlock::lanes);
            }
        }
    }
}

}  // namespace pathmine::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pathmine {

HWY_EXPORT(lcs_tile);
HWY_EXPORT(hamming_tile);

BitPlanes::BitPlanes(const SequenceList& list, std::size_t state_count)
    : sequences(list),
      states(state_count),
      longest(list.longest()),
      word_bits(longest <= 64 ? 64 : 63),
      words(divide_up(longest, word_bits)),
      planes(1 + std::bit_width(state_count - 1)),
      bits(list.size() * words * planes) {
    for (std::size_t i = 0; i < list.size(); ++i) {
        for (std::size_t word = 0; word * word_bits < list[i].size(); ++word) {
            const Sequence rest = list[i].subspan(word * word_bits);
            for (std::size_t p = 0; p < planes; ++p) {
                std::uint64_t plane = 0;
                for (std::size_t t = 0; t < std::min(word_bits, rest.size()); ++t) {
                    plane |= ((2 * std::uint64_t{rest[t]} + 1) >> p & 1U) << t;
                }
                bits[(i * words + word) * planes + p] = plane;
            }
        }
    }
}

void BitMeasure::compute(std::span<const Item> rows, std::span<const Item> columns, Tile& tile) const {
    (kind_ == Kind::lcs ? HWY_DYNAMIC_DISPATCH(lcs_tile) : HWY_DYNAMIC_DISPATCH(hamming_tile))(planes_, rows, columns,
                                                                                               tile);
}

}  // namespace pathmine
#endif
