#include "pathmine/sequences/costs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "pathmine/core/errors.hpp"
#include "pathmine/table/reader.hpp"
#include "table/could_be_id.hpp"

namespace pathmine {
namespace {

/// `most`, less the rates between two states in each of the steps; but `most` for the state `missing`.
Costs costs_from_rates(double most, std::initializer_list<const StateTable*> steps, std::optional<State> missing) {
    Costs costs = constant_costs((*steps.begin())->states, most);
    for (std::size_t i = 0; i < costs.states; ++i) {
        for (std::size_t j = 0; j < i; ++j) {
            if (missing == i || missing == j) continue;
            for (const StateTable* rates : steps) costs[i][j] -= (*rates)[i][j] + (*rates)[j][i];
            costs[j][i] = costs[i][j] = std::max(0.0, costs[i][j]);
        }
    }
    return costs;
}

// TraMineR writes "A->" for the state A.
std::string state_named(std::string_view label) {
    return std::string(label.ends_with("->") ? label.substr(0, label.size() - 2) : label);
}

/// The matrix under the names of its own rows and columns.
struct NamedCosts {
    std::vector<std::string> names;
    Costs costs;
};

NamedCosts read_named_costs(TableReader& reader, const std::string& file_name, bool labelled) {
    NamedCosts named;
    const std::size_t skipped = labelled ? 1 : 0;
    for (const std::string& name : std::span(reader.header()).subspan(skipped))
        named.names.push_back(state_named(name));
    const std::size_t count = named.names.size();
    if (count > 4 * max_states) throw InputError("{} has {} columns, too many for a cost matrix.", file_name, count);
    named.costs = Costs(count, count, NAN);
    std::size_t rows = 0;
    for (; reader.next(); ++rows) {
        const std::size_t row =
            labelled ? std::ranges::find(named.names, state_named(reader.cells()[0])) - named.names.begin() : rows;
        if (row >= count || !std::isnan(named.costs[row][0])) {
            reader.fail(
                0,
                "this row matches no column, or repeats one. A cost matrix has one row and one column for each state.");
        }
        for (std::size_t c = 0; c < count; ++c) {
            const double cost = reader.number(c + skipped).value_or(NAN);
            const double mirror = named.costs[c][row];
            if (!(cost >= 0 && cost <= 1e9))
                reader.fail(c + skipped, "a cost must be a number from 0 to 1e9. Fill in the whole matrix.");
            if (c == row && cost != 0) reader.fail(c + skipped, "a state's cost against itself must be 0.");
            if (std::abs(cost - mirror) > 1e-9 * cost) {
                reader.fail(c + skipped,
                            fmt::format("the cost is {} here and {} the other way round. Make the matrix symmetric.",
                                        cost, mirror));
            }
            named.costs[row][c] = cost;
        }
    }
    if (rows != count) {
        throw InputError("{} has {} rows of costs for {} states. Give one row and one column for each state.",
                         file_name, rows, count);
    }
    return named;
}

}  // namespace

Costs constant_costs(std::size_t states, double cost) {
    Costs costs(states, states, cost);
    for (std::size_t i = 0; i < states; ++i) costs[i][i] = 0;
    return costs;
}

Costs transition_rate_costs(const Sequences& sequences) {
    const StateTable rates = transition_counts(sequences).shares();
    return costs_from_rates(2, {&rates}, sequences.find_state(missing_state));
}

double transition_rate_indel(const Sequences& sequences) {
    const StateTable rates = transition_counts(sequences).shares();
    return std::ranges::max(costs_from_rates(2, {&rates}, std::nullopt).cells) / 2;
}

std::vector<double> frequency_indels(const Sequences& sequences, bool logarithmic) {
    StateTable time(1, sequences.states.size());
    for (std::size_t i = 0; i < sequences.distinct.size(); ++i) {
        for (const State state : sequences.distinct[i]) time[0][state] += sequences.distinct_weights[i];
    }
    std::vector<double> indels = time.shares().cells;
    double rarest = 1;
    for (const double share : indels) rarest = share > 0 ? std::min(rarest, share) : rarest;
    for (double& share : indels) share = logarithmic ? std::log(2 / (1 + share)) : 1 / std::max(share, rarest);
    return indels;
}

Costs costs_from_indels(std::span<const double> indels) {
    Costs costs(indels.size(), indels.size());
    for (std::size_t i = 0; i < indels.size(); ++i) {
        for (std::size_t j = 0; j < i; ++j) costs[i][j] = costs[j][i] = indels[i] + indels[j];
    }
    return costs;
}

std::vector<Costs> dynamic_hamming_costs(const Sequences& sequences) {
    std::vector<Costs> costs;
    StateTable into = transition_counts(sequences, 0).shares();
    for (std::size_t t = 0; t < sequences.periods.size(); ++t) {
        // The first and the last period have one step only, which counts twice.
        StateTable out = t == 0 || t + 1 == sequences.periods.size() ? into : transition_counts(sequences, t).shares();
        costs.push_back(costs_from_rates(4, {&into, &out}, sequences.find_state(missing_state)));
        into = std::move(out);
    }
    return costs;
}

Costs read_costs(TableReader& reader, const std::string& file_name, const std::vector<std::string>& states) {
    const bool labelled = std::ranges::find(states, state_named(reader.header().front())) == states.end();
    const NamedCosts named = read_named_costs(reader, file_name, labelled);
    std::vector<std::size_t> place;
    for (const std::string& state : states) {
        place.push_back(std::ranges::find(named.names, state) - named.names.begin());
        if (place.back() == named.names.size()) {
            throw InputError(
                "{} has no costs for the state \"{}\". Add its row and column, or name the periods with --columns.",
                file_name, unless_id(state));
        }
    }
    Costs costs(states.size(), states.size());
    for (std::size_t i = 0; i < states.size(); ++i) {
        for (std::size_t j = 0; j < i; ++j) costs[i][j] = costs[j][i] = named.costs[place[i]][place[j]];
    }
    return costs;
}

}  // namespace pathmine
