#pragma once

#include "analysis/study/code_windows.hpp"
#include "pathmine/rules/apriori.hpp"

namespace pathmine {

/// People with no index record, each with the index date of the patient whom they match.
struct Comparison {
    std::vector<Patient> people;
    std::vector<std::uint32_t> patient_of;  ///< The place of each one's patient.
};

/// The key `comparison` of [rules].
class ComparisonPlan {
public:
    ComparisonPlan(const Keys& keys, StudyPlan& plan);

    /// Draws without replacement, a round over the patients at a time, so that scarce people are shared out.
    [[nodiscard]] Comparison draw(const Study& study, std::span<const Patient> patients, const CodeWindows& windows,
                                  std::uint64_t seed) const;
    [[nodiscard]] std::string sentence() const;

private:
    [[nodiscard]] std::string key_of(const Study& study, std::uint32_t person) const;

    Keys keys_;
    std::vector<std::string> names_;
    std::vector<Need> columns_;
    Day ratio_ = 4;
    Day birth_years_ = 5;
    bool has_births_;
};

/// The rules of one window, with what is needed to look their patients up.
struct MinedWindow {
    const Patterns& patterns;
    const Timelines& timelines;
    const CodeBook& book;
    std::string prefix;
};

// Both are collective, and give their results on the coordinator.

/// Each rule's figures among the comparison group, and a test that its codes are commoner among the patients.
[[nodiscard]] Results contrast_rules(const MinedWindow& window, const Comparison& comparison, const Timelines& others,
                                     Executor& executor);

/// The rules whose left side comes first in at least the least count of patients.
[[nodiscard]] Results order_rules(const MinedWindow& window, Executor& executor);

}  // namespace pathmine
