#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "pathmine/analysis/context.hpp"
#include "pathmine/sequences/measures.hpp"

namespace pathmine {

struct MeasureSettings {
    Metric metric = Metric::lcs;
    std::string costs;  ///< A method, a number or a file; empty for the metric's default.
    std::string indel;  ///< A number, or "A=1,B=2"; empty for the default.
    Normalization normalize = Normalization::none;
    std::map<std::string, double> parameters;  ///< Those that were given.
    std::vector<double> cweight;
};
void declare(Settings& settings, MeasureSettings& measure);

struct Measure {
    std::unique_ptr<Dissimilarity> distances;
    std::string sentence;  ///< For the methods paragraph.
    FittedMeasure fitted;  ///< Store it, and `apply_measure` measures another cohort in the same way.
    bool floats = false;   ///< The distances are `float_distances`.
};

/// Distances that are only written out may be floats; any others are whole numbers.
enum class MeasureUse : std::uint8_t { analyse, write };

/// Reads or estimates the costs. Collective.
[[nodiscard]] Measure prepare_measure(const Sequences& sequences, const MeasureSettings& settings, Context& context,
                                      MeasureUse use = MeasureUse::analyse);

}  // namespace pathmine
