#pragma once

#include <optional>

#include "pathmine/analysis/measure_settings.hpp"
#include "pathmine/analysis/saved_model.hpp"
#include "pathmine/analysis/sequence_input.hpp"
#include "pathmine/cluster/linkage.hpp"
#include "pathmine/cluster/representatives.hpp"

namespace pathmine {

/// The linkages, in the order of `Linkage`, and k-medoids.
enum class ClusterMethod : std::uint8_t { ward, ward_d, average, complete, single, pam };
/// The criteria, in the order of `Ranking`, and none.
enum class Representation : std::uint8_t { density, frequency, centrality, none };

/// How to cluster sequences, wherever they come from.
struct ClusterSettings {
    MeasureSettings measure;
    ClusterMethod method = ClusterMethod::ward;
    CountRange k = {2, 10};  ///< A range is clipped to the number of distinct sequences.
    std::uint64_t starts = 6;

    // These take more sweeps, and so are made on request.
    bool all_indices = false;
    Representation representatives = Representation::none;
    double radius = RepresentativeOptions{}.radius;
    double coverage = RepresentativeOptions{}.coverage;
    std::uint64_t bootstrap = 0;
    std::uint64_t null_cohorts = 0;
};
void declare(Settings& settings, ClusterSettings& cluster);

struct ClusterOutcome {
    Results results;        ///< On the coordinator; the estimate in a dry run.
    Labels cluster_of;      ///< By distinct sequence, from 0, on every rank; empty in a dry run.
    SavedModel model = {};  ///< For `save_model`, and so for `assign`; empty in a dry run.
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
