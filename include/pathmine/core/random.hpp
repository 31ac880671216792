#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

namespace pathmine {

/// A counter-based stream (Philox; Salmon et al. 2011). Its numbers depend on the three keys alone, so work that is
/// keyed on a replicate and a canonical row gives the same result on any rank or thread.
class RandomStream {
public:
    explicit RandomStream(std::uint64_t seed, std::uint64_t replicate = 0, std::uint64_t row = 0)
        : seed_(seed), replicate_(replicate), row_(row) {}

    std::uint64_t bits() {
        if (drawn_ % block_.size() == 0) refill();
        return block_[drawn_++ % block_.size()];
    }
    /// In [0, 1).
    double uniform() { return static_cast<double>(bits() >> 11U) * 0x1p-53; }
    /// A whole number in [0, limit), without bias.
    std::uint64_t below(std::uint64_t limit);
    /// Standard normal.
    double normal();
    /// An index, drawn in proportion to `weights`.
    std::size_t choose(std::span<const double> weights);

    template <class Range>
    void shuffle(Range& values) {
        for (std::size_t i = values.size(); i > 1; --i) std::swap(values[i - 1], values[below(i)]);
    }

private:
    void refill();

    std::uint64_t seed_;
    std::uint64_t replicate_;
    std::uint64_t row_;
    std::uint64_t drawn_ = 0;
    std::array<std::uint64_t, 4> block_{};
};

}  // namespace pathmine
