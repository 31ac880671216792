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

RawMeasure optimal_matching(const Sequences& sequences, const MeasureOptions& options) {
    const Costs costs = options.costs ? *options.costs : transition_rate_costs(sequences);
    const double largest = std::ranges::max(costs.cells);
    const double usual = options.costs ? largest / 2 : transition_rate_indel(sequences);
    const double indel = options.indel.value_or(usual > 0 ? usual : 1);
    if (indel == 1 && costs.cells == constant_costs(costs.states, 2).cells) return lcs(sequences);
    return {std::make_unique<OptimalMatching>(sequences.distinct, costs, std::vector(costs.states, indel)),
            {indel, std::min(largest, 2 * indel)}};
}

RawMeasure position_by_position(const Sequences& sequences, const MeasureOptions& options) {
    if (!sequences.distinct.equal_lengths()) {
        throw InputError(
            "Hamming distances need sequences of one length, and some of these end early. Use --metric lcs or om, or "
            "fill the last cells with a state.");
    }
    std::unique_ptr<Dissimilarity> distances;
    if (options.metric == Metric::dhd) {
        distances = std::make_unique<PositionCosts>(sequences.distinct, dynamic_hamming_costs(sequences));
    } else if (options.costs) {
        distances = std::make_unique<PositionCosts>(sequences.distinct, std::span(&*options.costs, 1));
    } else {
        distances =
            std::make_unique<BitMeasure>(sequences.distinct, sequences.states.size(), BitMeasure::Kind::hamming);
    }
    const double per_period = distances->bound() * distances->unit() / static_cast<double>(sequences.periods.size());
    // TraMineR's Yujian-Bo form of these is 2d / (d + the largest possible d).
    const double indel = options.normalization == Normalization::yujianbo ? per_period / 2 : per_period;
    return {std::move(distances), {indel, per_period}};
}

RawMeasure raw_measure(const Sequences& sequences, const MeasureOptions& options) {
    if (options.metric == Metric::lcs) return lcs(sequences);
    return options.metric == Metric::om ? optimal_matching(sequences, options)
                                        : position_by_position(sequences, options);
}

}  // namespace

std::unique_ptr<Dissimilarity> make_measure(const Sequences& sequences, const MeasureOptions& options) {
    if (options.costs && options.metric != Metric::om && options.metric != Metric::hamming) {
        throw InputError("this metric takes no --costs. Leave them out, or use --metric om or hamming.");
    }
    if (options.indel && options.metric != Metric::om) {
        throw InputError("this metric takes no --indel. Leave it out, or use --metric om.");
    }
    RawMeasure raw = raw_measure(sequences, options);
    Normalization normalization = options.normalization;
    if (normalization == Normalization::none) return std::move(raw.distances);
    if (normalization == Normalization::automatic) {
        normalization = options.metric == Metric::lcs ? Normalization::gmean : Normalization::maxlength;
    }
    return normalize(std::move(raw.distances), sequences.distinct, normalization, raw.scale);
}

}  // namespace pathmine
