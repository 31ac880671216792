#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "analysis/study/reading.hpp"
#include "pathmine/data/sequences.hpp"
#include "pathmine/records/cohort.hpp"

namespace pathmine {

/// What the sections share. It is the same on every rank, and a copy does not copy the records.
class Study {
public:
    /// Both must outlive it.
    Study(const StudyPlan& plan, const Records& records);

    [[nodiscard]] const StudyPlan& plan() const { return *plan_; }
    [[nodiscard]] const Events& events(Need need) const { return records_->events[need]; }
    /// By person: all who have an index record, or a record that is wanted of everyone.
    [[nodiscard]] const TextIndex& ids() const { return records_->ids; }
    [[nodiscard]] Texts patient_ids() const;

    /// A value for each patient, of a name that was passed to `StudyPlan::need_variable`. NaN and "" are missing.
    [[nodiscard]] Column variable(const std::string& name) const;
    [[nodiscard]] Table variable_table(const std::vector<std::string>& names) const;

    /// Narrows the cohort to these of its places, as a step of the attrition. Call it before sequences are built.
    void keep(std::span<const std::size_t> places, std::string step);
    /// @throws InputError if the attrition's last step left nobody.
    void require_patients() const;

    People people;
    RecordsEnd records_end;
    Cohort cohort;
    Sequences sequences;        ///< A row for each of the cohort's patients, once [sequences] has run.
    std::vector<Column> added;  ///< The variables that sections provide, by patient.

private:
    [[nodiscard]] Column plain_variable(const std::string& name) const;

    const StudyPlan* plan_;
    const Records* records_;
};

[[nodiscard]] Column take_rows(const Column& column, std::span<const std::size_t> rows);

/// "high" above the median, and otherwise "low"; if the median is the largest value, "high" includes it.
[[nodiscard]] Texts split_at_median(const Column& column);

/// @throws InputError if the column holds text.
[[nodiscard]] Reals numbers_of(const Column& column);

}  // namespace pathmine
