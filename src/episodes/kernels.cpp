#include "episodes/kernels.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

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
/// Three rows of three vectors fill AVX2's registers.
constexpr std::size_t most_vectors = 3;

template <std::size_t Vectors>
void add_densities(const EpisodeBlock& block, const double* terms, std::size_t stride, double* HWY_RESTRICT scores) {
    const std::uint8_t* rows = block.rows.data();
    const double* values = block.values.data();
    for (const CellRun run : block.runs) {
        Vector term[3][Vectors];
        for (std::size_t power = 0; power < 3; ++power) {
            for (std::size_t j = 0; j < Vectors; ++j)
                term[power][j] = hn::LoadU(d, terms + (3 * std::size_t{run.cell} + power) * stride + j * lanes);
        }
        for (std::size_t i = run.begin; i < run.end; ++i) {
            const Vector y = hn::Set(d, values[i]);
            double* score = scores + rows[i] * stride;
            for (std::size_t j = 0; j < Vectors; ++j, score += lanes) {
                const Vector density = hn::MulAdd(hn::MulAdd(term[2][j], y, term[1][j]), y, term[0][j]);
                hn::StoreU(hn::Add(hn::LoadU(d, score), density), d, score);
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

void shares_of(const EpisodeBlock& block, const Densities& densities, double* shares, double* log_likelihoods) {
    const std::size_t stride = densities.stride;
    for (std::size_t row = 0; row < episodes_per_block; ++row)
        std::ranges::copy(densities.log_weights, shares + row * stride);
    for (std::size_t c = 0; c < stride; c += most_vectors * lanes) {
        const std::size_t left = (stride - c) / lanes;
        const auto add = left == 1 ? add_densities<1> : left == 2 ? add_densities<2> : add_densities<most_vectors>;
        add(block, densities.terms.data() + c, stride, shares + c);
    }
    normalise(shares, stride, log_likelihoods);
}

HWY_INLINE void add_fixed(Vector sum, double unit, std::uint64_t* total) {
    const hn::RebindToUnsigned<Tag> du;
    const auto fixed = hn::ConvertTo(hn::RebindToSigned<Tag>(), hn::Mul(sum, hn::Set(d, unit)));
    hn::StoreU(hn::Add(hn::LoadU(du, total), hn::BitCast(du, fixed)), du, total);
}

template <std::size_t Vectors>
void add_powers(const EpisodeBlock& block, const double* shares, const MomentTarget& target, std::size_t first) {
    const std::uint8_t* rows = block.rows.data();
    const double* values = block.values.data();
    const std::size_t stride = target.stride;
    for (const CellRun run : block.runs) {
        Vector sum[3][Vectors];
        for (std::size_t j = 0; j < Vectors; ++j) sum[0][j] = sum[1][j] = sum[2][j] = hn::Zero(d);
        for (std::size_t i = run.begin; i < run.end; ++i) {
            const Vector y = hn::Set(d, values[i]);
            const Vector square = hn::Mul(y, y);
            const double* share = shares + rows[i] * stride + first;
            for (std::size_t j = 0; j < Vectors; ++j) {
                const Vector q = hn::LoadU(d, share + j * lanes);
                sum[0][j] = hn::Add(sum[0][j], q);
                sum[1][j] = hn::MulAdd(q, y, sum[1][j]);
                sum[2][j] = hn::MulAdd(q, square, sum[2][j]);
            }
        }
        std::uint64_t* cell = target.cells + 2 * stride * run.cell + first;
        std::uint64_t* squares = target.squares + stride * (run.cell / target.bins) + first;
        for (std::size_t j = 0; j < Vectors; ++j) {
            add_fixed(sum[0][j], target.unit, cell + j * lanes);
            add_fixed(sum[1][j], target.unit, cell + stride + j * lanes);
            add_fixed(sum[2][j], target.unit, squares + j * lanes);
        }
    }
}

void moments_of(const EpisodeBlock& block, const double* shares, const MomentTarget& target) {
    for (std::size_t c = 0; c < target.stride; c += most_vectors * lanes) {
        const std::size_t left = (target.stride - c) / lanes;
        (left == 1 ? add_powers<1> : left == 2 ? add_powers<2> : add_powers<most_vectors>)(block, shares, target, c);
    }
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
      terms(3 * stride * (mixture.means.size() / mixture.k())) {
    const std::size_t k = mixture.k();
    for (std::size_t c = 0; c < k; ++c) {
        if (mixture.weights[c] > 0) log_weights[c] = std::log(mixture.weights[c]);
    }
    for (std::size_t i = 0; i < mixture.variances.size(); ++i) {
        const std::size_t c = i % k;
        const double precision = 1 / mixture.variances[i];
        const double peak = std::log(precision / (2 * std::numbers::pi)) / 2;
        for (std::size_t cell = i / k * bins, end = cell + bins; cell < end; ++cell) {
            const double mean = mixture.means[cell * k + c];
            double* term = &terms[3 * stride * cell + c];
            term[0] = peak - mean * mean * precision / 2;
            term[stride] = mean * precision;
            term[2 * stride] = -precision / 2;
        }
    }
}

void find_shares(const EpisodeBlock& block, const Densities& densities, double* shares, double* log_likelihoods) {
    HWY_DYNAMIC_DISPATCH(shares_of)(block, densities, shares, log_likelihoods);
}

void add_moments(const EpisodeBlock& block, const double* shares, const MomentTarget& target) {
    HWY_DYNAMIC_DISPATCH(moments_of)(block, shares, target);
}

}  // namespace pathmine::mixture
#endif
