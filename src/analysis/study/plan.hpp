#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "analysis/study/sources.hpp"
#include "pathmine/records/people.hpp"

namespace pathmine {

/// A ticket for events, which `Study::events` redeems once the records are read.
using Need = std::size_t;

struct PeopleNeeds {
    std::optional<std::size_t> source;
    std::optional<Need> listed;
    std::optional<Need> births;
    std::optional<Need> deaths;
    std::optional<Need> periods;
    std::map<std::string, Need> columns;
    DaySpan limits = {earliest_day, latest_day};
    Day gap_days = 0;
};

/// Everything that a study's sections will need of the records, gathered before any are read.
class StudyPlan {
public:
    StudyPlan(const Keys& study_file, const ReadOptions& reading);

    /// Equal selections share a ticket. `purpose`, such as "outcome", names them in the report. If any selection is of
    /// `everyone`, then so is all that comes from the people table.
    Need need(const Selection& selection, const std::string& purpose);
    /// The selection of `Sources::select`.
    Need need(const Keys& keys, Take take, const std::string& purpose);
    /// A column of the people table, for `value_of`.
    Need need_person_column(const std::string& column, const Keys& asked_at);
    /// Numbers all the people of the people table, and not only those with an index record.
    void need_everyone(const Keys& asked_at);
    /// A name for `Study::variable`: built in, provided by an earlier section, or else a column of the people table.
    void need_variable(const std::string& name, const Keys& asked_at);
    /// Refuses the study unless it has this section, and one that works on the records.
    void need_section(const std::string& name, const Keys& asked_at) const;
    [[nodiscard]] bool has_section(const std::string& name) const;
    /// Whether a variable is an indicator of the sequences, or is made from one.
    [[nodiscard]] bool from_sequences(const std::string& variable) const;

    Keys file;
    Sources sources;
    PeopleNeeds people;
    std::vector<Selection> selections;  ///< By `Need`.
    std::vector<std::string> purposes;
    std::vector<Need> index;  ///< These say whose other records to keep.

    std::set<std::string> provided;      ///< The variables that sections will add.
    std::set<std::string> of_sequences;  ///< Those of them that are made from an indicator.
    std::vector<std::string> variables;  ///< All that were asked for, in order.
    /// The first day, from the index date, on which nothing that defines the cohort or its pathways is still to come.
    Day landmark_day = 1;

private:
    void plan_people();
    void plan_observation(const Keys& observed);
    Need need_milestone(const Keys& keys, const std::string& purpose);
    [[nodiscard]] Selection people_rows(Take take, const Keys& asked_at) const;
};

/// The variable inside "median(NAME)"; empty for any other name.
[[nodiscard]] std::string median_split_of(const std::string& name);
[[nodiscard]] bool is_indicator(const std::string& name);

/// From `before_days` and `after_days`.
[[nodiscard]] Window read_window(const Keys& keys, Window otherwise);

}  // namespace pathmine
