#include "pathmine/analysis/simulate_episodes.hpp"

#include <fmt/format.h>

#include <array>

#include "output/files.hpp"
#include "pathmine/core/checked.hpp"
#include "pathmine/core/text.hpp"
#include "pathmine/data/episodes.hpp"
#include "pathmine/output/run_folder.hpp"

namespace pathmine {
namespace {

constexpr std::array file_names = {"measurements.csv", "outcomes.csv", "truth.csv"};

/// The lines of each file for one block of episodes.
std::vector<std::string> simulate_block(const StaySimulator& simulator, std::size_t block, std::size_t episodes) {
    std::vector<std::string> lines(file_names.size());
    if (block == 0) lines = {"id,time,variable,value\n", "id,died,diagnosis\n", "id,group\n"};
    for (std::size_t row = 0; row < rows_in_block(block, episodes); ++row) {
        const std::size_t number = block * episodes_per_block + row;
        const SimulatedStay stay = simulator.stay(number);
        const std::string id = fmt::format("E{:07}", number + 1);
        for (const auto& [minute, variable, value] : stay.readings) {
            fmt::format_to(std::back_inserter(lines[0]), "{},{:02}:{:02},{},{}\n", id, minute / 60, minute % 60,
                           simulator.variables()[variable], std::round(value * 1000) / 1000);
        }
        lines[1] += fmt::format("{},{:d},{}\n", id, stay.died, stay.diagnosis);
        lines[2] += fmt::format("{},{}\n", id, stay.cluster + 1);
    }
    return lines;
}

}  // namespace

void declare(Settings& settings, SimulateEpisodesSettings& simulate) {
    settings.add("n", simulate.n, "Episodes", {1, 1e8});
    settings.add("k", simulate.stays.clusters, "Planted clusters", {1, 100});
    settings.add("variables", simulate.stays.variables, "Variables", {1, 100});
    settings.add("hours", simulate.stays.hours, "Length of each episode", {1, 1000});
    settings.add("observed", simulate.stays.observed, "Share of hours and variables with a reading", {0.001, 1});
}

Results run_simulate_episodes(const SimulateEpisodesSettings& settings, Context& context) {
    Executor& executor = context.executor;
    StayOptions options = settings.stays;
    options.seed = context.run.seed;
    if (context.run.dry_run) {
        const std::uint64_t cells = options.variables * options.hours;
        const double seconds = 3e-7 * options.observed * static_cast<double>(settings.n * cells);
        return dry_run_results({seconds, 64 * episodes_per_block * cells * executor.workers()}, context);
    }

    const Phase phase = executor.phase("simulate");
    const StaySimulator simulator(options);
    std::vector<output::OutputFile> files;
    executor.on_coordinator([&] {
        for (const char* name : file_names) files.emplace_back(context.folder->file(name));
    });
    executor.stream(
        {"Simulating", divide_up(settings.n, episodes_per_block)},
        [&](std::size_t block) { return simulate_block(simulator, block, settings.n); },
        [&](std::size_t, const std::vector<std::string>& lines) {
            for (std::size_t f = 0; f < files.size(); ++f) files[f].write(lines[f]);
        });
    for (output::OutputFile& file : files) file.close();
    return {.title = "Simulated episodes",
            .summary = {fmt::format("{} episodes are in measurements.csv, their deaths and diagnoses in outcomes.csv, "
                                    "and their planted clusters in truth.csv.",
                                    format_count(settings.n))}};
}

}  // namespace pathmine
