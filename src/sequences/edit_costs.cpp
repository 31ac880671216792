#include "sequences/edit_costs.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

namespace pathmine {
namespace {

/// The costs by state, which each variant bends in its own way.
struct Basis {
    Costs costs;
    std::vector<double> indels;
    double largest = std::ranges::max(costs.cells);
    double largest_indel = indels.empty() ? 0 : std::ranges::max(indels);

    [[nodiscard]] double cost(Element a, Element b) const { return costs[a.state][b.state]; }
    [[nodiscard]] EditScale scale(double indel) const { return {indel, std::min(largest, 2 * indel)}; }
};

std::vector<double> powers_of_durations(const SequenceList& sequences, double power) {
    std::vector<double> values(sequences.longest() + 1);
    for (std::size_t duration = 1; duration < values.size(); ++duration) values[duration] = std::pow(duration, power);
    return values;
}

EditCosts optimal_matching(const Basis& basis, const SequenceList& sequences) {
    // Between equal lengths, no alignment with an indel beats substituting everything once it costs this much. A
    // prohibitive indel would otherwise use up the precision.
    const double useful =
        sequences.equal_lengths() ? std::ceil(basis.largest * static_cast<double>(sequences.longest())) : INFINITY;
    return {Reading::periods, [=](Element a) { return std::min(basis.indels[a.state], useful); },
            [=](Element a, Element b) { return basis.cost(a, b); }, basis.largest, basis.scale(basis.largest_indel)};
}

EditCosts of_spells(const Basis& basis, const std::vector<double>& powers, double expcost) {
    std::vector<double> time = powers;
    for (double& cost : time) cost = expcost * (cost - 1);
    const auto substitution = [=](Element a, Element b) {
        return a.state == b.state ? std::abs(time[a.duration] - time[b.duration])
                                  : basis.cost(a, b) + (time[a.duration] + time[b.duration]);
    };
    return {Reading::spells, [=](Element a) { return basis.indels[a.state] + time[a.duration]; }, substitution,
            basis.largest, basis.scale(basis.largest_indel)};
}

EditCosts localized(const Basis& basis, double expcost, double context) {
    const auto cost_amid = [=](double sum) { return expcost * basis.largest + context * sum / 2; };
    const auto local_indel = [=](Element a, Element other) {
        return a.opens() ? 0 : cost_amid(basis.cost(a, other) + basis.costs[a.state][other.neighbour]);
    };
    return {Reading::opened,
            [=, most = cost_amid(2 * basis.largest)](Element a) { return a.opens() ? 0 : most; },
            [=](Element a, Element b) { return a.opens() || b.opens() ? INFINITY : basis.cost(a, b); },
            basis.largest,
            basis.scale(expcost * basis.largest + context),
            local_indel};
}

EditCosts by_spell_length(const Basis& basis, const std::vector<double>& shares, bool geometric) {
    const auto substitution = [=](Element a, Element b) {
        const double x = shares[a.duration];
        const double y = shares[b.duration];
        return basis.cost(a, b) * (geometric ? std::sqrt(x * y) : (x + y) / 2);
    };
    EditScale scale = basis.scale(basis.largest_indel);
    if (!geometric) scale.both_indels *= 2;  // As in TraMineR.
    return {Reading::periods_in_spells, [=](Element a) { return basis.indels[a.state] * shares[a.duration]; },
            substitution, basis.largest, scale};
}

EditCosts of_transitions(const Basis& basis, double otto) {
    const double per_cost = basis.largest > 0 ? 1 / basis.largest : 1;
    const auto change = [most = (1 - otto) * basis.largest_indel * per_cost](Element a) {
        return a.state == a.neighbour ? 0 : most;
    };
    return {
        Reading::with_next, [=](Element a) { return otto * basis.indels[a.state] * per_cost + change(a); },
        [=](Element a, Element b) { return a == b ? 0 : otto * basis.cost(a, b) * per_cost + (change(a) + change(b)); },
        1, basis.scale(basis.largest_indel * per_cost)};
}

EditCosts time_warp(const Basis& basis, double nu, double gap) {
    // The first periods must be aligned. They are, if they can meet no others and cost no less to delete.
    const auto indel = [=](Element a) {
        return a.opens() ? basis.largest / 2 : basis.costs[a.state][a.neighbour] + nu + gap;
    };
    const auto substitution = [=](Element a, Element b) -> double {
        if (a.opens() != b.opens()) return INFINITY;
        return basis.cost(a, b) + (a.opens() ? 0 : basis.costs[a.neighbour][b.neighbour]);
    };
    const double twice = 2 * (2 * basis.largest + nu + gap);  // TraMineR's bounds, for its normalisation.
    const EditScale scale{nu + gap + twice, 2 * (twice + nu), 2 * (twice + nu)};
    return {Reading::with_previous, indel, substitution, basis.largest, scale, {}, 2 * nu};
}

}  // namespace

EditCosts edit_costs(Metric metric, const Costs& costs, const FittedMeasure& fitted, const SequenceList& sequences) {
    if (metric == Metric::omloc) return localized({costs, {}}, fitted.value("expcost"), fitted.value("context"));
    if (metric == Metric::twed) return time_warp({costs, {}}, fitted.value("nu"), fitted.value("h"));
    const std::span<const double> indels = fitted.values("indels", costs.states);
    const Basis basis{costs, {indels.begin(), indels.end()}};
    if (metric == Metric::omspell)
        return of_spells(basis, powers_of_durations(sequences, fitted.value("tpow")), fitted.value("expcost"));
    if (metric == Metric::omslen)
        return by_spell_length(basis, powers_of_durations(sequences, -fitted.value("h")), fitted.value("link") != 0);
    if (metric == Metric::omstran) return of_transitions(basis, std::min(1.0, fitted.value("otto")));
    return optimal_matching(basis, sequences);
}

}  // namespace pathmine
