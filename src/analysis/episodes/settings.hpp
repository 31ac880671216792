#pragma once

#include <string>
#include <vector>

#include "pathmine/analysis/episodes.hpp"

namespace pathmine::episodes {

/// Those of --variables; empty for all. @throws InputError
[[nodiscard]] std::vector<std::string> chosen_variables(const EpisodesSettings& settings);

/// For each variable of the episodes. @throws InputError if a setting names a variable that the input lacks.
[[nodiscard]] std::vector<StatedRange> stated_ranges(const EpisodesSettings& settings, const EpisodeSource& source);

}  // namespace pathmine::episodes
