#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "output/files.hpp"
#include "pathmine/core/text.hpp"
#include "pathmine/output/share.hpp"
#include "pathmine/table/sharing.hpp"

namespace pathmine {
namespace {

constexpr std::string_view note_head = R"(NOTE FOR THE OUTPUT CHECKER

Written by pathmine {0}, command "{1}", with a least cell of {2}.
Only this folder is meant for release. The folder above it holds patient-level data.
The rules below were applied by the program. They do not replace your check.

RULES APPLIED

 1. Only tables, columns and sentences that are declared as shareable are here. There are no ids, no rows of single
    patients, no file paths and no list of the settings.
 2. A count of fewer than {2} patients is suppressed: an empty cell in CSV, a dash in the report. A zero is shown.
    Weighted counts, and counts of periods, are judged by the number of distinct patients behind them as well.
 3. A count of events, or of a rule, is also suppressed if fewer than {2} of its group are left without them.
 4. Other counts are rounded to the nearest multiple of 5 that is at least {2}. Where the roundings of a total and its
    parts would together fix a suppressed part, the total is rounded the other way throughout.
 5. A row of fewer than {2} patients is left out: a cluster, level, sequence, medoid, itemset, rule, node or edge.
    A state or code is named only where at least {2} patients have it.
 6. Shares, rates, lifts, survival curves and their limits are computed from the rounded counts. A total is replaced by
    the sum of its shown parts, unless a suppressed rest is large in number or as a share.
 7. Steps of the flow chart, and of survival curves, are joined until each holds at least {2} patients or none. Curves
    stand at round times, not at the times of events, and end while at least {2} patients are followed.
 8. Statistics (means, coefficients, tests) come from the exact data, are cut to three or four digits, and need at
    least {2} patients. A hazard ratio needs that many events both in its level and in the reference.
 9. A row of an index plot is a group of patients. It shows a state only where at least {2} of them are in it.
10. Every figure is drawn from these protected tables.

RISK THAT REMAINS

- Other releases. Two runs on nearly the same patients can be subtracted from each other, and so can a published total.
- Many tables together. Each total is guarded against its own parts. A reader who combines several tables, periods or
  statistics may narrow a suppressed count further, or estimate a mean of a group that was left out.
- Whole groups. A zero, or a share near 100%, says something about everybody in the group.
- Existence. The numbers of clusters and states are exact, so a reader can tell that a small one was left out.
- Names. Titles, and the names of columns, periods, variables and criteria, appear as the analyst wrote them.
- Units. Each input row, episode or area counts as one patient. If one person can have several, or if an area's series
  rests on few people, a cell may hold fewer people than it says. The nodes of a graph of rules count rules.
- Medians and quartiles can equal one patient's value. They need {2} patients on each side.
)";

std::string describe(const Table& table) {
    constexpr std::array kinds = {"rounded counts", "from the rounded counts", "statistics", "names and settings"};
    std::array<Texts, kinds.size()> names;
    for (const Column& column : table.columns) {
        const auto holds_it = [&](const SharedStatistics& some) {
            return std::ranges::count(some.columns, column.name) > 0;
        };
        std::size_t kind = 3;
        if (column.role == Role::count) kind = 0;
        if (column.role == Role::derived) kind = 1;
        if (table.sharing && std::ranges::any_of(table.sharing->statistics, holds_it)) kind = 2;
        names.at(kind).push_back(column.name);
    }
    std::string text;
    for (std::size_t kind = 0; kind < kinds.size(); ++kind) {
        if (!names.at(kind).empty())
            text += fmt::format("    {}: {}\n", kinds.at(kind), fmt::join(names.at(kind), ", "));
    }
    return text;
}

}  // namespace

std::string checker_note(std::span<const Results> protected_parts, const std::string& command, std::uint64_t min_cell) {
    std::string tables;
    for (const Results& part : protected_parts) {
        const std::string folder = part.folder.empty() ? "" : output::safe_name(part.folder) + "/";
        for (const Table& table : part.tables) {
            if (table.saved)
                tables += fmt::format("{}{}.csv\n{}", folder, output::safe_name(table.name), describe(table));
        }
    }
    return fmt::format(note_head, version(), command, min_cell) + (tables.empty() ? "" : "\nTABLES\n\n" + tables);
}

}  // namespace pathmine
