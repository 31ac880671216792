#include "analysis/sequence_sharing.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "pathmine/table/table_builder.hpp"

namespace pathmine {
namespace {

/// Calls `visit(first, end)` with the rows of each group's period in a distribution.
template <class Visit>
void for_each_period(const Table& distribution, const Visit& visit) {
    const auto& groups = std::get<Texts>(distribution.column("group").values);
    const auto& periods = std::get<Texts>(distribution.column("period").values);
    for (std::size_t first = 0, end = 0; first < groups.size(); first = end) {
        while (end < groups.size() && groups[end] == groups[first] && periods[end] == periods[first]) ++end;
        visit(first, end);
    }
}

/// Runs of members with at least so many patients each, unless all together have fewer.
std::vector<std::span<const std::uint32_t>> cut_bands(std::span<const std::uint32_t> members,
                                                      const SequencePatients& patients, double least) {
    std::vector<std::span<const std::uint32_t>> bands;
    auto rest = static_cast<double>(patients.among(members));
    for (std::size_t first = 0, end = 0; first < members.size(); first = end) {
        for (double size = 0; end < members.size() && (size < least || rest < least); ++end) {
            size += static_cast<double>(patients.with(members[end]));
            rest -= static_cast<double>(patients.with(members[end]));
        }
        bands.push_back(members.subspan(first, end - first));
    }
    return bands;
}

}  // namespace

SequencePatients::SequencePatients(const Sequences& sequences)
    : sequences_(sequences), counts_(sequences.distinct.size()) {
    for (const std::uint32_t leaf : sequences.leaf) ++counts_[leaf];
}

std::int64_t SequencePatients::among(std::span<const std::uint32_t> members) const {
    std::int64_t patients = 0;
    for (const std::uint32_t member : members) patients += counts_[member];
    return patients;
}

StateTable SequencePatients::distribution(std::span<const std::uint32_t> members) const {
    StateTable table(sequences_.periods.size(), sequences_.states.size());
    for (const std::uint32_t member : members) {
        const auto patients = static_cast<double>(counts_[member]);
        for (std::size_t t = 0; const State state : sequences_.distinct[member]) table[t++][state] += patients;
    }
    return table;
}

Integers SequencePatients::visitors(std::span<const std::uint32_t> members) const {
    Integers patients(sequences_.states.size());
    Integers last_seen(patients.size(), -1);
    for (const std::uint32_t member : members) {
        for (const State state : sequences_.distinct[member]) {
            if (std::exchange(last_seen[state], member) != member) patients[state] += counts_[member];
        }
    }
    return patients;
}

void RowPatients::add(double behind_count, double behind_total) {
    count.push_back(static_cast<std::int64_t>(behind_count));
    total.push_back(static_cast<std::int64_t>(behind_total));
}

Sharing RowPatients::sharing(ColumnNames plain, ColumnNames labels) && {
    return {.patients = "in_total",
            .plain = std::move(plain),
            .labels = std::move(labels),
            .named_by = "in_count",
            .counts = {{"count", "in_count"}, {"total", "in_total"}},
            .extra = {patient_column("in_count", std::move(count)), patient_column("in_total", std::move(total))}};
}

Sharing modal_sharing(const std::string& distribution) {
    const auto derive = [distribution](Table& modal, const Results& earlier) {
        const Table& all = earlier.table(distribution);
        modal.columns = {{"group", Role::label, Texts{}},
                         {"period", Role::other, Texts{}},
                         {"state", Role::label, Texts{}},
                         {"share", Role::derived, Reals{}}};
        const auto& shares = std::get<Reals>(all.column("share").values);
        for_each_period(all, [&](std::size_t row, std::size_t end) {
            for (std::size_t other = row + 1; other < end; ++other) {
                if (shares[other] > shares[row] || std::isnan(shares[row])) row = other;
            }
            const bool known = shares[row] > 0;
            add_row(modal, all.column("group").text(row), all.column("period").text(row),
                    known ? all.column("state").text(row) : withheld_label, known ? shares[row] : NAN);
        });
    };
    return {.derive = derive};
}

Sharing entropy_sharing(const std::string& distribution, std::size_t states) {
    const auto derive = [distribution, states](Table& entropy, const Results& earlier) {
        constexpr double least_shown = 0.9;  // With more suppressed, the rest would say little about the whole.
        const Table& all = earlier.table(distribution);
        entropy.columns = {
            {"group", Role::label, Texts{}}, {"period", Role::other, Texts{}}, {"entropy", Role::derived, Reals{}}};
        const auto& shares = std::get<Reals>(all.column("share").values);
        for_each_period(all, [&](std::size_t first, std::size_t end) {
            Reals shown(states);
            double sum = 0;
            for (std::size_t row = first; row < std::min(end, first + states); ++row)
                sum += shown[row - first] = std::isnan(shares[row]) ? 0 : shares[row];
            add_row(entropy, all.column("group").text(first), all.column("period").text(first),
                    sum >= least_shown ? period_entropy(shown, sum) : NAN);
        });
    };
    return {.derive = derive};
}

Sharing transition_sharing(const Sequences& sequences) {
    const SequencePatients patients(sequences);
    const std::size_t states = sequences.states.size();
    // The last row is for all the steps from each state.
    Integers movers((states + 1) * states);
    Integers last_seen(movers.size(), -1);
    for (std::uint32_t member = 0; member < sequences.distinct.size(); ++member) {
        const Sequence sequence = sequences.distinct[member];
        for (std::size_t t = 1; t < sequence.size(); ++t) {
            const std::size_t from = sequence[t - 1];
            const std::size_t cell = from * states + sequence[t];
            if (std::exchange(last_seen[cell], member) == member) continue;
            movers[cell] += patients.with(member);
            const std::size_t any = states * states + from;
            if (std::exchange(last_seen[any], member) != member) movers[any] += patients.with(member);
        }
    }
    RowPatients behind;
    for (std::size_t cell = 0; cell < states * states; ++cell) {
        behind.count.push_back(movers[cell]);
        behind.total.push_back(movers[states * states + cell / states]);
    }
    Sharing sharing = std::move(behind).sharing({}, {"from", "to"});
    sharing.parts = {{"count", {"from"}, "total"}};
    return sharing;
}

Table banded_stripes(const Sequences& sequences, std::span<const SequenceGroup> groups, const std::string& name,
                     const std::string& file, std::uint64_t min_cell) {
    const double most_bands =
        std::clamp(5e4 / static_cast<double>(sequences.periods.size() * groups.size()), 5.0, 60.0);
    const SequencePatients patients(sequences);
    Table table{name,
                {{"group", Role::label, Texts{}},
                 {"stripe", Role::other, Integers{}},
                 {"period", Role::other, Texts{}},
                 {"state", Role::label, Texts{}},
                 {"size", Role::count, Reals{}},
                 {"in_band", Role::count, Integers{}},
                 {"in_state", Role::count, Reals{}}},
                false};
    for (const SequenceGroup& group : groups) {
        // In twice the least cell, a majority can always be shown.
        const double least = std::max(2 * static_cast<double>(min_cell),
                                      static_cast<double>(patients.among(group.members)) / most_bands);
        for (std::size_t stripe = 0; const auto band : cut_bands(group.members, patients, least)) {
            const StateTable counts = patients.distribution(band);
            const StateTable weights = sequences.weights.empty() ? counts : state_distribution(sequences, band);
            ++stripe;
            for (std::size_t t = 0; t < weights.rows() && 2 * weights.total(t) >= weights.total(0); ++t) {
                const State mode = weights.mode(t).value_or(0);
                add_row(table, group.name, stripe, sequences.periods[t], sequences.states[mode], weights.total(0),
                        static_cast<std::int64_t>(counts.total(0)), counts[t][mode]);
            }
        }
    }
    share(table, {.patients = "in_band",
                  .plain = {"group", "stripe", "period"},
                  .labels = {"state"},
                  .named_by = "in_state",
                  .keep_unnamed = true,
                  .counts = {{"size", "in_band"}},
                  .file = file});
    return table;
}

Table panel_size_table(std::string name, Texts groups, Integers patients) {
    Table table{std::move(name),
                {{"group", Role::label, std::move(groups)}, {"patients", Role::count, std::move(patients)}},
                false};
    share(table, {.patients = "patients", .labels = {"group"}, .counts = {{"patients"}}, .parts = {{"patients"}}});
    return table;
}

}  // namespace pathmine
