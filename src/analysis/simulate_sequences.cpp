#include "pathmine/analysis/simulate_sequences.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>

#include "pathmine/core/checked.hpp"
#include "pathmine/core/text.hpp"
#include "pathmine/output/run_folder.hpp"

namespace pathmine {
namespace {

constexpr std::uint64_t batch = 2048;

/// The lines of sequences.csv and of truth.csv for one batch of patients.
std::pair<std::string, std::string> simulate_batch(std::size_t task, std::uint64_t patients,
                                                   const PathwayOptions& options) {
    std::string rows = task == 0 ? "id" : "";
    for (std::uint64_t t = 1; task == 0 && t <= options.periods; ++t)
        rows += fmt::format(",w{}{}", t, t == options.periods ? "\n" : "");
    std::string truth = task == 0 ? "id,group\n" : "";
    for (std::uint64_t patient = task * batch; patient < std::min(patients, (task + 1) * batch); ++patient) {
        const Pathway pathway = simulate_pathway(patient, options);
        const std::string id = fmt::format("P{:07}", patient + 1);
        rows += id;
        for (const State state : pathway.states) (rows += ',') += fmt::format_int(state).c_str();
        rows += '\n';
        truth += fmt::format("{},{}\n", id, pathway.group);
    }
    return {rows, truth};
}

}  // namespace

void declare(Settings& settings, SimulateSequencesSettings& simulate) {
    settings.add("n", simulate.n, "Patients", {1, 1e9});
    settings.add("periods", simulate.pathways.periods, "Weeks", {1, max_periods});
    settings.add("states", simulate.pathways.states, "Levels of treatment", {2, max_states});
    settings.add("rare", simulate.pathways.rare_share, "Share of patients on a rare, alternating pathway", {0, 1});
}

Results run_simulate_sequences(const SimulateSequencesSettings& settings, Context& context) {
    Executor& executor = context.executor;
    PathwayOptions options = settings.pathways;
    options.seed = context.run.seed;
    if (context.run.dry_run)
        return dry_run_results({4e-8 * static_cast<double>(settings.n * options.periods), 8U << 20U}, context);

    const Phase phase = executor.phase("simulate");
    std::ofstream rows;
    std::ofstream truth;
    if (executor.is_coordinator()) {
        rows.open(context.folder->file("sequences.csv"));
        truth.open(context.folder->file("truth.csv"));
    }
    executor.stream(
        {"Simulating", divide_up(settings.n, batch)},
        [&](std::size_t task) { return simulate_batch(task, settings.n, options); },
        [&](std::size_t, const auto& lines) {
            if (!(rows << lines.first << std::flush) || !(truth << lines.second << std::flush)) {
                throw std::system_error(errno, std::generic_category(), "cannot write to " + context.run.out.string());
            }
        });
    return {.title = "Simulated sequences",
            .summary = {
                fmt::format("{} patients over {} weeks are in sequences.csv, and their planted groups in truth.csv.",
                            format_count(settings.n), options.periods)}};
}

}  // namespace pathmine
