#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "pathmine/records/people.hpp"

namespace pathmine {

/// Records around the index date that a patient must have, or must not.
struct Criterion {
    std::string step;  ///< Its line in the attrition table.
    const Events* events = nullptr;
    Window window = {};
    bool excludes = true;
    std::size_t least = 1;  ///< Days with such a record.
};

enum class Entry : std::uint8_t {
    qualifying,  ///< The first index record at which all criteria hold.
    first,       ///< The first in the period of entry, or not at all.
};

struct CohortOptions {
    std::vector<const Events*> index;
    DaySpan period = {earliest_day, latest_day};
    Entry entry = Entry::qualifying;
    Day washout_days = 0;                         ///< Before the index date, with no index record.
    Day observed_before_days = 0;                 ///< Of unbroken observation.
    std::optional<std::pair<int, int>> age = {};  ///< In completed years, both included.
    std::vector<Criterion> criteria = {};
};

struct Patient {
    std::uint32_t person = 0;
    Day index = 0;
};

struct AttritionStep {
    std::string step;
    std::uint64_t patients = 0;  ///< Who are left after it.
};

struct Cohort {
    std::vector<Patient> patients;  ///< By person; each enters once.
    std::vector<AttritionStep> attrition;
};

/// A person who never enters leaves the attrition at the furthest step that any of their index records reached.
[[nodiscard]] Cohort select_cohort(const People& people, const CohortOptions& options);

}  // namespace pathmine
