#include "pathmine/sequences/measures.hpp"

#include <algorithm>
#include <cmath>

#include "pathmine/core/errors.hpp"
#include "sequences/bit_measures.hpp"
#include "sequences/common_prefix.hpp"
#include "sequences/distributions.hpp"
#include "sequences/edit_distance.hpp"
#include "sequences/normalized.hpp"
#include "sequences/observed_time.hpp"
#include "sequences/position_costs.hpp"
#include "sequences/sketched.hpp"
#include "sequences/subsequences.hpp"

namespace pathmine {
namespace {

struct RawMeasure {
    std::unique_ptr<Dissimilarity> distances;
    std::optional<EditScale> scale = {};   ///< Empty if the distances are normalised already, or never.
    std::optional<LeastCosts> least = {};  ///< If every change to the time in each state has a price.
};

template <class Enum>
Enum named(const std::vector<std::string>& names, const std::string& name) {
    const auto found = std::ranges::find(names, name);
    if (found == names.end())
        throw InputError("the saved measure names \"{}\", which this version lacks. Make the model again.", name);
    return static_cast<Enum>(found - names.begin());
}

StateTable table_of(std::span<const double> cells, std::size_t states) {
    StateTable table(0, states);
    table.cells.assign(cells.begin(), cells.end());
    return table;
}

Costs costs_of(const FittedMeasure& fitted) {
    return table_of(fitted.values("costs", fitted.states.size() * fitted.states.size()), fitted.states.size());
}

std::vector<Costs> costs_by_period(const FittedMeasure& fitted, std::size_t periods) {
    const std::size_t size = fitted.states.size() * fitted.states.size();
    const std::span<const double> cells = fitted.groups("costs", size);
    if (cells.size() != periods * size) {
        throw InputError("the measure was fitted to {} periods, and these sequences have {}. Give the same periods.",
                         cells.size() / size, periods);
    }
    std::vector<Costs> costs;
    for (std::size_t t = 0; t < periods; ++t)
        costs.push_back(table_of(cells.subspan(t * size, size), fitted.states.size()));
    return costs;
}

double least_change(const Costs& costs) {
    double least = INFINITY;
    for (std::size_t a = 0; a < costs.states; ++a) {
        for (std::size_t b = 0; b < a; ++b) least = std::min({least, costs[a][b], costs[b][a]});
    }
    return least;
}

RawMeasure lcs(const Sequences& sequences) {
    return {std::make_unique<BitMeasure>(sequences.distinct, sequences.states.size(), BitMeasure::Kind::lcs),
            {{1, 2}},
            {{1, 2}}};
}

RawMeasure edit_distance(const Sequences& sequences, Metric metric, const FittedMeasure& fitted) {
    const Costs costs = costs_of(fitted);
    if (metric == Metric::om && costs.cells == constant_costs(costs.states, 2).cells &&
        std::ranges::all_of(fitted.values("indels", costs.states), [](double indel) { return indel == 1; })) {
        return lcs(sequences);
    }
    const EditCosts edits = edit_costs(metric, costs, fitted, sequences.distinct);
    RawMeasure raw{std::make_unique<EditDistance>(sequences.distinct, edits), edits.scale};
    if (metric == Metric::om)
        raw.least = {std::ranges::min(fitted.values("indels", costs.states)), least_change(costs)};
    return raw;
}

RawMeasure position_by_position(const Sequences& sequences, Metric metric, const FittedMeasure& fitted) {
    if (!sequences.distinct.equal_lengths()) {
        throw InputError(
            "Hamming distances need sequences of one length, and some of these end early. Use --metric observed, lcs "
            "or om, or fill the last cells with a state.");
    }
    const std::size_t periods = sequences.distinct.longest();
    std::unique_ptr<Dissimilarity> distances;
    double least = 1;
    if (metric == Metric::dhd || fitted.has("costs")) {
        const std::vector<Costs> costs =
            metric == Metric::dhd ? costs_by_period(fitted, periods) : std::vector{costs_of(fitted)};
        distances = std::make_unique<PositionCosts>(sequences.distinct, costs);
        least = least_change(*std::ranges::min_element(costs, {}, least_change));
    } else {
        distances =
            std::make_unique<BitMeasure>(sequences.distinct, sequences.states.size(), BitMeasure::Kind::hamming);
    }
    const double per_period = distances->bound() * distances->unit() / static_cast<double>(periods);
    // TraMineR's Yujian-Bo form of these is 2d / (d + the largest possible d).
    return {std::move(distances), {{per_period, per_period, per_period}}, {{least, least}}};
}

std::unique_ptr<Dissimilarity> subsequences(const Sequences& sequences, const FittedMeasure& fitted,
                                            Subsequences::Form unnormalized) {
    return std::make_unique<Subsequences>(sequences.distinct,
                                          fitted.metric == "nms" ? std::nullopt : std::optional(fitted.value("tpow")),
                                          fitted.normalization == "none" ? unnormalized : Subsequences::Form::cosine);
}

RawMeasure raw_measure(const Sequences& sequences, const FittedMeasure& fitted) {
    const std::size_t states = fitted.states.size();
    switch (const auto metric = named<Metric>(metric_names(), fitted.metric)) {
        case Metric::lcs:  // Over channels it has costs.
            return fitted.has("costs") ? edit_distance(sequences, Metric::om, fitted) : lcs(sequences);
        case Metric::hamming:
        case Metric::dhd:
            return position_by_position(sequences, metric, fitted);
        case Metric::lcp:
        case Metric::rlcp:
            return {std::make_unique<CommonPrefix>(sequences.distinct, metric == Metric::rlcp), {{1, 2}}};
        case Metric::chi2:
        case Metric::euclid:
            return {distribution_distances(sequences.distinct, step_of(fitted),
                                           table_of(fitted.groups("weights", states), states))};
        case Metric::nms:
        case Metric::svrspell:
            return {subsequences(sequences, fitted, Subsequences::Form::whole)};
        case Metric::observed:
            return {jointly_observed(sequences, costs_of(fitted))};
        default:
            return edit_distance(sequences, metric, fitted);
    }
}

}  // namespace

std::unique_ptr<Dissimilarity> apply_measure(const Sequences& sequences, const FittedMeasure& fitted) {
    if (sequences.states != fitted.states)
        throw InputError("the measure was fitted to other states than these. Give the same ones with --states.");
    const auto normalization = named<Normalization>(normalization_names(), fitted.normalization);
    RawMeasure raw = raw_measure(sequences, fitted);
    if (normalization == Normalization::none && raw.least)
        return sketch(std::move(raw.distances), sequences, *raw.least);
    if (normalization == Normalization::none || !raw.scale) return std::move(raw.distances);
    return normalize(std::move(raw.distances), sequences.distinct, normalization, *raw.scale);
}

std::unique_ptr<Dissimilarity> float_distances(const Sequences& sequences, const FittedMeasure& fitted) {
    if ((fitted.metric != "nms" && fitted.metric != "svrspell") || fitted.normalization != "none") return nullptr;
    return subsequences(sequences, fitted, Subsequences::Form::float_bits);
}

}  // namespace pathmine
