#include "analysis/survival_sharing.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "pathmine/table/table_builder.hpp"

namespace pathmine {
namespace {

/// The actuarial estimates at each row of a protected life table. `competing` are those events so far, by row.
Table estimate(const Table& table, const Reals& competing, bool sampling) {
    constexpr double z = 1.959963984540054;
    const auto at = [&](const char* column, std::size_t row) { return table.column(column).number(row); };
    const auto& groups = std::get<Texts>(table.column("group").values);
    Table estimates{"",
                    {{"survival", Role::derived, Reals{}},
                     {"lower", Role::derived, Reals{}},
                     {"upper", Role::derived, Reals{}},
                     {"incidence", Role::derived, Reals{}}}};
    double survival = 1;
    double variance = 0;
    double risk = 0;
    for (std::size_t row = 0; row < table.rows(); ++row) {
        if (row == 0 || groups[row] != groups[row - 1]) {
            risk = variance = at("time", row) == 0 ? 0 : NAN;  // A curve with too few events has lost its start.
            survival = 1 - risk;
        } else {
            const auto rise = [&](const char* column) { return at(column, row) - at(column, row - 1); };
            const double events = rise("events_so_far");
            const double ended = events + competing[row] - competing[row - 1];
            const double censored = std::max(-rise("at_risk") - ended, 0.0);
            const double exposed = std::max(at("at_risk", row - 1) - censored / 2, ended);
            risk += survival * events / exposed;
            survival *= 1 - ended / exposed;
            variance += ended / (exposed * (exposed - ended));
        }
        // Greenwood's variance takes weights for patients, which sampling weights are not.
        const double margin = sampling || survival == 0 ? NAN : std::exp(z * std::sqrt(variance));
        add_row(estimates, survival, survival / margin, std::min(survival * margin, 1.0), risk);
    }
    return estimates;
}

/// A group's events so far, spread evenly between the rows of its life table. Suppressed ones count as none.
double events_by(const Table& table, const std::string& group, double time) {
    const auto& groups = std::get<Texts>(table.column("group").values);
    double earlier_time = 0;
    double earlier_events = 0;
    for (std::size_t row = 0; row < table.rows(); ++row) {
        if (groups[row] != group) continue;
        const double next_time = table.column("time").number(row);
        const double next_events = std::fmax(table.column("events_so_far").number(row), earlier_events);
        if (next_time > time)
            return std::lerp(earlier_events, next_events, (time - earlier_time) / (next_time - earlier_time));
        earlier_time = next_time;
        earlier_events = next_events;
    }
    return earlier_events;
}

}  // namespace

LifeTable::LifeTable(std::string name, EventKind counted)
    : table_{std::move(name), {{"group", Role::label, Texts{}}, {"time", Role::other, Reals{}}}, false},
      counted_(counted) {
    for (const char* count : {"at_risk", "events_so_far", "followed", "with_event"})
        table_.columns.push_back({count, Role::count, Reals{}});
}

void LifeTable::add_group(const std::string& name, const FollowUp& group, double interval) {
    sampling_ = group.sampling;
    double at_risk = std::accumulate(group.weight.begin(), group.weight.end(), 0.0);
    double events = 0;
    double patients = 0;
    for (std::size_t step = 0, ended = 0;; ++step) {
        const double time = std::stod(fmt::format("{:.6g}", static_cast<double>(step) * interval));
        for (; ended < group.size() && group.time[ended] < time; ++ended) {
            at_risk -= group.weight[ended];
            if (group.event[ended] != counted_) continue;
            events += group.weight[ended];
            ++patients;
        }
        if (ended == group.size()) return;
        add_row(table_, name, time, at_risk, events, static_cast<double>(group.size() - ended), patients);
    }
}

Table LifeTable::table(std::string file) && {
    Sharing sharing{.patients = "followed",
                    .plain = {"time"},
                    .labels = {"group"},
                    .counts = {{"at_risk", "followed"}, {"events_so_far", "with_event"}},
                    .steps = {{"events_so_far"}, {"group"}},
                    .file = std::move(file)};
    if (counted_ == EventKind::outcome) {
        sharing.derive = [sampling = sampling_](Table& table, const Results& /*earlier*/) {
            const Table estimates = estimate(table, Reals(table.rows()), sampling);
            for (const char* name : {"survival", "lower", "upper"}) table.columns.push_back(estimates.column(name));
        };
    }
    share(table_, std::move(sharing));
    return std::move(table_);
}

Table shared_incidence(std::string name, std::string file, const std::string& outcome, const std::string& competing) {
    const auto derive = [outcome, competing](Table& table, const Results& earlier) {
        const Table& steps = earlier.table(outcome);
        table.columns = {steps.column("group"), steps.column("time")};
        Reals others;
        for (std::size_t row = 0; row < steps.rows(); ++row)
            others.push_back(
                events_by(earlier.table(competing), table.columns[0].text(row), table.columns[1].number(row)));
        table.columns.push_back(estimate(steps, others, false).column("incidence"));
    };
    Table table{std::move(name), {}, false};
    share(table, {.derive = derive, .file = std::move(file)});
    return table;
}

void add_shared_medians(Table& groups, const ColumnNames& curves, const Results& earlier) {
    std::map<std::string, double> medians;
    for (const std::string& name : curves) {
        const Table& curve = earlier.table(name);
        const Column& time = curve.column("time");
        const Column& survival = curve.column("survival");
        for (std::size_t row = 1; row < curve.rows(); ++row) {
            const double before = survival.number(row - 1);
            if (!(before > 0.5 && survival.number(row) <= 0.5)) continue;
            const double along = (before - 0.5) / (before - survival.number(row));
            medians[curve.column("group").text(row)] = std::lerp(time.number(row - 1), time.number(row), along);
        }
    }
    Reals values;
    for (const std::string& group : std::get<Texts>(groups.column("group").values))
        values.push_back(medians.contains(group) ? medians[group] : NAN);
    groups.columns.push_back({"median", Role::derived, std::move(values)});
}

}  // namespace pathmine
