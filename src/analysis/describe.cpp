#include "pathmine/analysis/describe.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "analysis/sequence_charts.hpp"
#include "analysis/stripes.hpp"
#include "pathmine/cluster/dissimilarity.hpp"
#include "pathmine/sequences/indicators.hpp"
#include "pathmine/table/sharing.hpp"
#include "pathmine/table/table_builder.hpp"

namespace pathmine {
namespace {

std::vector<Indicators> all_indicators(const Sequences& sequences, Executor& executor) {
    constexpr std::size_t batch = 4096;
    std::vector<Indicators> all(sequences.distinct.size());
    executor.for_each_here(divide_up(all.size(), batch), [&](std::size_t task, std::size_t) {
        for (std::size_t i = task * batch; i < std::min(all.size(), (task + 1) * batch); ++i) {
            all[i] = indicators_of(sequences.distinct[i], sequences.states.size());
        }
    });
    return all;
}

Table indicator_table(const Sequences& sequences, const std::vector<Indicators>& indicators) {
    Table table{"indicators",
                {{"id", Role::patient, Texts{}},
                 {"entropy", Role::patient, Reals{}},
                 {"turbulence", Role::patient, Reals{}},
                 {"complexity", Role::patient, Reals{}},
                 {"transitions", Role::patient, Integers{}},
                 {"visited", Role::patient, Integers{}},
                 {"length", Role::patient, Integers{}}}};
    std::vector<Integers> times(sequences.states.size(), Integers(sequences.patients()));
    for (std::size_t patient = 0; patient < sequences.patients(); ++patient) {
        const Indicators& own = indicators[sequences.leaf[patient]];
        const Sequence sequence = sequences.distinct[sequences.leaf[patient]];
        add_row(table, sequences.ids[patient], own.entropy, own.turbulence, own.complexity, own.transitions,
                own.visited, sequence.size());
        for (const State state : sequence) ++times[state][patient];
    }
    for (std::size_t s = 0; s < times.size(); ++s)
        table.columns.push_back({"time_" + sequences.states[s], Role::patient, std::move(times[s])});
    return table;
}

Table indicator_means(const Sequences& sequences, const std::vector<Indicators>& indicators) {
    Table table{"indicator_means",
                {{"indicator", Role::other, Texts{}},
                 {"mean", Role::other, Reals{}},
                 {"sd", Role::other, Reals{}},
                 {"patients", Role::count, Reals{}}}};
    const std::vector<double>& weights = sequences.distinct_weights;
    const double total = group_weight(sequences, item_range(0, weights.size()));
    Integers behind;
    const auto add = [&](const char* name, auto Indicators::*member) {
        double sum = 0;
        for (std::size_t i = 0; i < weights.size(); ++i) sum += weights[i] * (indicators[i].*member);
        double squares = 0;
        for (std::size_t i = 0; i < weights.size(); ++i)
            squares += weights[i] * std::pow(indicators[i].*member - sum / total, 2);
        add_row(table, std::string(name), sum / total, std::sqrt(squares / total), total);
        Reals values;
        for (const std::uint32_t leaf : sequences.leaf) values.push_back(indicators[leaf].*member);
        behind.push_back(patients_behind_mean(values));
    };
    add("entropy", &Indicators::entropy);
    add("turbulence", &Indicators::turbulence);
    add("complexity", &Indicators::complexity);
    add("transitions", &Indicators::transitions);
    add("visited", &Indicators::visited);
    share(table, {.patients = "cohort",
                  .plain = {"indicator"},
                  .counts = {{"patients", "cohort"}},
                  .statistics = {{{"mean", "sd"}, "behind"}},
                  .extra = {patient_column("cohort", sequences.patients()), patient_column("behind", behind)}});
    return table;
}

}  // namespace

Results describe_sequences(const Sequences& sequences, Context& context) {
    Executor& executor = context.executor;
    const Phase phase = executor.phase("describe");
    Results results = introduce(sequences, "State sequences");
    add_shared_method(
        results,
        fmt::format("Each patient's pathway was a sequence of {} periods over {} states, summarised by its normalised "
                    "entropy, turbulence, complexity index and number of transitions{}.",
                    sequences.periods.size(), sequences.states.size(),
                    sequences.weights.empty() ? "" : "; cohort summaries used case weights"));
    const std::vector<Indicators> indicators = all_indicators(sequences, executor);
    results.tables.push_back(indicator_table(sequences, indicators));
    results.tables.push_back(indicator_means(sequences, indicators));
    const SequenceGroup all{"All", by_mean_state(sequences)};
    add_sequence_charts(sequences, {&all, 1}, "All patients", "", context.run.min_cell, results);
    add_transitions(sequences, results);
    results.sections.push_back(
        {"Indicators",
         {TableView{
             .table = "indicator_means",
             .title = "Indicators of the sequences",
             .caption = "Entropy and complexity run from 0, for one state throughout, to 1. Turbulence starts at 1.",
             .columns = {"indicator", "mean", "sd"},
             .audience = Audience::both}}});
    return results;
}

Results run_describe(const SequenceInput& input, Context& context) {
    const Sequences sequences = read_sequences(input, context);
    const std::uint64_t bytes = sequences.patients() * (250 + 8 * sequences.states.size()) + (8U << 20U);
    context.executor.require_memory(bytes);
    if (context.run.dry_run)
        return dry_run_results({0.05 + 3e-6 * static_cast<double>(sequences.patients()), bytes}, context);
    return context.executor.is_coordinator() ? describe_sequences(sequences, context) : Results{};
}

}  // namespace pathmine
