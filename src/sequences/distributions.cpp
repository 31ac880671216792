#include "sequences/distributions.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "pathmine/cluster/points.hpp"
#include "pathmine/core/errors.hpp"
#include "sequences/position_costs.hpp"

namespace pathmine {
namespace {

/// Turns an interval's shares into their inverses, and returns the largest term that two of its sequences can have.
double invert(std::span<double> shares) {
    for (double& share : shares) share = share > 0 ? 1 / share : 0;
    std::vector<double> rarest(shares.begin(), shares.end());
    rarest.push_back(0);
    std::ranges::sort(rarest, std::greater{});
    std::ranges::replace(shares, 0.0, rarest[0]);
    return rarest[0] + rarest[1];
}

// With one period to an interval each share is 0 or 1, so the term depends on the two states alone.
std::unique_ptr<Dissimilarity> period_by_period(const SequenceList& sequences, const StateTable& weights) {
    const std::size_t states = weights.states + (sequences.equal_lengths() ? 0 : 1);
    check_costs_by_period(sequences.longest(), states);
    std::vector<Costs> costs(sequences.longest(), Costs(states, states));
    for (std::size_t t = 0; t < costs.size(); ++t) {
        for (std::size_t i = 0; i < states; ++i) {
            const double own = i < weights.states ? weights[t][i] : 0;
            for (std::size_t j = 0; j < i; ++j) costs[t][i][j] = costs[t][j][i] = own + weights[t][j];
        }
    }
    return std::make_unique<RootOfPositionCosts>(padded(sequences, weights.states), costs);
}

}  // namespace

std::size_t step_of(const FittedMeasure& fitted) {
    return static_cast<std::size_t>(std::clamp<double>(fitted.value("step"), 1, max_periods));
}

StateTable distribution_weights(const Sequences& sequences, const DistributionOptions& options) {
    const StateTable by_period = state_distribution(sequences, item_range(0, sequences.distinct.size()));
    StateTable weights(divide_up(by_period.rows(), options.step), by_period.states);
    for (std::size_t t = 0; t < by_period.rows(); ++t) {
        for (std::size_t state = 0; state < weights.states; ++state)
            weights[t / options.step][state] += by_period[t][state];
    }
    weights = options.chi_square ? weights.shares() : StateTable(weights.rows(), weights.states, 1);
    for (std::size_t interval = 0; interval < weights.rows(); ++interval) {
        const double largest = options.chi_square ? invert(weights[interval]) : 2;
        for (double& weight : weights[interval])
            weight /= options.normalize ? largest * static_cast<double>(weights.rows()) : 1;
    }
    return weights;
}

std::unique_ptr<Dissimilarity> distribution_distances(const SequenceList& sequences, std::size_t step,
                                                      const StateTable& weights) {
    if (divide_up(sequences.longest(), step) > weights.rows())
        throw InputError(
            "these sequences are longer than those that the measure was fitted to. Give the same periods.");
    if (step == 1) return period_by_period(sequences, weights);
    const std::size_t dimensions = weights.cells.size();
    std::vector<double> points(sequences.size() * dimensions);
    for (std::size_t i = 0; i < sequences.size(); ++i) {
        const Sequence sequence = sequences[i];
        double* point = &points[i * dimensions];
        for (std::size_t t = 0; t < sequence.size(); ++t) ++point[t / step * weights.states + sequence[t]];
        for (std::size_t at = 0; at / weights.states * step < sequence.size(); ++at) {
            const std::size_t observed = std::min(step, sequence.size() - at / weights.states * step);
            point[at] = point[at] / static_cast<double>(observed) * std::sqrt(weights.cells[at]);
        }
    }
    return std::make_unique<PointDistances>(std::move(points), dimensions);
}

}  // namespace pathmine
