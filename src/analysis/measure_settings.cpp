#include "pathmine/analysis/measure_settings.hpp"

#include <array>

#include "pathmine/core/errors.hpp"
#include "pathmine/core/text.hpp"

namespace pathmine {
namespace {

bool is_number(const std::string& text) {
    return text.find_first_not_of("0123456789.,+-e") == std::string::npos;
}

Costs chosen_costs(const Sequences& sequences, const std::string& costs, Context& context) {
    if (lower_case(costs) == "trate") return transition_rate_costs(sequences);
    if (is_number(costs)) return constant_costs(sequences.states.size(), parse_real(costs));
    const std::filesystem::path file = context.base / costs;
    context.inputs.push_back(file);
    Costs read(sequences.states.size(), sequences.states.size());
    read.cells = context.executor.from_coordinator([&] {
        TableReader reader(
            file, {.encoding = context.run.reading.encoding, .separator = {}, .decimal = context.run.reading.decimal});
        return read_costs(reader, file, sequences.states).cells;
    });
    return read;
}

std::string describe_costs(const MeasureSettings& settings) {
    if (settings.costs.empty() && settings.metric == Metric::hamming) return "a substitution cost of 1";
    if (settings.costs.empty() || lower_case(settings.costs) == "trate")
        return "substitution costs from the observed transition rates";
    return is_number(settings.costs) ? "a substitution cost of " + settings.costs
                                     : "substitution costs set by the analyst";
}

std::string describe_metric(const MeasureSettings& settings) {
    switch (settings.metric) {
        case Metric::lcs:
            return "the distance based on their longest common subsequence (LCS)";
        case Metric::om:
            return fmt::format("optimal matching, with {} and an insertion or deletion cost of {}",
                               describe_costs(settings),
                               settings.indel ? fmt::format("{}", *settings.indel) : "half the largest of them");
        case Metric::hamming:
            return "the Hamming distance, with " + describe_costs(settings);
        case Metric::dhd:
            return "the dynamic Hamming distance, whose costs follow the transition rates around each period";
    }
    return "";
}

}  // namespace

void declare(Settings& settings, MeasureSettings& measure) {
    settings.add_choice("metric", measure.metric, metric_names(), "Distance between sequences");
    settings.add("costs", measure.costs,
                 "Substitution costs: trate, a number or a file (default: trate for om, 1 for hamming)");
    settings.last().set = [&measure](const std::string& text) {
        if (is_number(text)) (void)parse_real(text, {1e-9, 1e9});
        measure.costs = text;
    };
    settings.add("indel", measure.indel,
                 "Cost of an insertion or deletion (default: half the largest substitution cost)", {1e-9, 1e9});
    settings.add_choice("normalize", measure.normalize, normalization_names(),
                        "Scale distances by the lengths; alone, it means auto");
    settings.last().implied = "auto";
}

Measure prepare_measure(const Sequences& sequences, const MeasureSettings& settings, Context& context) {
    const Phase phase = context.executor.phase("prepare measure");
    MeasureOptions options{.metric = settings.metric, .indel = settings.indel, .normalization = settings.normalize};
    const bool is_default = settings.metric == Metric::om && lower_case(settings.costs) == "trate";
    if (!settings.costs.empty() && !is_default) options.costs = chosen_costs(sequences, settings.costs, context);
    const std::string normalized =
        settings.normalize == Normalization::none
            ? ""
            : fmt::format(", normalised for length (TraMineR's \"{}\")",
                          normalization_names()[static_cast<std::size_t>(settings.normalize)]);
    FittedMeasure fitted = fit_measure(sequences, options);
    return {apply_measure(sequences, fitted),
            fmt::format("Sequences were compared by {}{}.", describe_metric(settings), normalized), std::move(fitted)};
}

}  // namespace pathmine
