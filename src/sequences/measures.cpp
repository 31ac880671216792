#include "pathmine/sequences/measures.hpp"

#include <algorithm>

#include "pathmine/core/errors.hpp"
#include "sequences/bit_measures.hpp"
#include "sequences/normalized.hpp"
#include "sequences/optimal_matching.hpp"
#include "sequences/position_costs.hpp"

namespace pathmine {
namespace {

struct RawMeasure {
    std::unique_ptr<Dissimilarity> distances;
    EditScale scale;
};

RawMeasure lcs(const Sequences& sequences) {
    return {std::make_unique<BitMeasure>(sequences.distinct, sequences.states.size(), BitMeasure::Kind::lcs), {1, 2}};
}

std::vector<Costs> cost_matrices(const FittedMeasure& fitted) {
    const std::size_t states = fitted.states.size();
    std::vector<Costs> matrices;
    for (auto rest = fitted.groups("costs", states * states); !rest.empty(); rest = rest.subspan(states * states)) {
        std::ranges::copy(rest.first(states * states), matrices.emplace_back(states, states).cells.begin());
    }
    return matrices;
}

RawMeasure optimal_matching(const Sequences& sequences, const FittedMeasure& fitted) {
    const Costs costs = cost_matrices(fitted).front();
    const std::span<const double> indels = fitted.values("indels", costs.states);
    const double indel = std::ranges::max(indels);
    if (indel == 1 && costs.cells == constant_costs(costs.states, 2).cells) return lcs(sequences);
    return {std::make_unique<OptimalMatching>(sequences.distinct, costs, indels),
            {indel, std::min(std::ranges::max(costs.cells), 2 * indel)}};
}

RawMeasure position_by_position(const Sequences& sequences, const FittedMeasure& fitted) {
    if (!sequences.distinct.equal_lengths()) {
        throw InputError(
            "Hamming distances need sequences of one length, and some of these end early. Use --metric lcs or om, or "
            "fill the last cells with a state.");
    }
    std::unique_ptr<Dissimilarity> distances;
    if (fitted.has("costs")) {
        const std::vector<Costs> costs = cost_matrices(fitted);
        if (fitted.metric == "dhd" && costs.size() != sequences.periods.size()) {
            throw InputError(
                "the measure was fitted to {} periods, and these sequences have {}. Give the same periods.",
                costs.size(), sequences.periods.size());
        }
        distances = std::make_unique<PositionCosts>(sequences.distinct, costs);
    } else {
        distances =
            std::make_unique<BitMeasure>(sequences.distinct, sequences.states.size(), BitMeasure::Kind::hamming);
    }
    const double per_period = distances->bound() * distances->unit() / static_cast<double>(sequences.periods.size());
    // TraMineR's Yujian-Bo form of these is 2d / (d + the largest possible d).
    const double indel = fitted.normalization == "yujianbo" ? per_period / 2 : per_period;
    return {std::move(distances), {indel, per_period}};
}

template <class Enum>
Enum named(const std::vector<std::string>& names, const std::string& name) {
    const auto found = std::ranges::find(names, name);
    if (found == names.end())
        throw InputError("the saved measure names \"{}\", which this version lacks. Make the model again.", name);
    return static_cast<Enum>(found - names.begin());
}

}  // namespace

const std::vector<std::string>& metric_names() {
    static const std::vector<std::string> names = {"lcs", "om", "hamming", "dhd"};
    return names;
}

const std::vector<std::string>& normalization_names() {
    static const std::vector<std::string> names = {"none", "auto", "maxlength", "gmean", "maxdist", "yujianbo"};
    return names;
}

FittedMeasure fit_measure(const Sequences& sequences, const MeasureOptions& options) {
    if (options.costs && options.metric != Metric::om && options.metric != Metric::hamming) {
        throw InputError("this metric takes no --costs. Leave them out, or use --metric om or hamming.");
    }
    if (options.indel && options.metric != Metric::om) {
        throw InputError("this metric takes no --indel. Leave it out, or use --metric om.");
    }
    Normalization normalization = options.normalization;
    if (normalization == Normalization::automatic) {
        normalization = options.metric == Metric::lcs ? Normalization::gmean : Normalization::maxlength;
    }
    FittedMeasure fitted{metric_names()[static_cast<std::size_t>(options.metric)],
                         normalization_names()[static_cast<std::size_t>(normalization)], sequences.states};
    if (options.metric == Metric::om) {
        const Costs costs = options.costs ? *options.costs : transition_rate_costs(sequences);
        const double usual = options.costs ? std::ranges::max(costs.cells) / 2 : transition_rate_indel(sequences);
        fitted.numbers = {{"costs", costs.cells},
                          {"indels", std::vector(costs.states, options.indel.value_or(usual > 0 ? usual : 1))}};
    } else if (options.metric == Metric::dhd) {
        std::vector<double> cells;
        for (const Costs& costs : dynamic_hamming_costs(sequences))
            cells.insert(cells.end(), costs.cells.begin(), costs.cells.end());
        fitted.numbers = {{"costs", cells}};
    } else if (options.costs) {
        fitted.numbers = {{"costs", options.costs->cells}};
    }
    return fitted;
}

std::unique_ptr<Dissimilarity> apply_measure(const Sequences& sequences, const FittedMeasure& fitted) {
    if (sequences.states != fitted.states)
        throw InputError("the measure was fitted to other states than these. Give the same ones with --states.");
    const auto metric = named<Metric>(metric_names(), fitted.metric);
    const auto normalization = named<Normalization>(normalization_names(), fitted.normalization);
    RawMeasure raw = metric == Metric::lcs  ? lcs(sequences)
                     : metric == Metric::om ? optimal_matching(sequences, fitted)
                                            : position_by_position(sequences, fitted);
    if (normalization == Normalization::none) return std::move(raw.distances);
    return normalize(std::move(raw.distances), sequences.distinct, normalization, raw.scale);
}

}  // namespace pathmine
