#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "pathmine/analysis/context.hpp"
#include "pathmine/data/episodes.hpp"

namespace pathmine {

inline constexpr std::size_t max_episode_variables = 500;

/// How to read a long table of readings, beside its id.
struct ReadingColumns {
    std::string time;
    std::string variable;
    std::string value;
    std::string admission;
    std::filesystem::path admissions;
    std::string missing;
};
void declare(Settings& settings, ReadingColumns& columns);

struct EpisodeInput {
    std::vector<std::filesystem::path> files;
    std::string id;
    ReadingColumns columns;
};
void declare(Settings& settings, EpisodeInput& input);

struct EpisodeSource {
    Episodes episodes;
    std::string id_column;
    std::vector<std::string> found;  ///< Every variable that the input names, sorted.
    std::vector<std::string> notes;  ///< What was assumed or left out, for the summary.
};

/// Reads `variables`, or all if that is empty, with the files' parts spread over ranks and threads. Collective.
[[nodiscard]] EpisodeSource read_episodes(const EpisodeInput& input, const std::vector<std::string>& variables,
                                          const EpisodeWindow& window, Context& context);

}  // namespace pathmine
