#include "analysis/sequence_charts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "analysis/sequence_sharing.hpp"
#include "analysis/stripes.hpp"
#include "pathmine/sequences/indicators.hpp"
#include "pathmine/sequences/summaries.hpp"
#include "pathmine/table/sharing.hpp"
#include "pathmine/table/table_builder.hpp"

namespace pathmine {
namespace {

/// The given columns between the group and a share with its counts.
Table share_table(std::string name, std::vector<Column> columns, const std::string& share) {
    columns.insert(columns.begin(), {"group", Role::other, Texts{}});
    columns.push_back({share, Role::derived, Reals{}, "count", "total"});
    columns.push_back({"count", Role::count, Reals{}});
    columns.push_back({"total", Role::count, Reals{}});
    return {std::move(name), std::move(columns)};
}

void add_shares(Table& table, const Sequences& sequences, const std::string& group, const StateTable& weights,
                const StateTable& patients, RowPatients& behind) {
    for (std::size_t t = 0; t < weights.rows() && weights.total(t) > 0; ++t) {
        const double total = weights.total(t);
        const double followed = patients.total(t);
        for (std::size_t s = 0; s < weights.states; ++s) {
            add_row(table, group, sequences.periods[t], sequences.states[s], weights[t][s] / total, weights[t][s],
                    total);
            behind.add(patients[t][s], followed);
        }
    }
}

/// The one with the most periods.
std::size_t longest_state(Sequence sequence, std::size_t states) {
    std::vector<std::size_t> periods(states);
    for (const State state : sequence) ++periods[state];
    return static_cast<std::size_t>(std::ranges::max_element(periods) - periods.begin());
}

void share_distribution(Table& table, RowPatients behind, const std::string& file = {}) {
    Sharing sharing = std::move(behind).sharing({"period"}, {"group", "state"});
    sharing.parts = {{"count", {"group", "period"}, "total"}};
    sharing.file = file;
    share(table, std::move(sharing));
}

void add_summary_tables(const Sequences& sequences, std::span<const SequenceGroup> groups, const std::string& suffix,
                        Results& results) {
    const Column period{"period", Role::other, Texts{}};
    const Column state{"state", Role::label, Texts{}};
    Table distribution = share_table("distribution" + suffix, {period, state}, "share");
    Table modal = share_table("modal" + suffix, {period, state}, "share");
    Table entropy{"entropy" + suffix,
                  {{"group", Role::other, Texts{}},
                   period,
                   {"entropy", Role::derived, Reals{}},
                   {"total", Role::count, Reals{}}}};
    Table mean_times = share_table("mean_times" + suffix, {state}, "mean");
    Table frequent = share_table("frequent" + suffix,
                                 {{"rank", Role::other, Integers{}}, {"sequence", Role::label, Texts{}}}, "share");
    const SequencePatients patients(sequences);
    RowPatients in_distribution;
    RowPatients in_times;
    RowPatients in_frequent;
    Texts names;
    Integers sizes;
    for (const auto& [group, members] : groups) {
        names.push_back(group);
        sizes.push_back(patients.among(members));
        const StateTable weights = state_distribution(sequences, members);
        const double everyone = group_weight(sequences, members);
        add_shares(distribution, sequences, group, weights,
                   sequences.weights.empty() ? weights : patients.distribution(members), in_distribution);
        std::vector<double> times(weights.states);
        for (std::size_t t = 0; t < weights.rows(); ++t) {
            const std::optional<State> mode = weights.mode(t);
            if (!mode) break;
            const double total = weights.total(t);
            const double most = weights[t][*mode];
            add_row(modal, group, sequences.periods[t], sequences.states[*mode], most / total, most, total);
            add_row(entropy, group, sequences.periods[t], period_entropy(weights[t], total), total);
            for (std::size_t s = 0; s < weights.states; ++s) times[s] += weights[t][s];
        }
        for (std::size_t s = 0; s < times.size(); ++s)
            add_row(mean_times, group, sequences.states[s], times[s] / everyone, times[s], everyone);
        std::ranges::copy(patients.visitors(members), std::back_inserter(in_times.count));
        in_times.total.resize(mean_times.rows(), sizes.back());
        std::size_t rank = 0;
        for (const std::uint32_t member : most_frequent(sequences, members, frequent_count)) {
            const double weight = sequences.distinct_weights[member];
            add_row(frequent, group, ++rank, spell_text(sequences, member), weight / everyone, weight, everyone);
            in_frequent.count.push_back(patients.with(member));
        }
        in_frequent.total.resize(frequent.rows(), sizes.back());
    }
    share_distribution(distribution, std::move(in_distribution));
    share(modal, modal_sharing(distribution.name));
    share(entropy, entropy_sharing(distribution.name, sequences.states.size()));
    share(mean_times, std::move(in_times).sharing({"group"}, {"state"}));
    Sharing common = std::move(in_frequent).sharing({"group", "rank"}, {"sequence"});
    common.patients = common.named_by;
    common.parts = {{"count", {"group"}, "total"}};
    share(frequent, std::move(common));
    results.tables.push_back(panel_size_table("group_sizes" + suffix, std::move(names), std::move(sizes)));
    for (Table* table : {&distribution, &modal, &entropy, &mean_times, &frequent})
        results.tables.push_back(std::move(*table));
}

}  // namespace

double period_entropy(std::span<const double> weights, double total) {
    double entropy = 0;
    for (const double weight : weights) entropy -= weight > 0 ? weight / total * std::log(weight / total) : 0;
    return weights.size() > 1 ? entropy / std::log(static_cast<double>(weights.size())) : 0;
}

double mean_state(Sequence sequence) {
    return std::accumulate(sequence.begin(), sequence.end(), 0) / static_cast<double>(sequence.size());
}

std::vector<std::uint32_t> by_mean_state(const Sequences& sequences) {
    std::vector<std::uint32_t> members(sequences.distinct.size());
    std::iota(members.begin(), members.end(), 0);
    std::vector<double> means;
    // Many states are seldom a scale, and sequences with equal means then have nothing in common.
    const std::size_t states = sequences.states.size();
    for (const std::uint32_t member : members) {
        const Sequence sequence = sequences.distinct[member];
        means.push_back(mean_state(sequence) +
                        (states > 8 ? static_cast<double>(states * longest_state(sequence, states)) : 0));
    }
    std::ranges::stable_sort(members, {}, [&](std::uint32_t member) { return means[member]; });
    return members;
}

std::string spell_text(const Sequences& sequences, std::uint32_t member) {
    std::string text;
    for (const Spell& spell : spells_of(sequences.distinct[member])) {
        text += fmt::format("{}{} ({})", text.empty() ? "" : " > ", sequences.states[spell.state], spell.duration);
    }
    return text;
}

Chart state_chart(const Sequences& sequences, const std::string& name, Mark mark, const std::string& y,
                  std::size_t groups) {
    return {.name = name,
            .title = {},
            .mark = mark,
            .table = name,
            .x = "period",
            .y = y,
            .colour = "state",
            .panel = groups > 1 ? "group" : "",
            .x_title = "Period",
            .colour_title = "State",
            .levels = sequences.states,
            .percent_y = y == "share"};
}

Chart add_distribution(const Sequences& sequences, std::span<const PatientGroup> groups, const std::string& name,
                       const std::string& title, Results& results, Audience audience) {
    Table table = share_table(name, {{"period", Role::other, Texts{}}, {"state", Role::label, Texts{}}}, "share");
    table.columns.front().role = Role::label;
    RowPatients behind;
    Texts names;
    Integers sizes;
    for (const PatientGroup& group : groups) {
        names.push_back(group.name);
        sizes.push_back(std::ssize(group.rows));
        // Sorted, so that the sums do not depend on the order of the rows.
        std::vector<std::pair<std::uint32_t, double>> members;
        for (const std::uint32_t row : group.rows)
            members.emplace_back(sequences.leaf[row], sequences.weights.empty() ? 1 : sequences.weights[row]);
        std::ranges::sort(members);
        StateTable weights(sequences.periods.size(), sequences.states.size());
        StateTable patients = weights;
        for (const auto& [leaf, weight] : members) {
            for (std::size_t t = 0; const State state : sequences.distinct[leaf]) {
                weights[t][state] += weight;
                ++patients[t++][state];
            }
        }
        add_shares(table, sequences, group.name, weights, patients, behind);
    }
    table.saved = audience != Audience::shared;
    if (audience != Audience::full) share_distribution(table, std::move(behind), name);
    results.tables.push_back(std::move(table));
    results.tables.push_back(panel_size_table(name + "_sizes", std::move(names), std::move(sizes)));
    Chart chart = state_chart(sequences, name, Mark::bar, "share", groups.size());
    chart.title = title;
    chart.y_title = "Share of patients";
    chart.panel_sizes = name + "_sizes";
    chart.audience = audience;
    return chart;
}

void add_sequence_charts(const Sequences& sequences, std::span<const SequenceGroup> groups, const std::string& title,
                         const std::string& suffix, std::uint64_t min_cell, Results& results) {
    add_summary_tables(sequences, groups, suffix, results);
    results.tables.push_back(pooled_stripes(sequences, groups, "index" + suffix));
    results.tables.push_back(banded_stripes(sequences, groups, "bands" + suffix, "index" + suffix, min_cell));
    results.tables.push_back(patient_stripes(sequences, groups, "patients" + suffix));
    results.tables.push_back(frequent_stripes(sequences, groups, "frequency" + suffix, "frequent" + suffix));

    const auto chart = [&](const std::string& name, Mark mark, const std::string& y, const std::string& y_title,
                           const std::string& heading, const std::string& caption) {
        Chart made = state_chart(sequences, name + suffix, mark, y, groups.size());
        made.title = heading;
        made.caption = caption;
        made.y_title = y_title;
        made.panel_sizes = "group_sizes" + suffix;
        return shared(made);
    };
    Chart index = chart("index", Mark::stripes, "stripe", sequences.weights.empty() ? "Patients" : "Weighted patients",
                        "Index plot",
                        "A row for each patient, with similar ones together. Where there are more patients than rows, "
                        "a row shows the commonest states of neighbouring patients.");
    index.size = "size";
    Chart bands = shared_only(index);
    bands.table = "bands" + suffix;
    bands.caption = fmt::format(
        "Each row is a group of at least {} similar patients, and shows their commonest state in each period if enough "
        "of them are in it.",
        2 * min_cell);
    Chart patients = chart("patients", Mark::stripes, "stripe", "Patient", "A few patients, one by one",
                           "Evenly spaced through the distinct sequences of the index plot.");
    Chart frequency = chart("frequency", Mark::stripes, "stripe", "Share of patients", "Most frequent sequences", "");
    patients.label = frequency.label = "label";
    index.audience = patients.audience = Audience::full;
    Chart mean_times = chart("mean_times", Mark::bar, "mean", "Periods", "Mean time in each state", "");
    Chart entropy = chart("entropy", Mark::line, "entropy", "Entropy", "Entropy of the states in each period",
                          "0 when all patients are in one state, and 1 when they are spread evenly over all.");
    entropy.colour = std::exchange(entropy.panel, "");
    entropy.colour_title = "";
    entropy.levels = {};
    entropy.rule_y = 0;  // A cut axis would make noise look like change.
    Chart shown_entropy = shared_only(entropy);
    shown_entropy.caption += " Suppressed states do not count, so it can be too low.";
    entropy.audience = Audience::full;
    mean_times.x = "state";
    mean_times.x_title = "State";
    results.sections.push_back({title,
                                {chart("distribution", Mark::bar, "share", "Share of patients", "State distribution",
                                       "Among the patients whose sequence reaches the period."),
                                 index, bands, patients, frequency,
                                 chart("modal", Mark::bar, "share", "Share of patients", "Modal state",
                                       "The commonest state of each period, and the share of patients in it."),
                                 entropy, shown_entropy, mean_times}});
}

void add_transitions(const Sequences& sequences, Results& results) {
    const StateTable counts = transition_counts(sequences);
    const StateTable rates = counts.shares();
    Table table{"transitions",
                {{"from", Role::label, Texts{}},
                 {"to", Role::label, Texts{}},
                 {"rate", Role::derived, Reals{}, "count", "total"},
                 {"count", Role::count, Reals{}},
                 {"total", Role::count, Reals{}}}};
    for (std::size_t from = 0; from < counts.states; ++from) {
        const double total = counts.total(from);
        for (std::size_t to = 0; to < counts.states; ++to) {
            add_row(table, sequences.states[from], sequences.states[to], rates[from][to], counts[from][to], total);
        }
    }
    share(table, transition_sharing(sequences));
    results.tables.push_back(std::move(table));
    results.sections.push_back(
        {"Transitions",
         {Chart{.name = "transitions",
                .title = "Transition rates",
                .caption = "The chance of each state in the next period, given the present one. Each row adds up to 1.",
                .mark = Mark::heat,
                .table = "transitions",
                .x = "to",
                .y = "from",
                .colour = "rate",
                .x_title = "Next state",
                .y_title = "Present state",
                .colour_title = "Rate",
                .audience = Audience::both}}});
}

}  // namespace pathmine
