#pragma once

#include <boost/align/aligned_allocator.hpp>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace pathmine::rules {

using Word = std::uint64_t;
inline constexpr std::size_t word_bits = 64;
/// Bitmaps are a whole number of these words long, which fills the widest vector.
inline constexpr std::size_t block_words = 8;
/// Aligned, so that no vector straddles two cache lines.
using Bitmaps = std::vector<Word, boost::alignment::aligned_allocator<Word, block_words * sizeof(Word)>>;

/// The loops that are compiled for each instruction set.
struct Kernels {
    /// Sorts distinct values below 2^31.
    void (*sort)(std::span<std::uint32_t> values);
    /// Turns 64 words of 64 bits about the diagonal.
    void (*transpose)(Word* square);
    void (*intersect)(const Word* a, const Word* b, std::size_t words, Word* both);
    std::uint32_t (*count_common)(const Word* a, const Word* b, std::size_t words);
    /// The set bits of each run; run i ends before bit `ends[i]`, and its count goes to `counts[places[i]]`.
    void (*count_runs)(const Word* bits, std::span<const std::uint32_t> ends, const std::uint32_t* places,
                       std::uint32_t* counts);
};
[[nodiscard]] Kernels best_kernels();

}  // namespace pathmine::rules
