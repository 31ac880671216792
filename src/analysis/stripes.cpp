#include "analysis/stripes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "analysis/sequence_sharing.hpp"
#include "pathmine/sequences/summaries.hpp"
#include "pathmine/table/sharing.hpp"

namespace pathmine {
namespace {

/// The commonest state of each period, for as long as half of the members last.
std::vector<State> modal_sequence(const Sequences& sequences, std::span<const std::uint32_t> members) {
    const StateTable distribution = state_distribution(sequences, members);
    std::vector<State> states;
    for (std::size_t t = 0; t < distribution.rows() && 2 * distribution.total(t) >= distribution.total(0); ++t) {
        states.push_back(distribution.mode(t).value_or(0));
    }
    return states;
}

/// Labels protected stripes with their sequences' protected shares.
void label_by_shares(Table& stripes, const Table& frequent) {
    const auto key = [](const Table& table, std::size_t row) {
        return std::pair(table.column("group").text(row), table.column("rank").number(row));
    };
    std::map<std::pair<std::string, double>, std::string> texts;
    for (std::size_t row = 0; row < frequent.rows(); ++row) {
        const double part = frequent.column("share").number(row);
        if (!std::isnan(part)) texts[key(frequent, row)] = fmt::format("{:.1f}%", 100 * part);
    }
    Texts labels;
    for (std::size_t row = 0; row < stripes.rows(); ++row) labels.push_back(texts[key(stripes, row)]);
    stripes.columns.push_back({"label", Role::derived, std::move(labels)});
}

}  // namespace

void Stripes::add(const std::string& group, Sequence sequence, double size, const std::string& label) {
    for (std::size_t t = 0; t < sequence.size(); ++t) {
        groups_.push_back(group);
        stripes_.push_back(count_);
        periods_.push_back(sequences_.periods[t]);
        states_.push_back(sequences_.states[sequence[t]]);
        sizes_.push_back(size);
        labels_.push_back(t == 0 ? label : "");
    }
    ++count_;
}

Table Stripes::table(std::string name, Role states) && {
    Table result{.name = std::move(name), .saved = false};
    result.columns.push_back({"group", Role::other, std::move(groups_)});
    result.columns.push_back({"stripe", Role::other, std::move(stripes_)});
    result.columns.push_back({"period", Role::other, std::move(periods_)});
    result.columns.push_back({"state", states, std::move(states_)});
    result.columns.push_back({"size", Role::count, std::move(sizes_)});
    result.columns.push_back({"label", Role::patient, std::move(labels_)});
    return result;
}

double group_weight(const Sequences& sequences, std::span<const std::uint32_t> members) {
    double total = 0;
    for (const std::uint32_t member : members) total += sequences.distinct_weights[member];
    return total;
}

std::vector<const std::string*> least_ids(const Sequences& sequences) {
    std::vector<const std::string*> least(sequences.distinct.size());
    // Shorter first, which orders whole numbers by value.
    const auto key = [](const std::string& id) { return std::pair(id.size(), std::string_view(id)); };
    for (std::size_t patient = 0; patient < sequences.ids.size(); ++patient) {
        const std::string*& id = least[sequences.leaf[patient]];
        if (id == nullptr || key(sequences.ids[patient]) < key(*id)) id = &sequences.ids[patient];
    }
    return least;
}

Table pooled_stripes(const Sequences& sequences, std::span<const SequenceGroup> groups, std::string name) {
    const std::size_t most = std::clamp<std::size_t>(200'000 / (sequences.periods.size() * groups.size()), 20, 240);
    Stripes stripes(sequences);
    for (const SequenceGroup& group : groups) {
        const std::span<const std::uint32_t> members = group.members;
        const double least = members.size() <= most ? 0 : group_weight(sequences, members) / static_cast<double>(most);
        for (std::size_t first = 0, end = 0; first < members.size(); first = end) {
            double weight = sequences.distinct_weights[members[end++]];
            // A sequence that is common enough for a stripe of its own starts one.
            while (end < members.size() && weight < least && sequences.distinct_weights[members[end]] < least) {
                weight += sequences.distinct_weights[members[end++]];
            }
            stripes.add(group.name, modal_sequence(sequences, members.subspan(first, end - first)), weight);
        }
    }
    return std::move(stripes).table(std::move(name));
}

Table patient_stripes(const Sequences& sequences, std::span<const SequenceGroup> groups, std::string name) {
    const std::vector<const std::string*> ids = least_ids(sequences);
    Stripes stripes(sequences);
    for (const SequenceGroup& group : groups) {
        const std::size_t count = std::min<std::size_t>(10, group.members.size());
        for (std::size_t i = 0; i < count; ++i) {
            const std::uint32_t member = group.members[(2 * i + 1) * group.members.size() / (2 * count)];
            stripes.add(group.name, sequences.distinct[member], 1, *ids[member]);
        }
    }
    return std::move(stripes).table(std::move(name));
}

Table frequent_stripes(const Sequences& sequences, std::span<const SequenceGroup> groups, std::string name,
                       const std::string& frequent) {
    const SequencePatients patients(sequences);
    Stripes stripes(sequences);
    Integers ranks;
    Integers alike;
    for (const SequenceGroup& group : groups) {
        std::int64_t rank = 0;
        const double total = group_weight(sequences, group.members);
        for (const std::uint32_t member : most_frequent(sequences, group.members, frequent_count)) {
            stripes.add(group.name, sequences.distinct[member], 1,
                        fmt::format("{:.2f}%", 100 * sequences.distinct_weights[member] / total));
            ranks.insert(ranks.end(), sequences.distinct[member].size(), ++rank);
            alike.resize(ranks.size(), patients.with(member));
        }
    }
    Table table = std::move(stripes).table(std::move(name), Role::label);
    share(table, {.patients = "alike",
                  .plain = {"group", "stripe", "period", "rank"},
                  .labels = {"state"},
                  .extra = {patient_column("alike", std::move(alike)), {"rank", Role::other, std::move(ranks)}},
                  .derive = [frequent](Table& shown, const Results& earlier) {
                      label_by_shares(shown, earlier.table(frequent));
                  }});
    return table;
}

}  // namespace pathmine
