#pragma once

#include <cstddef>
#include <memory>

#include "pathmine/cluster/dissimilarity.hpp"
#include "pathmine/sequences/fitted_measure.hpp"
#include "pathmine/sequences/summaries.hpp"

// Distances between the shares of time that two sequences spend in each state, in intervals of `step` periods.
namespace pathmine {

struct DistributionOptions {
    std::size_t step = 1;
    bool chi_square = false;  ///< Divide by the state's share in the cohort; one that it lacks counts as the rarest.
    bool normalize = false;   ///< Divide by each interval's largest term, and average over the intervals.
};

[[nodiscard]] std::size_t step_of(const FittedMeasure& fitted);

/// By interval and state, the factor of a squared difference in shares.
[[nodiscard]] StateTable distribution_weights(const Sequences& sequences, const DistributionOptions& options);

/// @throws InputError if the sequences outlast the weights.
[[nodiscard]] std::unique_ptr<Dissimilarity> distribution_distances(const SequenceList& sequences, std::size_t step,
                                                                    const StateTable& weights);

}  // namespace pathmine
