#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "pathmine/core/errors.hpp"
#include "pathmine/core/text.hpp"
#include "pathmine/sequences/measures.hpp"
#include "sequences/distributions.hpp"
#include "sequences/position_costs.hpp"
#include "table/could_be_id.hpp"

namespace pathmine {
namespace {

struct Traits {
    std::string name;
    std::vector<std::string> takes;  ///< Of "costs", "indel" and "cweight".
    Normalization automatic;
    bool any_normalization;
    std::map<std::string, double> parameters = {};  ///< With their defaults.
};

const std::vector<Traits>& all_traits() {
    using enum Normalization;
    const std::vector<std::string> costs = {"costs", "cweight"};
    const std::vector<std::string> edits = {"costs", "cweight", "indel"};
    static const std::vector<Traits> traits = {
        {"lcs", {"cweight"}, gmean, true},
        {"om", edits, maxlength, true},
        {"hamming", costs, maxlength, true},
        {"dhd", {"cweight"}, maxlength, true},
        {"omspell", edits, yujianbo, false, {{"expcost", 0.5}, {"tpow", 1}}},
        {"omloc", costs, yujianbo, false, {{"expcost", 0.5}, {"context", 0}}},
        {"omslen", edits, yujianbo, false, {{"h", 0.5}, {"link", 0}}},
        {"omstran", edits, yujianbo, false, {{"otto", 0.5}}},
        {"twed", costs, yujianbo, false, {{"nu", 0.5}, {"h", 0.5}}},
        {"lcp", {}, gmean, true},
        {"rlcp", {}, gmean, true},
        {"chi2", {}, maxdist, false, {{"step", 1}}},
        {"euclid", {}, maxdist, false, {{"step", 1}}},
        {"nms", {}, gmean, false},
        {"svrspell", {}, gmean, false, {{"tpow", 1}}},
        {"observed", costs, none, false},
    };
    return traits;
}

bool takes(const Traits& traits, const std::string& setting) {
    return std::ranges::count(traits.takes, setting) > 0 || traits.parameters.contains(setting);
}

void require(const Traits& traits, const std::string& setting) {
    if (takes(traits, setting)) return;
    std::vector<std::string> others;
    for (const Traits& other : all_traits()) {
        if (takes(other, setting)) others.push_back(other.name);
    }
    throw InputError("--metric {} takes no --{}. Leave it out, or use one that does: {}.", traits.name, setting,
                     fmt::format("{}", fmt::join(others, ", ")));
}

std::string normalization_name(const Traits& traits, Normalization asked) {
    const auto name = [](Normalization value) { return normalization_names()[static_cast<std::size_t>(value)]; };
    if (asked == Normalization::automatic) return name(traits.automatic);
    if (asked != Normalization::none && asked != traits.automatic && !traits.any_normalization)
        throw InputError("--metric {} takes no --normalize {}. Use auto.", traits.name, name(asked));
    return name(asked);
}

std::map<std::string, double> settled_parameters(const Traits& traits, const MeasureOptions& options) {
    std::map<std::string, double> parameters = traits.parameters;
    for (const auto& [name, value] : options.parameters) {
        require(traits, name);
        parameters[name] = value;
    }
    if (parameters.contains("context") && !options.parameters.contains("context")) {
        parameters["context"] = 1 - 2 * parameters["expcost"];
        if (parameters["context"] < 0)
            throw InputError(
                "--context is 1 - 2 x --expcost by default, which is negative here. Set it, or lower --expcost.");
    }
    return parameters;
}

/// Substitution costs, for all periods or for each, and each state's indel.
struct StateCosts {
    std::vector<double> costs;
    std::vector<double> indels;
};

StateCosts costs_by_period(const Sequences& sequences) {
    StateCosts result;
    for (const Costs& costs : dynamic_hamming_costs(sequences))
        result.costs.insert(result.costs.end(), costs.cells.begin(), costs.cells.end());
    return result;
}

StateCosts costs_by_method(const Sequences& sequences, const MeasureOptions& options) {
    const std::size_t states = sequences.states.size();
    const auto halved = [&](const Costs& costs) {
        return StateCosts{costs.cells, std::vector(states, std::ranges::max(costs.cells) / 2)};
    };
    if (options.costs) return halved(*options.costs);
    if (options.cost_method == CostMethod::constant) return halved(constant_costs(states, options.cval));
    if (options.cost_method == CostMethod::indelslog || options.cost_method == CostMethod::indels) {
        const std::vector<double> indels = frequency_indels(sequences, options.cost_method == CostMethod::indelslog);
        return {costs_from_indels(indels).cells, indels};
    }
    if (options.cost_method == CostMethod::unstated && !substitutes_by_rates(options.metric))
        return halved(constant_costs(states, options.metric == Metric::lcs ? 2 : 1));
    return {transition_rate_costs(sequences).cells, std::vector(states, transition_rate_indel(sequences))};
}

StateCosts costs_of_one_channel(const Sequences& sequences, const MeasureOptions& options) {
    if (options.metric == Metric::dhd) return costs_by_period(sequences);
    StateCosts result = costs_by_method(sequences, options);
    if (options.indel || std::ranges::max(result.indels) == 0)
        std::ranges::fill(result.indels, options.indel.value_or(1));
    return result;
}

/// The cohort as one channel sees it, and what each combined state is there. A state of one part, such as "dead", holds
/// in every channel.
std::pair<Sequences, std::vector<State>> channel_of(const Sequences& sequences, std::size_t channel,
                                                    std::size_t count) {
    std::vector<std::string> labels;
    bool any_combined = count == 1;
    for (const std::string& state : sequences.states) {
        const std::vector<std::string> parts = split(state, channel_separator);
        if (parts.size() != count && parts.size() != 1) {
            throw InputError(
                "--cweight has {} weights, but the state \"{}\" has {} channels. Give one weight for each.", count,
                unless_id(state), parts.size());
        }
        any_combined = any_combined || parts.size() > 1;
        labels.push_back(parts[parts.size() == 1 ? 0 : channel]);
    }
    if (!any_combined)
        throw InputError(
            "--cweight needs states with a part for each channel, such as \"on/off\". Add --channels, or leave it "
            "out.");
    Sequences own = make_sequences({{}, labels, sequences.periods, sequences.distinct, sequences.distinct_weights});
    std::vector<State> places;
    for (const std::string& label : labels) places.push_back(own.find_state(label).value_or(0));
    return {std::move(own), std::move(places)};
}

/// Pollock's (2007) costs between combined states: the weighted sums of each channel's own.
StateCosts costs_over_channels(const Sequences& sequences, const MeasureOptions& options) {
    if (options.costs)
        throw InputError("a file of costs is for the combined states, and takes no --cweight. Leave one of them out.");
    const std::size_t states = sequences.states.size();
    const std::size_t matrices = options.metric == Metric::dhd ? sequences.periods.size() : 1;
    StateCosts sum{std::vector<double>(matrices * states * states), std::vector<double>(states)};
    for (std::size_t channel = 0; channel < options.cweight.size(); ++channel) {
        const auto [own, places] = channel_of(sequences, channel, options.cweight.size());
        const StateCosts part = costs_of_one_channel(own, options);
        const std::size_t count = own.states.size();
        for (std::size_t at = 0; at < sum.costs.size(); ++at) {
            const std::size_t row = at / (states * states) * count + places[at / states % states];
            sum.costs[at] += options.cweight[channel] * part.costs[row * count + places[at % states]];
        }
        for (std::size_t state = 0; state < states && !part.indels.empty(); ++state)
            sum.indels[state] += options.cweight[channel] * part.indels[places[state]];
    }
    return sum;
}

void add_costs(const Sequences& sequences, const MeasureOptions& options, const Traits& traits, FittedMeasure& fitted) {
    const bool stated = options.costs || options.cost_method != CostMethod::unstated;
    const bool channels = !options.cweight.empty();
    if (stated) require(traits, "costs");
    if (options.indel || !options.state_indels.empty()) require(traits, "indel");
    if (channels) require(traits, "cweight");
    const bool counts_bits = options.metric == Metric::lcs || options.metric == Metric::hamming;
    if (!takes(traits, "cweight") || (counts_bits && !stated && !channels)) return;

    if (options.metric == Metric::dhd) check_costs_by_period(sequences.periods.size(), sequences.states.size());
    const StateCosts found =
        channels ? costs_over_channels(sequences, options) : costs_of_one_channel(sequences, options);
    fitted.numbers.push_back({"costs", found.costs});
    if (takes(traits, "indel") || options.metric == Metric::lcs)
        fitted.numbers.push_back({"indels", options.state_indels.empty() ? found.indels : options.state_indels});
}

}  // namespace

const std::vector<std::string>& metric_names() {
    static const std::vector<std::string> names = [] {
        std::vector<std::string> result;
        for (const Traits& traits : all_traits()) result.push_back(traits.name);
        return result;
    }();
    return names;
}

const std::vector<std::string>& normalization_names() {
    static const std::vector<std::string> names = {"none", "auto", "maxlength", "gmean", "maxdist", "yujianbo"};
    return names;
}

std::set<std::string> settings_foreign_to(const std::string& metric) {
    const auto own = std::ranges::find(all_traits(), metric, &Traits::name);
    std::set<std::string> settings;
    for (const Traits& traits : all_traits()) {
        settings.insert(traits.takes.begin(), traits.takes.end());
        for (const auto& parameter : traits.parameters) settings.insert(parameter.first);
    }
    std::erase_if(settings, [&](const std::string& name) { return own == all_traits().end() || takes(*own, name); });
    return settings;
}

FittedMeasure fit_measure(const Sequences& sequences, const MeasureOptions& options) {
    const Traits& traits = all_traits()[static_cast<std::size_t>(options.metric)];
    FittedMeasure fitted{traits.name, normalization_name(traits, options.normalization), sequences.states};
    for (const auto& [name, value] : settled_parameters(traits, options)) fitted.numbers.push_back({name, {value}});
    add_costs(sequences, options, traits, fitted);
    if (fitted.has("step")) {
        const DistributionOptions shares{step_of(fitted), options.metric == Metric::chi2,
                                         fitted.normalization != "none"};
        fitted.numbers.push_back({"weights", distribution_weights(sequences, shares).cells});
    }
    return fitted;
}

}  // namespace pathmine
