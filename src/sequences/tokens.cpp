#include "sequences/tokens.hpp"

#include <algorithm>
#include <bit>
#include <unordered_map>

#include "pathmine/core/errors.hpp"

namespace pathmine {
namespace {

void cut(Sequence sequence, Reading reading, std::vector<Element>& elements) {
    elements.clear();
    if (reading == Reading::opened) elements.push_back({sequence[0], sequence[0], 0});
    for (std::size_t begin = 0, end = 0; begin < sequence.size(); begin = end) {
        const State state = sequence[begin];
        while (end < sequence.size() && sequence[end] == state) ++end;
        const bool timed = reading == Reading::spells || reading == Reading::periods_in_spells;
        const std::size_t first = elements.size();
        elements.insert(elements.end(), reading == Reading::spells ? 1 : end - begin,
                        {state, state, static_cast<std::uint16_t>(timed ? end - begin : 1)});
        if (reading == Reading::with_next && end < sequence.size()) elements.back().neighbour = sequence[end];
        if ((reading == Reading::with_previous || reading == Reading::opened) && begin > 0)
            elements[first].neighbour = sequence[begin - 1];
    }
    if (reading == Reading::with_previous) elements.front().duration = 0;
}

}  // namespace

TokenList::TokenList(const SequenceList& sequences, Reading reading) {
    std::unordered_map<std::uint32_t, Token> known;
    const auto token_of = [&](Element element) {
        const auto [found, added] =
            known.try_emplace(std::bit_cast<std::uint32_t>(element), static_cast<Token>(elements.size()));
        if (added) elements.push_back(element);
        if (elements.size() > UINT16_MAX) {
            throw InputError(
                "this metric tells more than 65,535 kinds of spell or transition apart here, which is its limit. Use "
                "fewer states or longer periods, or --metric om.");
        }
        return found->second;
    };
    std::vector<Element> own;
    std::vector<Token> tokens;
    for (std::size_t i = 0; i < sequences.size(); ++i) {
        cut(sequences[i], reading, own);
        tokens.resize(own.size());
        std::size_t runs = 0;
        for (std::size_t t = 0; t < own.size(); ++t) {
            const bool repeats = t > 0 && own[t] == own[t - 1];
            tokens[t] = repeats ? tokens[t - 1] : token_of(own[t]);
            runs += repeats ? 0 : 1;
        }
        most_runs = std::max(most_runs, runs);
        bytes.push_back({reinterpret_cast<const State*>(tokens.data()), tokens.size() * sizeof(Token)});
    }
}

std::size_t TokenList::longest(std::span<const Item> items) const {
    std::size_t most = 0;
    for (const Item item : items) most = std::max(most, length(item));
    return most;
}

PrefixPlan TokenList::plan(std::span<const Item> rows) const {
    PrefixPlan result(bytes, rows);
    for (PrefixPlan::Step& step : result.steps) {
        step.begin /= sizeof(Token);
        step.end /= sizeof(Token);
    }
    return result;
}

void TokenList::fill_by_length(std::span<const Item> columns, Tile& tile,
                               const std::function<void(std::span<const Item>)>& fill) const {
    std::vector<std::uint64_t> order(columns.size());
    for (std::size_t c = 0; c < columns.size(); ++c) order[c] = std::uint64_t{length(columns[c])} << 32U | c;
    if (std::ranges::is_sorted(order)) return fill(columns);
    std::ranges::sort(order);
    std::vector<Item> sorted(columns.size());
    for (std::size_t c = 0; c < columns.size(); ++c) sorted[c] = columns[order[c] &= UINT32_MAX];
    fill(sorted);
    std::vector<Distance> copy(columns.size());
    for (std::size_t r = 0; r < tile.rows(); ++r) {
        Distance* row = tile[r];
        std::copy_n(row, copy.size(), copy.begin());
        for (std::size_t c = 0; c < copy.size(); ++c) row[order[c]] = copy[c];
    }
}

}  // namespace pathmine
