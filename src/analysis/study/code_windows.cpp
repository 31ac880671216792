#include "analysis/study/code_windows.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace pathmine {
namespace {

Need need_codes(const Keys& keys, StudyPlan& plan, bool of_everyone) {
    (void)keys["records"].required("the name of the records whose codes are mined");
    Selection selection = plan.sources.select(keys, Take::each_code);
    selection.everyone = of_everyone;
    return plan.need(selection, "codes for rules");
}

}  // namespace

CodeWindows::CodeWindows(const Keys& keys, StudyPlan& plan, bool of_everyone)
    : records(need_codes(keys, plan, of_everyone)),
      before_days(keys["before_days"].whole(730)),
      after_days(keys["after_days"].whole(730)),
      day_zero(keys["day_zero"].choice<DayZero>({"neither", "before", "after"})),
      fully_observed(keys["fully_observed"].flag(true)),
      keep_index_codes(keys["keep_index_codes"].flag()),
      new_codes(keys["new_codes"].flag()) {
    if (before_days == 0 && after_days == 0) keys.fail("both windows are empty. Raise before_days or after_days.");
}

Window CodeWindows::window(bool is_after) const {
    if (is_after) return {day_zero == DayZero::after ? 0 : 1, after_days};
    return {-before_days, day_zero == DayZero::before ? 0 : -1};
}

bool CodeWindows::admits(const People& people, Patient patient) const {
    const std::optional<DaySpan> span = people.observed_around(patient.person, patient.index);
    const Day first = patient.index - (fully_observed ? before_days : 0);
    const Day last = patient.index + (fully_observed ? after_days : 0);
    return span && span->first <= first && last <= std::min(span->last, people.death(patient.person).value_or(last));
}

CodeBook CodeWindows::code_book(const Study& study, const CodeSettings& settings, Context& context) const {
    std::vector<std::string> spellings = study.events(records).codes;
    for (const Need index : study.plan().index) {
        const CodeList& codes = study.plan().selections[index].codes;
        if (keep_index_codes || codes.matches_most()) continue;
        std::ranges::replace_if(
            spellings, [&](const std::string& code) { return codes.matches(code); }, "");
    }
    return context.executor.from_coordinator([&] { return make_code_book(spellings, settings, context); });
}

Timelines CodeWindows::collect(const Study& study, std::span<const Patient> patients, const CodeBook& book,
                               bool is_after) const {
    const Window wanted = window(is_after);
    // A new code is one whose first record of all lies in the window.
    const Window searched{is_after && new_codes ? earliest_day : wanted.first, wanted.last};
    DatedBaskets baskets;
    std::vector<std::pair<Code, Day>> found;
    for (const Patient patient : patients) {
        found.clear();
        for (const Event& event : searched.of(study.events(records), patient.person, patient.index))
            found.emplace_back(book.code_of[event.code], event.day - patient.index);
        std::ranges::sort(found);
        for (Code previous = no_code; const auto& [code, day] : found) {
            if (std::exchange(previous, code) == code || code == no_code || day < wanted.first) continue;
            baskets.list.codes.push_back(code);
            baskets.days.push_back(day);
        }
        baskets.list.close();
    }
    return {std::move(baskets), book.names.size()};
}

std::string CodeWindows::sentence() const {
    const auto days = [&](bool is_after) {
        return fmt::format("from day {} to day {}", window(is_after).first, window(is_after).last);
    };
    return fmt::format("Codes were collected {}{}{}{}, {}; patients with no code stayed in every denominator.",
                       before_days > 0 ? days(false) : "", before_days > 0 && after_days > 0 ? " and, apart, " : "",
                       after_days > 0 ? days(true) + (new_codes ? " (if never recorded earlier)" : "") : "",
                       keep_index_codes ? "" : ", without the index codes",
                       fully_observed ? "for the patients who were observed and alive throughout" : "for all patients");
}

}  // namespace pathmine
