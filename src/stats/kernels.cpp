#include "stats/kernels.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "stats/kernels.cpp"
#include <hwy/foreach_target.h>
// The maths needs the target that the header above has chosen.
#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace pathmine::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// The compiler vectorises this for each target.
void add_multiple(const double* HWY_RESTRICT values, double factor, std::size_t count, double* HWY_RESTRICT sums) {
    for (std::size_t i = 0; i < count; ++i) sums[i] += factor * values[i];
}

void exponentiate_all(double* values, std::size_t count) {
    const hn::ScalableTag<double> d;
    const auto apply = [&](double* at) HWY_ATTR {
        const auto x = hn::Max(hn::LoadU(d, at), hn::Set(d, -700));
        hn::StoreU(hn::IfThenElse(hn::Gt(x, hn::Set(d, 300)), hn::Set(d, HUGE_VAL), hn::Exp(d, x)), d, at);
    };
    std::size_t i = 0;
    for (; i + hn::Lanes(d) <= count; i += hn::Lanes(d)) apply(values + i);
    std::array<double, hn::MaxLanes(d)> rest{};
    std::copy(values + i, values + count, rest.begin());
    apply(rest.data());
    std::copy_n(rest.begin(), count - i, values + i);
}

/// The sum of a[i] * b[i], in 16 interleaved parts whatever the width of a vector.
HWY_INLINE double dot(const double* a, const double* b, std::size_t count) {
    const hn::CappedTag<double, 4> d;
    const std::size_t whole = count / 16 * 16;
    std::array<double, 4> parts{};
    for (std::size_t lane = 0; lane < 4; lane += hn::Lanes(d)) {
        auto first = hn::Zero(d);
        auto second = first;
        auto third = first;
        auto fourth = first;
        for (std::size_t i = lane; i < whole; i += 16) {
            first = hn::MulAdd(hn::LoadU(d, a + i), hn::LoadU(d, b + i), first);
            second = hn::MulAdd(hn::LoadU(d, a + i + 4), hn::LoadU(d, b + i + 4), second);
            third = hn::MulAdd(hn::LoadU(d, a + i + 8), hn::LoadU(d, b + i + 8), third);
            fourth = hn::MulAdd(hn::LoadU(d, a + i + 12), hn::LoadU(d, b + i + 12), fourth);
        }
        hn::StoreU(hn::Add(hn::Add(first, second), hn::Add(third, fourth)), d, parts.data() + lane);
    }
    double sum = (parts[0] + parts[1]) + (parts[2] + parts[3]);
    for (std::size_t i = whole; i < count; ++i) sum += a[i] * b[i];
    return sum;
}

void add_dots(const Predictors& columns, std::span<const double> values, std::span<double> sums) {
    for (std::size_t c = 0; c < columns.size(); ++c) sums[c] += dot(columns[c].data(), values.data(), values.size());
}

void add_weighted_dots(const Predictors& columns, std::span<const double> weights, SquareMatrix& sums) {
    HWY_ALIGN std::array<double, block_rows> weighted;
    for (std::size_t first = 0; first < weights.size(); first += block_rows) {
        const std::size_t count = std::min(block_rows, weights.size() - first);
        for (std::size_t a = 0; a < columns.size(); ++a) {
            for (std::size_t i = 0; i < count; ++i) weighted[i] = weights[first + i] * columns[a][first + i];
            for (std::size_t b = 0; b <= a; ++b)
                sums(b, a) = sums(a, b) += dot(weighted.data(), columns[b].data() + first, count);
        }
    }
}

}  // namespace pathmine::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pathmine {

HWY_EXPORT(add_multiple);
HWY_EXPORT(exponentiate_all);
HWY_EXPORT(add_dots);
HWY_EXPORT(add_weighted_dots);

Predictors slice(const Predictors& columns, std::size_t first, std::size_t count) {
    Predictors parts = columns;
    for (auto& part : parts) part = part.subspan(first, count);
    return parts;
}

void combine(const Predictors& columns, std::span<const double> coefficients, std::span<double> sums) {
    std::ranges::fill(sums, 0.0);
    for (std::size_t c = 0; c < columns.size(); ++c)
        HWY_DYNAMIC_DISPATCH(add_multiple)(columns[c].data(), coefficients[c], sums.size(), sums.data());
}

void exponentiate(std::span<double> values) {
    HWY_DYNAMIC_DISPATCH(exponentiate_all)(values.data(), values.size());
}

void add_products(const Predictors& columns, std::span<const double> values, std::span<double> sums) {
    HWY_DYNAMIC_DISPATCH(add_dots)(columns, values, sums);
}

void add_cross_products(const Predictors& columns, std::span<const double> weights, SquareMatrix& sums) {
    HWY_DYNAMIC_DISPATCH(add_weighted_dots)(columns, weights, sums);
}

}  // namespace pathmine
#endif
