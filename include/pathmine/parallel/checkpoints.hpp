#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "pathmine/core/bytes.hpp"

namespace pathmine {

struct CheckpointOptions {
    std::filesystem::path folder;  ///< Made when first needed.
    /// All that the results depend on besides the input files: the version, the command and its settings.
    std::string identity;
    /// The files read so far. Saved work is taken up only while each still has the same content.
    std::function<std::vector<std::filesystem::path>()> inputs = [] { return std::vector<std::filesystem::path>{}; };
    double every_seconds = 120;             ///< Longer if saving would take over 2.5% of the time.
    std::optional<double> time_limit = {};  ///< Seconds from the start of the process; the run stops a little before.
};

/// What a job's tasks build up, so that the job can be saved half done and go on with any number of ranks.
struct PartialResult {
    /// Collective: moves each rank's part to the coordinator, and leaves the others ready to add more.
    std::function<void()> gather;
    /// On the coordinator: saves it, or loads it before any task has run. Loading may throw std::runtime_error before
    /// it has changed anything; the job then starts afresh.
    Transfer transfer;
};

/// From now on, SIGUSR1 and SIGTERM ask for a checkpoint and a stop.
void catch_stop_signals();

/// What those signals do. It holds until a run has stopped for it.
void request_stop();

}  // namespace pathmine
