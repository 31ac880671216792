#pragma once

#include <cstdint>
#include <filesystem>

#include "pathmine/analysis/context.hpp"
#include "pathmine/analysis/episode_input.hpp"
#include "pathmine/analysis/sequence_input.hpp"

namespace pathmine {

/// The settings of all kinds of model. Each kind refuses those that are not its own.
struct AssignSettings {
    std::filesystem::path model;
    WideInput table;          ///< The files and the id serve every kind.
    SequenceInput sequences;  ///< Its layout alone.
    ReadingColumns readings;  ///< Its `time` also serves a long table of states.
    std::uint64_t similar = 0;
};
void declare(Settings& settings, AssignSettings& assign);

/// Applies the model in a run's folder, by its kind. Collective.
[[nodiscard]] Results run_assign(const AssignSettings& settings, Context& context);

}  // namespace pathmine
