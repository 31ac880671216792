#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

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
    omspell,  ///< Optimal matching of spells: `expcost`, `tpow`.
    omloc,    ///< An indel costs less beside similar states (Hollister 2009): `expcost`, `context`.
    omslen,  ///< A period costs less in a long spell (Halpin 2010): `h`, and `link`, which is 1 for the geometric mean.
    omstran,   ///< Optimal matching of transitions: `otto`.
    twed,      ///< The time warp edit distance (Marteau 2009): `nu`, `h`.
    lcp,       ///< The two lengths less twice the longest common prefix.
    rlcp,      ///< The same with the suffix.
    chi2,      ///< Between the shares of each state in intervals of `step` periods, weighted by their rarity.
    euclid,    ///< The same, unweighted.
    nms,       ///< Between the counts of all subsequences.
    svrspell,  ///< Between those of spells, weighted by their durations: `tpow`.
    observed,  ///< The mean substitution cost over the periods in which both patients are observed.
};

/// Whether the metric's default substitution costs come from the transition rates. (With a constant 2, om is LCS.)
[[nodiscard]] constexpr bool substitutes_by_rates(Metric metric) {
    return metric == Metric::om || (metric >= Metric::omspell && metric <= Metric::twed);
}

/// TraMineR's, by its names. `automatic` picks the usual one for the metric.
enum class Normalization : std::uint8_t { none, automatic, maxlength, gmean, maxdist, yujianbo };

enum class CostMethod : std::uint8_t { unstated, trate, indelslog, indels, constant };

/// Joins the parts of a state that combines several channels, as in "on/off".
inline constexpr char channel_separator = '/';

struct MeasureOptions {
    Metric metric = Metric::lcs;
    std::optional<Costs> costs = {};   ///< If empty, `cost_method` finds them.
    std::optional<double> indel = {};  ///< By default that of `cost_method`, or else half the largest cost.
    Normalization normalization = Normalization::none;
    std::map<std::string, double> parameters = {};  ///< By the names that Metric lists. None is negative.
    CostMethod cost_method = CostMethod::unstated;
    double cval = 2;                        ///< The cost under `CostMethod::constant`.
    std::vector<double> state_indels = {};  ///< If given, one for each state, in place of `indel`.
    /// If given, a weight for each channel. Costs and indels are then found in each channel, and added up.
    std::vector<double> cweight = {};
};

/// By value of the enumerations.
[[nodiscard]] const std::vector<std::string>& metric_names();
[[nodiscard]] const std::vector<std::string>& normalization_names();

/// The settings, such as "indel" or "nu", that other metrics take and the one of this name does not.
[[nodiscard]] std::set<std::string> settings_foreign_to(const std::string& metric);

/// Settles every default, and estimates what the options leave to the cohort.
/// @throws InputError if an option does not apply to the metric.
[[nodiscard]] FittedMeasure fit_measure(const Sequences& sequences, const MeasureOptions& options);

/// The distances between the cohort's distinct sequences, which must outlive the result. Nothing is estimated from
/// them. Costs with few decimals are exact. Others are rounded, so that a distance is off by at most 2^-29 of the
/// largest possible one for each period.
/// @throws InputError if the cohort has other states than `fitted`, or lengths that the metric cannot compare, or if
/// whole numbers cannot hold its distances.
[[nodiscard]] std::unique_ptr<Dissimilarity> apply_measure(const Sequences& sequences, const FittedMeasure& fitted);

/// For `stream_pairs` alone: distances that span too many orders of magnitude for whole numbers, with the bits of a
/// 32-bit float in each cell. Null for any measure but nms and svrspell without normalisation.
[[nodiscard]] std::unique_ptr<Dissimilarity> float_distances(const Sequences& sequences, const FittedMeasure& fitted);

[[nodiscard]] inline std::unique_ptr<Dissimilarity> make_measure(const Sequences& sequences,
                                                                 const MeasureOptions& options) {
    return apply_measure(sequences, fit_measure(sequences, options));
}

}  // namespace pathmine
