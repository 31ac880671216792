#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>

#include "analysis/study/reading.hpp"
#include "pathmine/core/text.hpp"
#include "pathmine/table/table_builder.hpp"

namespace pathmine {
namespace {

std::pair<std::string, std::string> explain(Flaw flaw, const Selection& selection) {
    const std::string by_default = fmt::format("taken as {} day(s)", selection.duration.default_days);
    switch (flaw) {
        case Flaw::no_id:
            return {"no id", "left out"};
        case Flaw::no_date:
            return {"no date", "left out"};
        case Flaw::bad_date:
            return {"not a date", "left out"};
        case Flaw::unknown_code:
            return {"code not in the look-up table", "left out"};
        case Flaw::zero_quantity:
            return {"quantity of zero", "left out"};
        case Flaw::negative_days:
            return {"negative days, or ends before it starts", "left out"};
        case Flaw::no_days:
            return {"days absent or zero", by_default};
        case Flaw::unknown_days:
            return {"days not in the look-up table", by_default};
        case Flaw::absurd_days:
            break;
    }
    return {fmt::format("more than {} days", selection.duration.max_days), by_default};
}

class RecordsReport {
public:
    RecordsReport(const Records& records, const StudyPlan& plan) : records_(records), plan_(plan) {}

    Results write() && {
        for (Need need = 0; need < plan_.selections.size(); ++need) {
            const Source& source = plan_.sources.all()[plan_.selections[need].source];
            add_row(sources_, source.name, plan_.purposes[need], source.files.size(),
                    records_.rows[plan_.selections[need].source], records_.events[need].all.size());
            add_flaws(need, source.name);
            check_codes(need, source.name);
        }
        Results results{.title = "Records", .folder = "records"};
        const std::uint64_t rows = std::accumulate(records_.rows.begin(), records_.rows.end(), std::uint64_t{0});
        results.summary.push_back(fmt::format("{} rows were read.", format_count(rows)));
        Section section{"What was read", {TableView{"sources", "Rows read and kept", "", {}, 100}}};
        for (const std::string& warning : warnings_) {
            results.summary.push_back(warning);
            section.items.emplace_back(Paragraph{warning, true});
        }
        if (problems_.rows() > 0) {
            results.summary.front() += " Some could not be used as they stand: see records/problems.csv.";
            section.items.emplace_back(
                TableView{"problems",
                          "Rows that could not be used as they stand",
                          "Only rows that the study selected are checked. The first of each kind are in examples.csv.",
                          {},
                          100});
        }
        results.sections.push_back(std::move(section));
        results.tables = {std::move(sources_), std::move(problems_), std::move(examples_)};
        return results;
    }

private:
    void add_flaws(Need need, const std::string& source) {
        const std::string& purpose = plan_.purposes[need];
        const auto add = [&](std::uint64_t count, const std::string& reason, const std::string& action) {
            if (count > 0) add_row(problems_, source, purpose, reason, count, action);
        };
        const Selection& selection = plan_.selections[need];
        for (std::size_t kind = 0; kind < flaw_kinds; ++kind) {
            const FlawCount& count = records_.flaws[need].at(kind);
            const auto [reason, action] = explain(static_cast<Flaw>(kind), selection);
            add(count.rows, reason, action);
            for (const RowPlace& place : count.examples) {
                add_row(examples_, source, purpose, reason, records_.part_files[place.part].string(),
                        lines_before(place.part) + place.line_in_part);
            }
        }
        add(records_.cancellations[need].matched, "cancellation", "netted off");
        add(records_.cancellations[need].unmatched, "cancellation of more than was given", "the excess is ignored");
        if (selection.take == Take::milestone || selection.take == Take::value) {
            add(count_conflicts(records_.events[need]), "people whose rows disagree",
                selection.take == Take::value ? "the commonest value is used" : "the earliest date is used");
        }
    }

    std::uint64_t lines_before(std::uint64_t part) {
        const auto [entry, added] = lines_before_.try_emplace(part);
        if (added) entry->second = TableReader(records_.parts[part]).lines_before_part();
        return entry->second;
    }

    /// A list that finds nothing is more often a slip than a finding.
    void check_codes(Need need, const std::string& source) {
        constexpr std::size_t short_list = 20;  // A long one is expected to hold codes that nobody has.
        const Events& events = records_.events[need];
        const Selection& selection = plan_.selections[need];
        if (events.all.empty() && selection.take != Take::milestone) {
            warnings_.push_back(
                fmt::format("No row of records.{} serves as {}. Check its codes, filters and the spelling of its ids.",
                            source, plan_.purposes[need]));
            return;
        }
        if (selection.codes.patterns().size() > short_list) return;
        std::vector<std::string> idle;
        for (const std::string& pattern : selection.codes.patterns()) {
            const CodeList one({pattern});
            const auto matches = [&](const std::string& code) { return one.matches(code); };
            if (!one.matches_most() && std::ranges::none_of(events.codes, matches)) idle.push_back(pattern);
        }
        if (idle.empty()) return;
        warnings_.push_back(fmt::format("For {}, no row matched {}. A code without a star must match exactly.",
                                        plan_.purposes[need], fmt::join(idle, ", ")));
    }

    const Records& records_;
    const StudyPlan& plan_;
    std::map<std::uint64_t, std::uint64_t> lines_before_;
    std::vector<std::string> warnings_;
    Table sources_{"sources",
                   {{"records", Role::other, Texts{}},
                    {"used_for", Role::other, Texts{}},
                    {"files", Role::other, Integers{}},
                    {"rows", Role::count, Integers{}},
                    {"kept", Role::count, Integers{}}}};
    Table problems_{"problems",
                    {{"records", Role::other, Texts{}},
                     {"used_for", Role::other, Texts{}},
                     {"reason", Role::other, Texts{}},
                     {"rows", Role::count, Integers{}},
                     {"action", Role::other, Texts{}}}};
    Table examples_{"examples",
                    {{"records", Role::other, Texts{}},
                     {"used_for", Role::other, Texts{}},
                     {"reason", Role::other, Texts{}},
                     {"file", Role::patient, Texts{}},
                     {"line", Role::patient, Integers{}}}};
};

}  // namespace

Results report_records(const Records& records, const StudyPlan& plan) {
    return RecordsReport(records, plan).write();
}

}  // namespace pathmine
