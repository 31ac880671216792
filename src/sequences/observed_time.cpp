#include "sequences/observed_time.hpp"

#include <algorithm>
#include <cmath>

#include "pathmine/core/errors.hpp"
#include "sequences/position_costs.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sequences/observed_time.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace pathmine::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// Replaces sums by `factor` times their means, or times `otherwise` where there is nothing to average.
void average_tile(const Tile& counts, double factor, double otherwise, Tile& sums) {
    const hn::ScalableTag<double> d;
    const hn::Rebind<std::int32_t, decltype(d)> whole;
    for (std::size_t r = 0; r < sums.rows(); ++r) {
        for (std::size_t c = 0; c < sums.columns(); c += hn::Lanes(d)) {
            auto* cells = reinterpret_cast<std::int32_t*>(sums[r] + c);
            const auto count = hn::PromoteTo(d, hn::LoadU(whole, reinterpret_cast<const std::int32_t*>(counts[r] + c)));
            const auto mean = hn::IfThenElse(count == hn::Zero(d), hn::Set(d, otherwise),
                                             hn::PromoteTo(d, hn::LoadU(whole, cells)) / count);
            hn::StoreU(hn::DemoteTo(whole, mean * hn::Set(d, factor) + hn::Set(d, 0.5)), whole, cells);
        }
    }
}

}  // namespace pathmine::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pathmine {

HWY_EXPORT(average_tile);

namespace {

class MeanCosts final : public Dissimilarity {
public:
    MeanCosts(const SequenceList& sequences, const Costs& costs, const Costs& counted)
        : sums_(sequences, {&costs, 1}),
          counts_(sequences, {&counted, 1}),
          largest_(sums_.bound() / static_cast<double>(sequences.longest())),
          factor_(std::ldexp(1.0, std::ilogb(distance_limit / std::max(1.0, largest_)))) {}

    [[nodiscard]] std::size_t size() const override { return sums_.size(); }
    [[nodiscard]] Distance bound() const override { return distance_limit; }
    [[nodiscard]] double unit() const override { return sums_.unit() / factor_; }

private:
    void compute(std::span<const Item> rows, std::span<const Item> columns, Tile& tile) const override {
        thread_local Tile counts;
        counts_.fill(rows, columns, counts);
        sums_.fill(rows, columns, tile);
        HWY_DYNAMIC_DISPATCH(average_tile)(counts, factor_, largest_, tile);
    }

    PositionCosts sums_;
    PositionCosts counts_;
    double largest_;
    double factor_;
};

}  // namespace

std::unique_ptr<Dissimilarity> jointly_observed(const Sequences& sequences, const Costs& costs) {
    const auto is_observed = [&](std::size_t state) {
        return sequences.states[state] != missing_state && sequences.states[state] != "unobserved";
    };
    for (std::size_t i = 0; i < sequences.distinct.size(); ++i) {
        if (std::ranges::none_of(sequences.distinct[i], is_observed))
            throw InputError("some patients are observed in no period. Remove them, or use another --metric.");
    }
    Costs kept(costs.states + 1, costs.states + 1);
    Costs counted = kept;
    for (std::size_t i = 0; i < costs.states; ++i) {
        for (std::size_t j = 0; j < costs.states; ++j) {
            counted[i][j] = is_observed(i) && is_observed(j) ? 1 : 0;
            kept[i][j] = counted[i][j] * costs[i][j];
        }
    }
    return std::make_unique<MeanCosts>(padded(sequences.distinct, costs.states), kept, counted);
}

}  // namespace pathmine
#endif
