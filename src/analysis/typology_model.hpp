#pragma once

#include <cstdint>
#include <string_view>

#include "pathmine/analysis/assign.hpp"
#include "pathmine/analysis/measure_settings.hpp"
#include "pathmine/analysis/saved_model.hpp"
#include "pathmine/cluster/typology.hpp"

// A typology as its measure, its medoids and the distance from each beyond which a patient fits poorly.
namespace pathmine {

inline constexpr std::string_view typology_kind = "typology";
inline constexpr std::uint64_t typology_version = 1;

/// Collective.
[[nodiscard]] SavedModel typology_model(const Sequences& sequences, const Measure& measure, const Weights& weights,
                                        const Typology& typology, Executor& executor);

/// Gives each patient the cluster of the nearest medoid. Collective.
[[nodiscard]] Results assign_to_typology(const SavedModel& model, const AssignSettings& settings, Context& context);

}  // namespace pathmine
