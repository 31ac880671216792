#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "pathmine/cluster/dissimilarity.hpp"
#include "pathmine/data/sequences.hpp"
#include "pathmine/sequences/costs.hpp"
#include "pathmine/sequences/fitted_measure.hpp"

namespace pathmine {

enum class Metric : std::uint8_t {
    lcs,      ///< The two lengths less twice the longest common subsequence.
    om,       ///< Optimal matching: the least cost of insertions, deletions and substitutions.
    hamming,  ///< Substitutions only, for equal lengths.
    dhd,      ///< Dynamic Hamming (Lesnard 2010): costs vary with the period.
};

/// TraMineR's, by its names. `automatic` is gmean for LCS and maxlength for the others.
enum class Normalization : std::uint8_t { none, automatic, maxlength, gmean, maxdist, yujianbo };

struct MeasureOptions {
    Metric metric = Metric::lcs;
    /// For `om`, whose default is transition rates (a constant 2 would be LCS), and for `hamming`, whose default is 1.
    std::optional<Costs> costs = {};
    std::optional<double> indel = {};  ///< For `om`; half the largest cost by default.
    Normalization normalization = Normalization::none;
};

/// By value of the enumerations.
[[nodiscard]] const std::vector<std::string>& metric_names();
[[nodiscard]] const std::vector<std::string>& normalization_names();

/// Settles every default, and estimates what the options leave to the cohort.
/// @throws InputError if an option does not apply to the metric.
[[nodiscard]] FittedMeasure fit_measure(const Sequences& sequences, const MeasureOptions& options);

/// The distances between the cohort's distinct sequences, which must outlive the result. Nothing is estimated from
/// them. Costs with few decimals are exact. Others are rounded, so that a distance is off by at most 2^-29 of the
/// largest possible one for each period.
/// @throws InputError if the cohort has other states than `fitted`, or lengths that the metric cannot compare.
[[nodiscard]] std::unique_ptr<Dissimilarity> apply_measure(const Sequences& sequences, const FittedMeasure& fitted);

[[nodiscard]] inline std::unique_ptr<Dissimilarity> make_measure(const Sequences& sequences,
                                                                 const MeasureOptions& options) {
    return apply_measure(sequences, fit_measure(sequences, options));
}

}  // namespace pathmine
