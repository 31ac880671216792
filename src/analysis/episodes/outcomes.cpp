#include "analysis/episodes/outcomes.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "analysis/episodes/part_reader.hpp"
#include "pathmine/core/errors.hpp"
#include "pathmine/core/text.hpp"
#include "pathmine/records/codes.hpp"

namespace pathmine::episodes {
namespace {

constexpr std::size_t most_levels = 200;

/// "1", "0" or "".
std::string read_event(TableReader& reader, std::size_t column) {
    const std::string word = lower_case(reader.cells()[column]);
    if (is_missing(reader.cells()[column])) return "";
    if (word == "true" || word == "yes") return "1";
    if (word == "false" || word == "no") return "0";
    const double value = word.front() == '0' || word.front() == '1' ? reader.number(column).value_or(-1) : -1;
    if (value != 0 && value != 1)
        reader.fail(column, "an outcome is 0 or 1, no or yes, false or true. Recode it, or leave it empty if unknown.");
    return value == 1 ? "1" : "0";
}

/// The cells of some columns, by episode. Repeated rows are merged: a value beats an empty cell.
struct Joined {
    std::vector<Texts> cells;
    std::uint64_t matched = 0;
    std::uint64_t strangers = 0;
};

Joined join_rows(TableReader& reader, const std::vector<std::size_t>& columns, bool first_is_event,
                 const EpisodeSource& source) {
    const std::vector<std::string>& ids = source.episodes.ids;
    const std::size_t id = id_column_of(reader, source.id_column);
    Joined joined{std::vector<Texts>(columns.size(), Texts(ids.size()))};
    while (reader.next()) {
        const auto found = std::ranges::lower_bound(ids, reader.cells()[id], std::less{});
        const bool is_known = found != ids.end() && *found == reader.cells()[id];
        ++(is_known ? joined.matched : joined.strangers);
        for (std::size_t c = 0; is_known && c < columns.size(); ++c) {
            const std::string cell =
                c == 0 && first_is_event ? read_event(reader, columns[c]) : std::string(reader.cells()[columns[c]]);
            std::string& kept = joined.cells[c][found - ids.begin()];
            if (is_missing(cell)) continue;
            if (!kept.empty() && kept != cell)
                reader.fail(columns[c],
                            "an earlier row gives this episode another value. Keep one row for each episode.");
            kept = cell;
        }
    }
    return joined;
}

std::vector<std::uint32_t> number_patients(const Texts& patients) {
    std::map<std::string_view, std::uint32_t> first;
    std::vector<std::uint32_t> numbers;
    for (std::uint32_t n = 0; n < patients.size(); ++n)
        numbers.push_back(patients[n].empty() ? n : first.emplace(patients[n], n).first->second);
    return numbers;
}

Outcomes read_here(const EpisodeOutcomeInput& input, const EpisodeSource& source, const ReadOptions& options) {
    TableReader reader(input.file, options);
    Outcomes outcomes;
    std::vector<std::size_t> columns;
    if (!input.outcome.empty()) columns.push_back(reader.column(input.outcome, "--outcome"));
    if (!input.patient.empty()) columns.push_back(reader.column(input.patient, "--patient"));
    const std::size_t first_by = columns.size();
    if (!input.by.empty()) std::ranges::copy(reader.columns(input.by, "--by"), std::back_inserter(columns));
    Joined joined = join_rows(reader, columns, !input.outcome.empty(), source);
    if (joined.matched == 0) {
        throw InputError(
            "no id in {} is among the episodes. Put the ids in its first column, or in one named \"{}\", and spell "
            "them alike.",
            input.file.string(), source.id_column);
    }
    if (joined.strangers > 0)
        outcomes.notes.push_back(format_count(joined.strangers) +
                                 " rows of the outcomes table have no readings, and are left out.");
    for (std::size_t c = first_by; c < columns.size(); ++c) {
        outcomes.by_names.push_back(reader.header()[columns[c]]);
        const std::set levels(joined.cells[c].begin(), joined.cells[c].end());
        if (levels.size() > most_levels)
            throw InputError("--by {} has more than {} levels. Group them first.", outcomes.by_names.back(),
                             most_levels);
        std::set<std::string> plain;
        for (const std::string& level : levels) plain.insert(plain_code(level));
        if (plain.size() < levels.size())
            outcomes.notes.push_back("Some levels of " + outcomes.by_names.back() +
                                     " differ only in case, dots or blanks, and are kept apart.");
        outcomes.by_levels.push_back(std::move(joined.cells[c]));
    }
    if (input.outcome.empty()) return outcomes;
    for (const std::string& event : joined.cells[0])
        outcomes.events.push_back(event.empty() ? std::nan("") : event[0] - '0');
    outcomes.patient_of = number_patients(input.patient.empty() ? Texts(source.episodes.size()) : joined.cells[1]);
    if (const auto unknown = std::ranges::count(joined.cells[0], ""); unknown > 0)
        outcomes.notes.push_back(format_count(unknown) +
                                 " episodes have no outcome; they are clustered, but not used for prediction.");
    return outcomes;
}

}  // namespace

void check_outcome_input(const EpisodeOutcomeInput& input) {
    const bool is_used = !input.outcome.empty() || !input.by.empty();
    if (is_used && input.file.empty())
        throw InputError("--outcome and --by name columns of --outcomes FILE. Add that file.");
    if (!is_used && !input.file.empty())
        throw InputError("--outcomes needs --outcome or --by, to name the columns to use.");
    if (!input.patient.empty() && input.outcome.empty())
        throw InputError("--patient shapes the folds, so it needs --outcome.");
}

Outcomes read_outcomes(const EpisodeOutcomeInput& input, const EpisodeSource& source, Context& context) {
    if (input.file.empty()) return {};
    const Phase phase = context.executor.phase("read");
    context.inputs.push_back(input.file);
    return context.executor.from_coordinator([&] { return read_here(input, source, context.run.reading); });
}

}  // namespace pathmine::episodes
