#include "pathmine/analysis/context.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <set>

#include "pathmine/core/errors.hpp"
#include "pathmine/core/text.hpp"
#include "pathmine/output/run_folder.hpp"

namespace pathmine {

namespace {

// Slurm's forms: minutes, MM:SS, HH:MM:SS, D-HH, D-HH:MM and D-HH:MM:SS.
double parse_time_limit(const std::string& text) try {
    const std::vector<std::string> days = split(text, '-');
    const std::vector<std::string> clock = split(days.back(), ':');
    double seconds = days.size() == 2 ? 86400 * parse_real(days.front(), {.least = 0}) : 0;
    double unit = days.size() == 2 || clock.size() == 3 ? 3600 : 60;
    for (const std::string& part : clock) seconds += std::exchange(unit, unit / 60) * parse_real(part, {.least = 0});
    if (days.size() > 2 || clock.size() > 3 || seconds <= 0) throw InputError("no time");
    return seconds;
} catch (const InputError&) {
    throw InputError("\"{}\" is not a time. Write it as Slurm does: minutes, MM:SS, HH:MM:SS or D-HH:MM:SS.", text);
}

CheckpointOptions checkpoint_options(const std::string& command, const Settings& settings, const Context& context) {
    static const std::set<std::string> no_effect = {"out",   "overwrite", "threads",    "memory",
                                                    "quiet", "min-cell",  "time-limit", "checkpoint-every"};
    std::string identity = fmt::format("{} {}", version(), command);
    for (const Setting& setting : settings.all()) {
        if (!no_effect.contains(setting.name)) identity += fmt::format("\n{}={}", setting.name, setting.get());
    }
    return {.folder = checkpoint_folder(context.run),
            .identity = identity,
            .inputs = [&] { return context.inputs; },
            .every_seconds = context.run.checkpoint_every,
            .time_limit = context.run.time_limit};
}

}  // namespace

std::filesystem::path checkpoint_folder(const RunSettings& run) {
    return run.out / RunFolder::checkpoint_name;
}

void declare(Settings& settings, RunSettings& run) {
    settings.add("out", run.out, "Folder for the results");
    settings.add("overwrite", run.overwrite, "Replace a finished run in that folder");
    settings.add("threads", run.threads, "Threads per rank; 0 is this rank's share of the cores", {0, 4096});
    settings.add({.name = "memory",
                  .help = "Memory per rank, as in 2G (default: this rank's share of the job's or machine's limit)",
                  .set = [&run](const std::string& text) { run.memory_bytes = parse_bytes(text); },
                  .get = [&run] { return run.memory_bytes == 0 ? "" : format_bytes(run.memory_bytes); }});
    settings.add("seed", run.seed, "Seed of all random numbers");
    settings.add("dry-run", run.dry_run, "Check the input, and estimate time and memory");
    settings.add("min-cell", run.min_cell, "Least count that may appear in shared results", {.least = 1});
    settings.add("quiet", run.quiet, "Show no progress");
    settings.add(
        {.name = "time-limit",
         .help = "Save and stop, with status 75, shortly before this much time: minutes, or HH:MM:SS as in Slurm",
         .set = [&run](const std::string& text) { run.time_limit = parse_time_limit(text); },
         .get = [&run] { return run.time_limit ? format_duration(*run.time_limit) : ""; }});
    settings.add("checkpoint-every", run.checkpoint_every, "Seconds between checkpoints", {.least = 0});
    settings.add("encoding", run.reading.encoding, "Encoding of the input, such as latin1 or shift_jis");
    settings.add("separator", run.reading.separator, "Separator of the input's cells (default: from the header)");
    settings.add("decimal", run.reading.decimal, "Decimal mark of the input, . or , (default: from the numbers)");
    settings.add("header-line", run.reading.header_line, "Line of the column names; 0 is the first below any titles");
}

Results dry_run_results(const Estimate& estimate, Context& context) {
    Executor& executor = context.executor;
    double seconds = estimate.seconds;
    for (const PhaseRecord& phase : executor.phases()) seconds += phase.seconds;
    const std::uint64_t bytes = std::max(peak_resident_bytes(), resident_bytes() + estimate.memory_bytes);
    const double megabytes = std::ceil(static_cast<double>(bytes) / 0x1p20);
    // Estimates are good to a factor of two, and a job that overruns its request is lost.
    const auto minutes = static_cast<std::uint64_t>(2 * seconds / 60) + 5;
    const auto threads = static_cast<double>(executor.threads());
    return {
        .title = "Dry run",
        .summary = {fmt::format("Estimated time: {:.1f} s ({}) with {} rank(s) of {} thread(s).", seconds,
                                format_duration(seconds), executor.ranks(), threads),
                    fmt::format("Estimated memory: {} M per rank, of a budget of {}.", megabytes,
                                format_bytes(executor.memory_bytes())),
                    fmt::format("For Slurm: sbatch --ntasks={} --cpus-per-task={} --mem-per-cpu={}M --time={}",
                                executor.ranks(), threads, std::ceil((1.25 * megabytes + 200) / threads), minutes)}};
}

std::vector<std::string> run_analysis(const std::string& command, const Analysis& analysis, const Settings& settings,
                                      const RunSettings& run, Executor& executor) {
    if (run.out.empty() && !run.dry_run) throw InputError("--out is missing. Name a folder for the results.");
    std::optional<RunFolder> folder;
    std::vector<std::string> summary;
    executor.on_every_rank([&] {
        executor.on_coordinator([&] {
            if (!run.dry_run) folder.emplace(run.out, run.overwrite);
            if (run.dry_run && !run.out.empty()) RunFolder::check(run.out, run.overwrite);
        });
        Context context{executor, run, folder ? &*folder : nullptr};
        std::vector<Results> parts;
        const auto analyse = [&] { parts = analysis(context); };
        run.dry_run ? analyse() : executor.with_checkpoints(checkpoint_options(command, settings, context), analyse);
        for (const Results& part : parts) summary.insert(summary.end(), part.summary.begin(), part.summary.end());
        if (!folder) return;

        RunRecord record{.command = command,
                         .settings = {},
                         .inputs = context.inputs,
                         .ranks = executor.ranks(),
                         .threads = executor.threads(),
                         .min_cell = run.min_cell,
                         .phases = executor.phases()};
        for (const Setting& setting : settings.all()) record.settings.emplace_back(setting.name, setting.get());
        folder->finish(parts, record);
        std::filesystem::remove_all(checkpoint_folder(run));
        summary.push_back("Report: " + (run.out / "report.html").string());
    });
    return summary;
}

}  // namespace pathmine
