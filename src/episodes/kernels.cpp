#include "episodes/kernels.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <type_traits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "episodes/kernels.cpp"
#include <hwy/foreach_target.h>
// Only after foreach_target.h.
#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace pathmine::mixture::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Tag = hn::CappedTag<double, most_lanes>;
using Vector = hn::Vec<Tag>;
constexpr Tag d;
constexpr std::size_t lanes = hn::MaxLanes(d);
/// Four rows of three vectors, with their operands, fill AVX2's registers.
constexpr std::size_t most_vectors = 3;

/// Calls `pass(vectors, first cluster)` for stretches of a row, with their number of vectors as a constant.
template <std::size_t Vectors = most_vectors, class Pass>
HWY_INLINE void for_each_stretch(std::size_t stride, const Pass& pass, std::size_t c = 0) {
    for (; c + Vectors * lanes <= stride; c += Vectors * lanes) pass(std::integral_constant<std::size_t, Vectors>(), c);
    if constexpr (Vectors > 1) for_each_stretch<Vectors - 1>(stride, pass, c);
}

/// Adds a line in each value to its episode's scores. A run has `Rows` rows of terms: any constant, then the slope.
template <std::size_t Vectors, std::size_t Rows>
void add_terms(const EpisodeBlock& block, const double* terms, std::size_t stride, double* HWY_RESTRICT scores) {
    const std::uint8_t* rows = block.rows.data();
    const double* values = block.values.data();
    for (const CellRun run : block.runs) {
        Vector term[Rows][Vectors];
        for (std::size_t r = 0; r < Rows; ++r) {
            for (std::size_t j = 0; j < Vectors; ++j)
                term[r][j] = hn::LoadU(d, terms + (Rows * run.cell + r) * stride + j * lanes);
        }
        for (std::size_t i = run.begin; i < run.end; ++i) {
            const Vector y = hn::Set(d, values[i]);
            double* score = scores + rows[i] * stride;
            for (std::size_t j = 0; j < Vectors; ++j, score += lanes) {
                Vector sum = hn::LoadU(d, score);
                if constexpr (Rows == 2) sum = hn::Add(sum, term[0][j]);
                hn::StoreU(hn::MulAdd(term[Rows - 1][j], y, sum), d, score);
            }
        }
    }
}

/// Turns each row of log scores into shares that sum to 1.
void normalise(double* HWY_RESTRICT scores, std::size_t stride, double* HWY_RESTRICT log_likelihoods) {
    const Vector negligible = hn::Set(d, -60);  // Smaller shares become 0, because subnormal numbers are slow.
    for (std::size_t row = 0; row < episodes_per_block; ++row) {
        double* score = scores + row * stride;
        Vector highest = hn::LoadU(d, score);
        for (std::size_t c = lanes; c < stride; c += lanes) highest = hn::Max(highest, hn::LoadU(d, score + c));
        highest = hn::MaxOfLanes(d, highest);
        log_likelihoods[row] = hn::GetLane(highest);
        for (std::size_t c = 0; c < stride; c += lanes)
            hn::StoreU(hn::Sub(hn::LoadU(d, score + c), highest), d, score + c);
    }
    for (std::size_t i = 0; i < episodes_per_block * stride; i += lanes) {
        const Vector score = hn::Max(hn::LoadU(d, scores + i), negligible);
        hn::StoreU(hn::IfThenElseZero(hn::Gt(score, negligible), hn::Exp(d, score)), d, scores + i);
    }
    for (std::size_t row = 0; row < episodes_per_block; ++row) {
        double* share = scores + row * stride;
        double total = 0;
        for (std::size_t c = 0; c < stride; ++c) total += share[c];
        const Vector inverse = hn::Set(d, 1 / total);
        for (std::size_t c = 0; c < stride; c += lanes)
            hn::StoreU(hn::Mul(hn::LoadU(d, share + c), inverse), d, share + c);
        log_likelihoods[row] += std::log(total);
    }
}

void shares_of(const EpisodeGrid& grid, std::size_t block, const Densities& densities, double* shares,
               double* log_likelihoods) {
    const std::size_t stride = densities.stride;
    for (std::size_t row = 0; row < episodes_per_block; ++row)
        std::ranges::copy(densities.log_weights, shares + row * stride);
    for_each_stretch(stride, [&](auto vectors, std::size_t c) {
        add_terms<vectors, 2>(grid.blocks[block], &densities.cell_terms[c], stride, shares + c);
        add_terms<vectors, 1>(grid.squares[block], &densities.square_terms[c], stride, shares + c);
    });
    normalise(shares, stride, log_likelihoods);
}

