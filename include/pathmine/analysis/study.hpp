#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "pathmine/analysis/context.hpp"

namespace pathmine {

/// A command as a study's section may run it, on that section's own `input`.
struct StudyCommand {
    std::string name;
    const Settings* settings = nullptr;
    Analysis analysis;
};

/// Runs a study file, and returns a part for each section. Collective.
/// @throws InputError on a mistake in the file, before any records are read.
[[nodiscard]] std::vector<Results> run_study(const std::filesystem::path& file, std::span<const StudyCommand> commands,
                                             Context& context);

}  // namespace pathmine
