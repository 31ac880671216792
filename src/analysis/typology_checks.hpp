#pragma once

#include "pathmine/analysis/cluster.hpp"
#include "pathmine/cluster/stability.hpp"

// Whether a typology is more than a way to cut noise. Both checks are collective.
namespace pathmine {

[[nodiscard]] Results check_by_bootstrap(const Sequences& sequences, const Dissimilarity& distances, const Cases& cases,
                                         const Typology& typology, const TypologyOptions& options,
                                         Replicates replicates, Executor& executor);

/// Compares the silhouettes with those of cohorts from one Markov chain, which has the data's transition rates in
/// each period but no types of patient.
[[nodiscard]] Results check_against_null(const Sequences& sequences, const Cases& cases, const Typology& typology,
                                         const TypologyOptions& options, const MeasureSettings& measure,
                                         Replicates replicates, Context& context);

}  // namespace pathmine