HWY_INLINE void add_fixed(Vector sum, double unit, std::uint64_t* total) {
    const hn::RebindToUnsigned<Tag> du;
    const auto fixed = hn::ConvertTo(hn::RebindToSigned<Tag>(), hn::Mul(sum, hn::Set(d, unit)));
    hn::StoreU(hn::Add(hn::LoadU(du, total), hn::BitCast(du, fixed)), du, total);
}

/// Adds each run's sums to its `Rows` rows of totals: the shares if there are two, then the shares times the values.
template <std::size_t Vectors, std::size_t Rows>
void add_sums(const EpisodeBlock& block, const double* shares, std::size_t stride, double unit, std::uint64_t* totals) {
    const std::uint8_t* rows = block.rows.data();
    const double* values = block.values.data();
    using Sums = Vector[Rows][Vectors];
    const auto add = [&](std::size_t i, Sums & sums) HWY_ATTR __attribute__((always_inline)) {
        const Vector y = hn::Set(d, values[i]);
        for (std::size_t j = 0; j < Vectors; ++j) {
            const Vector share = hn::LoadU(d, shares + rows[i] * stride + j * lanes);
            if constexpr (Rows == 2) sums[0][j] = hn::Add(sums[0][j], share);
            sums[Rows - 1][j] = hn::MulAdd(share, y, sums[Rows - 1][j]);
        }
    };
    const auto finish = [&](CellRun run, Sums & sums) HWY_ATTR __attribute__((always_inline)) {
        for (std::size_t i = run.begin; i < run.end; ++i) add(i, sums);
        for (std::size_t r = 0; r < Rows; ++r) {
            for (std::size_t j = 0; j < Vectors; ++j)
                add_fixed(sums[r][j], unit, totals + (Rows * run.cell + r) * stride + j * lanes);
        }
    };
    // Two runs side by side, so that no sum has to wait for its last addition.
    for (std::size_t at = 0; at < block.runs.size(); at += 2) {
        CellRun one = block.runs[at];
        CellRun other = at + 1 < block.runs.size() ? block.runs[at + 1] : CellRun{};
        Sums of_one;
        Sums of_other;
        for (std::size_t r = 0; r < Rows; ++r) {
            for (std::size_t j = 0; j < Vectors; ++j) of_one[r][j] = of_other[r][j] = hn::Zero(d);
        }
        for (std::size_t both = std::min(one.end - one.begin, other.end - other.begin); both > 0; --both) {
            add(one.begin++, of_one);
            add(other.begin++, of_other);
        }
        finish(one, of_one);
        finish(other, of_other);
    }
}

void moments_of(const EpisodeGrid& grid, std::size_t block, const double* shares, const MomentTarget& target) {
    for_each_stretch(target.stride, [&](auto vectors, std::size_t c) {
        add_sums<vectors, 2>(grid.blocks[block], shares + c, target.stride, target.unit, target.cells + c);
        add_sums<vectors, 1>(grid.squares[block], shares + c, target.stride, target.unit, target.squares + c);
    });
}

}  // namespace pathmine::mixture::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pathmine::mixture {

HWY_EXPORT(shares_of);
HWY_EXPORT(moments_of);

Densities::Densities(const Mixture& mixture, std::size_t bins)
    : stride(stride_of(mixture.k())),
      log_weights(stride, -1e300),  // Padding and empty clusters never win.
      cell_terms(2 * stride * (mixture.means.size() / mixture.k())),
      square_terms(stride * (mixture.variances.size() / mixture.k())) {
    const std::size_t k = mixture.k();
    for (std::size_t c = 0; c < k; ++c) {
        if (mixture.weights[c] > 0) log_weights[c] = std::log(mixture.weights[c]);
    }
    for (std::size_t i = 0; i < mixture.variances.size(); ++i) {
        const std::size_t c = i % k;  // NOLINT(clang-analyzer-core.DivideZero): a mixture has a cluster.
        const double precision = 1 / mixture.variances[i];
        const double peak = std::log(precision / (2 * std::numbers::pi)) / 2;
        square_terms[i / k * stride + c] = -precision / 2;
        for (std::size_t cell = i / k * bins, end = cell + bins; cell < end; ++cell) {
            const double mean = mixture.means[cell * k + c];
            double* term = &cell_terms[2 * stride * cell + c];
            term[0] = peak - mean * mean * precision / 2;
            term[stride] = mean * precision;
        }
    }
}

void find_shares(const EpisodeGrid& grid, std::size_t block, const Densities& densities, double* shares,
                 double* log_likelihoods) {
    HWY_DYNAMIC_DISPATCH(shares_of)(grid, block, densities, shares, log_likelihoods);
}

void add_moments(const EpisodeGrid& grid, std::size_t block, const double* shares, const MomentTarget& target) {
    HWY_DYNAMIC_DISPATCH(moments_of)(grid, block, shares, target);
}

}  // namespace pathmine::mixture
#endif
