#include "pathmine/analysis/simulate_trends.hpp"

#include <fmt/format.h>

#include "pathmine/core/text.hpp"
#include "pathmine/output/csv.hpp"
#include "pathmine/output/run_folder.hpp"

namespace pathmine {
namespace {

void write_simulation(const SimulatedTrends& simulated, RunFolder& folder) {
    const Series& series = simulated.series;
    Table wide{"trends", {{"id", Role::patient, series.ids}}};
    for (std::size_t t = 0; t < series.periods.size(); ++t) {
        Reals values(series.size());
        for (std::size_t area = 0; area < series.size(); ++area) values[area] = series[area][t];
        wide.columns.push_back({series.periods[t], Role::patient, std::move(values)});
    }
    write_csv(wide, folder.file("trends.csv"));
    write_csv({"truth",
               {wide.columns.front(),
                {"group", Role::patient, simulated.group},
                {"autocorrelation", Role::patient, simulated.autocorrelation}}},
              folder.file("truth.csv"));
}

}  // namespace

void declare(Settings& settings, TrendSimulationOptions& simulate) {
    settings.add("n", simulate.areas, "Areas", {1, 1e8});
    settings.add("periods", simulate.periods, "Weeks", {2, max_series_periods});
    settings.add_choice("design", simulate.design, {"random", "fixed"},
                        "Random shapes in some areas, or one of three fixed shapes in each");
    settings.add("changing", simulate.changing, "Share of areas that change, in the random design", {0, 1});
    settings.add("variance", simulate.variance, "Variance of the noise", {0, 1e12});
    settings.add("autocorrelation", simulate.autocorrelation, "Correlation of the noise from one week to the next",
                 {-0.999, 0.999});
    settings.add("autocorrelation-to", simulate.autocorrelation_to,
                 "Spreads the areas' autocorrelations evenly from --autocorrelation to this", {-0.999, 0.999});
}

Results run_simulate_trends(const TrendSimulationOptions& settings, Context& context) {
    TrendSimulationOptions options = settings;
    options.seed = context.run.seed;
    const std::uint64_t cells = options.areas * options.periods;
    const Estimate cost{2e-7 * static_cast<double>(cells), 16 * cells + 160 * options.areas};
    context.executor.require_memory(cost.memory_bytes);
    if (context.run.dry_run) return dry_run_results(cost, context);

    const Phase phase = context.executor.phase("simulate");
    context.executor.on_coordinator([&] { write_simulation(simulate_trends(options), *context.folder); });
    return {.title = "Simulated trends",
            .summary = {fmt::format("{} areas over {} weeks are in trends.csv, and their planted groups in truth.csv.",
                                    format_count(options.areas), options.periods)}};
}

}  // namespace pathmine
