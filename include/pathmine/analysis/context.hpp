#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "pathmine/analysis/settings.hpp"
#include "pathmine/parallel/executor.hpp"
#include "pathmine/table/reader.hpp"
#include "pathmine/table/results.hpp"

namespace pathmine {

class RunFolder;

/// The settings that every command takes.
struct RunSettings {
    std::filesystem::path out;
    bool overwrite = false;
    std::uint64_t threads = 0;
    std::uint64_t memory_bytes = 0;
    std::uint64_t seed = 1;
    bool dry_run = false;
    std::uint64_t min_cell = 11;
    bool quiet = false;
    std::optional<double> time_limit = {};  ///< In seconds.
    double checkpoint_every = 120;
    ReadOptions reading = {};
};
void declare(Settings& settings, RunSettings& run);

/// What an analysis works with. Every rank has one.
struct Context {
    Executor& executor;
    RunSettings run = {};
    RunFolder* folder = nullptr;                     ///< On the coordinator only, and not in a dry run.
    std::vector<std::filesystem::path> inputs = {};  ///< Analyses add each file that they read, for run.json.
    std::filesystem::path base = {};       ///< The study file's folder, for a setting that may or may not be a path.
    std::filesystem::path subfolder = {};  ///< Of the study's section that is running, for its further files.
};

/// What `--dry-run` foresees on the present ranks and threads.
struct Estimate {
    double seconds = 0;              ///< Still to come; the time so far is added.
    std::uint64_t memory_bytes = 0;  ///< On the fullest rank, beyond what it holds now.
};
/// What an analysis returns in a dry run, once it has read and checked its input. Collective.
[[nodiscard]] Results dry_run_results(const Estimate& estimate, Context& context);

/// Where a run keeps its checkpoints. It goes when the run is finished.
[[nodiscard]] std::filesystem::path checkpoint_folder(const RunSettings& run);

/// One part for a command; one for each section of a study.
using Analysis = std::function<std::vector<Results>(Context&)>;

/// Runs an analysis on all ranks and writes its folder. Returns the summary, on the coordinator. Collective.
/// `settings` are recorded in run.json.
std::vector<std::string> run_analysis(const std::string& command, const Analysis& analysis, const Settings& settings,
                                      const RunSettings& run, Executor& executor);

}  // namespace pathmine
