#pragma once

#include <optional>

#include "pathmine/analysis/measure_settings.hpp"
#include "pathmine/analysis/sequence_input.hpp"
#include "pathmine/cluster/linkage.hpp"

namespace pathmine {

/// How to cluster sequences, wherever they come from.
struct ClusterSettings {
    MeasureSettings measure;
    Linkage method = Linkage::ward;
    CountRange k = {2, 10};  ///< A range is clipped to the number of distinct sequences.
};
void declare(Settings& settings, ClusterSettings& cluster);

struct ClusterOutcome {
    Results results;    ///< On the coordinator; the estimate in a dry run.
    Labels cluster_of;  ///< By distinct sequence, from 0, on every rank; empty in a dry run.
};

/// The typology of a cohort, with its tables and plots by cluster. Collective.
[[nodiscard]] ClusterOutcome cluster_sequences(const Sequences& sequences, const ClusterSettings& settings,
                                               bool sampling_weights, Context& context);

struct ClusterCommandSettings {
    SequenceInput input;
    ClusterSettings cluster;
};
void declare(Settings& settings, ClusterCommandSettings& command);

[[nodiscard]] Results run_cluster(const ClusterCommandSettings& settings, Context& context);

}  // namespace pathmine
