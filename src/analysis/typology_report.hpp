#pragma once

#include "pathmine/cluster/typology.hpp"
#include "pathmine/data/sequences.hpp"
#include "pathmine/table/results.hpp"

namespace pathmine {

/// The tables and sections on a cohort's clusters.
[[nodiscard]] Results report_typology(const Sequences& sequences, const Typology& typology);

}  // namespace pathmine
