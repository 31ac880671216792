#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

#include "pathmine/analysis/episode_input.hpp"
#include "pathmine/episodes/mixture.hpp"

namespace pathmine {

/// A table with a row for each episode.
struct EpisodeOutcomeInput {
    std::filesystem::path file;
    std::string outcome;
    std::string by;
    std::string patient;
    std::uint64_t folds = 5;
};

struct EpisodesSettings {
    EpisodeInput input;
    std::string variables;
    EpisodeWindow window;
    std::string ranges;
    bool keep_wild = false;
    CountRange k = {2, 10};
    MixtureOptions mixture;  ///< Its k and seed are ignored.
    bool tune = false;
    EpisodeOutcomeInput outcomes;
    std::uint64_t similar = 0;
};
void declare(Settings& settings, EpisodesSettings& episodes);

/// Clusters the episodes, cross-validates the outcome models and saves model.json. Collective.
[[nodiscard]] Results run_episodes(const EpisodesSettings& settings, Context& context);

}  // namespace pathmine
