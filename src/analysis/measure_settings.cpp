#include "pathmine/analysis/measure_settings.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "pathmine/core/errors.hpp"
#include "pathmine/core/text.hpp"
#include "table/could_be_id.hpp"

namespace pathmine {
namespace {

constexpr Limits cost_limits = {1e-9, 1e9};

bool is_number(const std::string& text) {
    return text.find_first_not_of("0123456789.,+-e") == std::string::npos;
}

Costs costs_in_file(const Sequences& sequences, const std::filesystem::path& file, Context& context) {
    context.inputs.push_back(file);
    Costs read(sequences.states.size(), sequences.states.size());
    read.cells = context.executor.from_coordinator([&] {
        TableReader reader(
            file, {.encoding = context.run.reading.encoding, .separator = {}, .decimal = context.run.reading.decimal});
        return read_costs(reader, file, sequences.states).cells;
    });
    return read;
}

void choose_costs(const Sequences& sequences, const std::string& costs, Context& context, MeasureOptions& options) {
    constexpr std::array methods = {"", "trate", "indelslog", "indels", "constant"};
    if (const auto* method = std::ranges::find(methods, lower_case(costs)); method != methods.end()) {
        options.cost_method = static_cast<CostMethod>(method - methods.begin());
    } else if (is_number(costs)) {
        options.cost_method = CostMethod::constant;
        options.cval = parse_real(costs);
    } else {
        options.costs = costs_in_file(sequences, context.base / costs, context);
    }
}

std::map<std::string, double> parse_state_indels(const std::string& text) {
    std::map<std::string, double> indels;
    for (const std::string& item : split(text, ',')) {
        const std::size_t mark = item.rfind('=');
        if (mark == std::string::npos ||
            !indels.emplace(trim(item.substr(0, mark)), parse_real(item.substr(mark + 1), cost_limits)).second) {
            throw InputError("\"{}\" is neither one number nor a cost for each state, as in A=1,B=0.5.", text);
        }
    }
    return indels;
}

bool is_by_state(const std::string& indel) {
    return indel.find_first_of("=,") != std::string::npos;
}

void choose_indels(const Sequences& sequences, const std::string& indel, MeasureOptions& options) {
    if (indel.empty()) return;
    if (!is_by_state(indel)) {
        options.indel = parse_real(indel);
        return;
    }
    const std::map<std::string, double> indels = parse_state_indels(indel);
    for (const std::string& state : sequences.states) {
        if (!indels.contains(state))
            throw InputError("--indel has no cost for the state \"{}\". Add it.", unless_id(state));
        options.state_indels.push_back(indels.at(state));
    }
}

std::string describe_costs(const MeasureOptions& options) {
    if (options.costs) return "substitution costs set by the analyst";
    if (options.cost_method == CostMethod::constant) return fmt::format("a substitution cost of {}", options.cval);
    if (options.cost_method == CostMethod::indelslog) return "costs from the states' log frequencies (INDELSLOG)";
    if (options.cost_method == CostMethod::indels) return "costs from the states' inverse frequencies (INDELS)";
    return options.cost_method == CostMethod::trate || substitutes_by_rates(options.metric)
               ? "substitution costs from the observed transition rates"
               : "a substitution cost of 1";
}

std::string describe_indels(const FittedMeasure& fitted) {
    const auto [least, most] = std::ranges::minmax(fitted.values("indels", fitted.states.size()));
    // The greatest of several could tell how rare the rarest state is, and the sentence is shared.
    return least == most ? fmt::format(" and an insertion or deletion cost of {:.4g}", most)
                         : " and insertion or deletion costs that vary by state";
}

std::string describe_parameters(const FittedMeasure& fitted) {
    std::vector<std::string> parts;
    for (const auto& [name, values] : fitted.numbers) {
        if (name == "link") {
            parts.emplace_back(values.front() == 0 ? "link = mean" : "link = gmean");
        } else if (name != "costs" && name != "indels" && name != "weights") {
            parts.push_back(fmt::format("{} = {:.6g}", name, values.front()));
        }
    }
    return parts.empty() ? "" : fmt::format(" ({})", fmt::join(parts, ", "));
}

std::string describe(const MeasureOptions& options, const FittedMeasure& fitted) {
    constexpr std::array names = {
        "the distance based on their longest common subsequence (LCS)",
        "optimal matching",
        "the Hamming distance",
        "the dynamic Hamming distance, whose costs follow the transition rates around each period",
        "optimal matching of spells",
        "localised optimal matching",
        "optimal matching sensitive to the length of spells",
        "optimal matching of transitions",
        "the time warp edit distance",
        "the distance based on their longest common prefix",
        "the distance based on their longest common suffix",
        "the chi-square distance between their state distributions",
        "the Euclidean distance between their state distributions",
        "the distance based on the number of matching subsequences",
        "the distance based on matching subsequences of spells",
        "the mean cost over the periods in which both patients were observed"};
    std::string text = names.at(static_cast<std::size_t>(options.metric)) + describe_parameters(fitted);
    if (options.metric == Metric::hamming || options.metric == Metric::observed || substitutes_by_rates(options.metric))
        text += ", with " + describe_costs(options) + (fitted.has("indels") ? describe_indels(fitted) : "");
    if (!options.cweight.empty())
        text += fmt::format(", adding up the costs of the channels with weights {}", fmt::join(options.cweight, ", "));
    if (fitted.normalization != "none") text += fmt::format(", normalised by the rule \"{}\"", fitted.normalization);
    return "Sequences were compared by " + text + ".";
}

/// `words`, if any, stand for the numbers from 0.
void add_parameter(Settings& settings, MeasureSettings& measure, const std::string& name, std::string help,
                   Limits limits, const std::vector<std::string>& words = {}) {
    const auto set = [&measure, name, limits, words](const std::string& text) {
        const auto word = std::ranges::find(words, lower_case(text));
        if (!words.empty() && word == words.end())
            throw InputError("\"{}\" is not one of {}.", text, fmt::format("{}", fmt::join(words, ", ")));
        measure.parameters[name] = !words.empty()   ? static_cast<double>(word - words.begin())
                                   : name == "step" ? static_cast<double>(parse_count(text, limits))
                                                    : parse_real(text, limits);
    };
    const auto get = [&measure, name, words]() -> std::string {
        const auto found = measure.parameters.find(name);
        if (found == measure.parameters.end()) return "";
        return words.empty() ? fmt::to_string(found->second) : words[static_cast<std::size_t>(found->second)];
    };
    settings.add({.name = name, .help = std::move(help), .set = set, .get = get});
}

void declare_parameters(Settings& settings, MeasureSettings& measure) {
    add_parameter(settings, measure, "expcost", "omspell, omloc: cost of stretching a spell (default: 0.5)", {0, 1e6});
    add_parameter(settings, measure, "context",
                  "omloc: weight of the states around an indel (default: 1 - 2 x expcost)", {0, 1e6});
    add_parameter(settings, measure, "tpow", "omspell, svrspell: power of a spell's duration (default: 1)", {0, 10});
    add_parameter(settings, measure, "h", "omslen: power of a spell's length; twed: gap penalty (default: 0.5)",
                  {0, 1e6});
    add_parameter(settings, measure, "link", "omslen: mean (default) or gmean of two spells' factors", {},
                  {"mean", "gmean"});
    add_parameter(settings, measure, "otto", "omstran: weight of the state against the transition (default: 0.5)",
                  {0, 1});
    add_parameter(settings, measure, "nu", "twed: stiffness (default: 0.5)", cost_limits);
    add_parameter(settings, measure, "step", "chi2, euclid: periods in an interval (default: 1)", {1, max_periods});
}

}  // namespace

void declare(Settings& settings, MeasureSettings& measure) {
    settings.add_choice("metric", measure.metric, metric_names(), "Distance between sequences");
    settings.add("costs", measure.costs,
                 "Substitution costs: trate, indelslog, indels, a number or a file (default: trate; 1 for hamming and "
                 "observed)");
    settings.last().set = [&measure](const std::string& text) {
        if (is_number(text)) (void)parse_real(text, cost_limits);
        measure.costs = text;
    };
    settings.add("indel", measure.indel,
                 "Cost of an insertion or deletion, or A=1,B=2 by state (default: half the largest substitution cost)");
    settings.last().set = [&measure](const std::string& text) {
        is_by_state(text) ? (void)parse_state_indels(text) : (void)parse_real(text, cost_limits);
        measure.indel = text;
    };
    settings.add_choice("normalize", measure.normalize, normalization_names(),
                        "Scale distances by the lengths; alone, it means auto");
    settings.last().implied = "auto";
    declare_parameters(settings, measure);
    settings.add({.name = "cweight",
                  .help = "A weight for each channel, as in 1,1: find costs in each channel, and add them up",
                  .set =
                      [&measure](const std::string& text) {
                          measure.cweight.clear();
                          for (const std::string& weight : split(text, ','))
                              measure.cweight.push_back(parse_real(weight, cost_limits));
                      },
                  .get = [&measure] { return fmt::format("{}", fmt::join(measure.cweight, ",")); }});
}

Measure prepare_measure(const Sequences& sequences, const MeasureSettings& settings, Context& context, MeasureUse use) {
    const Phase phase = context.executor.phase("prepare measure");
    MeasureOptions options{.metric = settings.metric,
                           .normalization = settings.normalize,
                           .parameters = settings.parameters,
                           .cweight = settings.cweight};
    choose_costs(sequences, settings.costs, context, options);
    choose_indels(sequences, settings.indel, options);
    Measure measure;
    measure.fitted = fit_measure(sequences, options);
    measure.sentence = describe(options, measure.fitted);
    if (use == MeasureUse::write) measure.distances = float_distances(sequences, measure.fitted);
    measure.floats = measure.distances != nullptr;
    if (!measure.floats) measure.distances = apply_measure(sequences, measure.fitted);
    return measure;
}

}  // namespace pathmine
