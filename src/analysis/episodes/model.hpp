#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "pathmine/analysis/assign.hpp"
#include "pathmine/analysis/saved_model.hpp"
#include "pathmine/episodes/mixture.hpp"
#include "pathmine/episodes/risk.hpp"

namespace pathmine::episodes {

inline constexpr const char* model_kind = "episodes";
inline constexpr std::uint64_t model_version = 1;

/// All that new episodes are scored by. It holds no id.
struct Model {
    EpisodeInput input = {};  ///< The names of the columns, and the missing markers; no file.
    std::vector<std::string> variables = {};
    EpisodeScale scale = {};
    Mixture mixture = {};
    std::optional<RiskModel> risk = {};
    std::vector<Mixture> ensemble = {};  ///< For similarity; may be empty.
};

[[nodiscard]] SavedModel to_saved(const Model& model);
[[nodiscard]] Model from_saved(const SavedModel& saved);

/// `pathmine assign` for this kind. Collective.
[[nodiscard]] Results assign(const SavedModel& saved, const AssignSettings& settings, Context& context);

}  // namespace pathmine::episodes
