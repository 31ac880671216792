#include "pathmine/sequences/summaries.hpp"

#include <algorithm>
#include <numeric>

namespace pathmine {

double StateTable::total(std::size_t row) const {
    return std::accumulate((*this)[row].begin(), (*this)[row].end(), 0.0);
}

std::optional<State> StateTable::mode(std::size_t row) const {
    const std::span<const double> weights = (*this)[row];
    const auto heaviest = std::ranges::max_element(weights);
    if (*heaviest == 0) return std::nullopt;
    return static_cast<State>(heaviest - weights.begin());
}

StateTable StateTable::shares() const {
    StateTable result = *this;
    for (std::size_t row = 0; row < rows(); ++row) {
        const double sum = total(row);
        for (double& cell : result[row]) cell = sum > 0 ? cell / sum : 0;
    }
    return result;
}

StateTable state_distribution(const Sequences& sequences, std::span<const std::uint32_t> members) {
    StateTable table(sequences.periods.size(), sequences.states.size());
    for (const std::uint32_t member : members) {
        const Sequence sequence = sequences.distinct[member];
        const double weight = sequences.distinct_weights[member];
        for (std::size_t t = 0; t < sequence.size(); ++t) table[t][sequence[t]] += weight;
    }
    return table;
}

StateTable transition_counts(const Sequences& sequences, std::optional<std::size_t> period) {
    StateTable table(sequences.states.size(), sequences.states.size());
    for (std::size_t i = 0; i < sequences.distinct.size(); ++i) {
        const Sequence sequence = sequences.distinct[i];
        const std::size_t end = std::min(sequence.size(), period ? *period + 2 : sequence.size());
        const double weight = sequences.distinct_weights[i];
        for (std::size_t t = period.value_or(0) + 1; t < end; ++t) table[sequence[t - 1]][sequence[t]] += weight;
    }
    return table;
}

std::vector<std::uint32_t> most_frequent(const Sequences& sequences, std::span<const std::uint32_t> members,
                                         std::size_t count) {
    std::vector<std::uint32_t> top(std::min(count, members.size()));
    std::partial_sort_copy(
        members.begin(), members.end(), top.begin(), top.end(), [&](std::uint32_t a, std::uint32_t b) {
            return std::pair(-sequences.distinct_weights[a], a) < std::pair(-sequences.distinct_weights[b], b);
        });
    return top;
}

}  // namespace pathmine
