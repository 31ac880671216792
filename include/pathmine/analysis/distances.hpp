#pragma once

#include "pathmine/analysis/measure_settings.hpp"
#include "pathmine/analysis/sequence_input.hpp"

namespace pathmine {

struct DistancesSettings {
    SequenceInput input;
    MeasureSettings measure;
};
void declare(Settings& settings, DistancesSettings& distances);

/// Streams the distances between all rows to /distances in results.h5, beside /ids.
[[nodiscard]] Results run_distances(const DistancesSettings& settings, Context& context);

}  // namespace pathmine
