#include "pathmine/analysis/simulate_baskets.hpp"

#include <fmt/format.h>

#include "output/files.hpp"
#include "pathmine/core/checked.hpp"
#include "pathmine/core/text.hpp"
#include "pathmine/output/run_folder.hpp"
#include "pathmine/table/table_builder.hpp"

namespace pathmine {
namespace {

constexpr std::uint64_t batch = 4096;

std::string code_name(Code code) {
    return fmt::format("C{:03}", code);
}

std::string batch_lines(std::size_t task, const SimulateBasketsSettings& settings, const BasketSimulator& simulator) {
    const bool is_long = settings.format == BasketFormat::long_table;
    std::string lines = task == 0 && is_long ? "id,code\n" : "";
    for (std::uint64_t patient = task * batch; patient < std::min(settings.n, (task + 1) * batch); ++patient) {
        const std::string start = is_long ? fmt::format("P{:07},", patient + 1) : "";
        for (const Code code : simulator.basket(patient)) ((lines += start) += code_name(code)) += is_long ? '\n' : ' ';
        lines.back() = '\n';
    }
    return lines;
}

}  // namespace

void declare(Settings& settings, SimulateBasketsSettings& simulate) {
    settings.add("n", simulate.n, "Patients", {1, 1e9});
    settings.add("codes", simulate.baskets.codes, "Distinct codes", {2, 1e7});
    settings.add("mean-size", simulate.baskets.mean_size, "Codes for each patient", {1, 1000});
    settings.add("skew", simulate.baskets.skew, "A code's frequency falls with this power of its rank", {0, 2});
    settings.add("planted", simulate.baskets.planted, "Truly associated pairs", {0, 1000});
    settings.add("strength", simulate.baskets.strength, "Chance that a pair's first code brings its second", {0, 1});
    settings.add_choice("format", simulate.format, {"long", "baskets"},
                        "A row for each code, or a line for each patient");
}

Results run_simulate_baskets(const SimulateBasketsSettings& settings, Context& context) {
    Executor& executor = context.executor;
    BasketOptions options = settings.baskets;
    options.seed = context.run.seed;
    if (context.run.dry_run)
        return dry_run_results({2e-7 * static_cast<double>(settings.n) * options.mean_size, 8 * options.codes},
                               context);

    const Phase phase = executor.phase("simulate");
    const BasketSimulator simulator(options);
    const std::string name = settings.format == BasketFormat::long_table ? "baskets.csv" : "baskets.txt";
    std::optional<output::OutputFile> file;
    executor.on_coordinator([&] { file.emplace(context.folder->file(name)); });
    executor.stream(
        {"Simulating", divide_up(settings.n, batch)},
        [&](std::size_t task) { return batch_lines(task, settings, simulator); },
        [&](std::size_t, const std::string& lines) { file->write(lines); });
    executor.on_coordinator([&] { file->close(); });

    Table truth{"truth", {{"lhs", Role::other, Texts{}}, {"rhs", Role::other, Texts{}}}};
    for (const auto& [cause, effect] : simulator.planted()) add_row(truth, code_name(cause), code_name(effect));
    return {.title = "Simulated baskets",
            .summary = {fmt::format("The codes of {} patients are in {}, and the {} planted pairs in truth.csv.",
                                    format_count(settings.n), name, truth.rows())},
            .tables = {truth}};
}

}  // namespace pathmine
