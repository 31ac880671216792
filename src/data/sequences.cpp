#include "pathmine/data/sequences.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>

#include "pathmine/core/checked.hpp"
#include "pathmine/core/text.hpp"

namespace pathmine {
namespace {

int compare(Sequence a, Sequence b) {
    const int order = std::memcmp(a.data(), b.data(), std::min(a.size(), b.size()));
    return order != 0 ? order : static_cast<int>(a.size()) - static_cast<int>(b.size());
}

}  // namespace

std::size_t SequenceList::longest() const {
    std::size_t most = 0;
    for (std::size_t i = 0; i < size(); ++i) most = std::max<std::size_t>(most, starts[i + 1] - starts[i]);
    return most;
}

void SequenceList::push_back(Sequence sequence) {
    cells.insert(cells.end(), sequence.begin(), sequence.end());
    starts.push_back(cells.size());
}

std::optional<State> Sequences::find_state(std::string_view label) const {
    const auto found = std::ranges::find(states, label);
    if (found == states.end()) return std::nullopt;
    return static_cast<State>(found - states.begin());
}

Sequences make_sequences(SequenceRows rows) {
    Sequences result;
    result.states = rows.states;
    std::ranges::sort(result.states, label_less);
    result.states.erase(std::unique(result.states.begin(), result.states.end()), result.states.end());
    std::vector<State> renumbered;
    for (const std::string& label : rows.states) renumbered.push_back(result.find_state(label).value_or(0));
    for (State& cell : rows.sequences.cells) cell = renumbered[cell];

    // Equal sequences go by weight, so that their weights add up in one order.
    const auto weight = [&](std::uint32_t row) { return rows.weights.empty() ? 1 : rows.weights[row]; };
    std::vector<std::uint32_t> order(narrow<std::int32_t>(rows.sequences.size()));
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, [&](std::uint32_t a, std::uint32_t b) {
        const int by_states = compare(rows.sequences[a], rows.sequences[b]);
        return by_states != 0 ? by_states < 0 : weight(a) < weight(b);
    });
    result.leaf.resize(order.size());
    for (std::size_t i = 0; i < order.size(); ++i) {
        const Sequence sequence = rows.sequences[order[i]];
        if (i == 0 || compare(rows.sequences[order[i - 1]], sequence) != 0) {
            result.distinct.push_back(sequence);
            result.distinct_weights.push_back(0);
        }
        result.leaf[order[i]] = static_cast<std::uint32_t>(result.distinct.size() - 1);
        result.distinct_weights.back() += weight(order[i]);
    }
    result.periods = std::move(rows.periods);
    result.periods.resize(result.distinct.longest());
    result.ids = std::move(rows.ids);
    result.weights = std::move(rows.weights);
    return result;
}

}  // namespace pathmine
