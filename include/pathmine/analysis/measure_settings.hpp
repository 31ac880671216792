#pragma once

#include <memory>
#include <optional>
#include <string>

#include "pathmine/analysis/context.hpp"
#include "pathmine/sequences/measures.hpp"

namespace pathmine {

struct MeasureSettings {
    Metric metric = Metric::lcs;
    std::string costs;  ///< "trate", a number or a file; empty for the metric's default.
    std::optional<double> indel;
    Normalization normalize = Normalization::none;
};
void declare(Settings& settings, MeasureSettings& measure);

struct Measure {
    std::unique_ptr<Dissimilarity> distances;
    std::string sentence;  ///< For the methods paragraph.
    FittedMeasure fitted;  ///< Store it, and `apply_measure` measures another cohort in the same way.
};

/// Reads or estimates the costs. Collective.
[[nodiscard]] Measure prepare_measure(const Sequences& sequences, const MeasureSettings& settings, Context& context);

}  // namespace pathmine
