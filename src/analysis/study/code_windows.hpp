#pragma once

#include "analysis/study/state.hpp"
#include "pathmine/analysis/code_book.hpp"
#include "pathmine/rules/timelines.hpp"

namespace pathmine {

enum class DayZero : std::uint8_t { neither, before, after };

/// Which of a patient's codes are mined before the index date, and which after it.
struct CodeWindows {
    CodeWindows(const Keys& keys, StudyPlan& plan, bool of_everyone);

    [[nodiscard]] Window window(bool is_after) const;
    /// Whether the patient is observed and alive through both windows, or need not be.
    [[nodiscard]] bool admits(const People& people, Patient patient) const;
    /// The index codes count as missing, unless they are kept. Collective.
    [[nodiscard]] CodeBook code_book(const Study& study, const CodeSettings& settings, Context& context) const;
    [[nodiscard]] Timelines collect(const Study& study, std::span<const Patient> patients, const CodeBook& book,
                                    bool is_after) const;
    [[nodiscard]] std::string sentence() const;

    Need records;
    Day before_days;
    Day after_days;
    DayZero day_zero;
    bool fully_observed;
    bool keep_index_codes;
    bool new_codes;
};

}  // namespace pathmine
