#pragma once

#include "analysis/sequence_charts.hpp"
#include "pathmine/cluster/typology.hpp"
#include "pathmine/data/sequences.hpp"
#include "pathmine/table/results.hpp"

namespace pathmine {

/// Each cluster's sequences, in the order of the tree's leaves.
[[nodiscard]] std::vector<SequenceGroup> cluster_groups(const Sequences& sequences, const Typology& typology);

/// The tables and sections on a cohort's clusters.
[[nodiscard]] Results report_typology(const Sequences& sequences, const Typology& typology, std::uint64_t min_cell);

}  // namespace pathmine
