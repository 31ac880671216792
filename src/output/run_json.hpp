#pragma once

#include <chrono>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "pathmine/output/run_folder.hpp"

namespace pathmine::output {

inline constexpr const char* run_file = "run.json";

/// The text of run.json. It lists the run's other `files`, and adds the phase "write", which began at `write_start`.
[[nodiscard]] std::string run_json(const RunRecord& record, std::span<const std::filesystem::path> files,
                                   std::chrono::steady_clock::time_point write_start);

/// The files that the run in `folder` wrote, run.json last; nothing if the folder has no run.json of ours.
[[nodiscard]] std::optional<std::vector<std::filesystem::path>> files_of_run(const std::filesystem::path& folder);

}  // namespace pathmine::output
