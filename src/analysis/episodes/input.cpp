#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "analysis/episodes/part_reader.hpp"
#include "pathmine/core/errors.hpp"
#include "pathmine/core/text.hpp"
#include "pathmine/records/codes.hpp"

namespace pathmine {
namespace {

using episodes::PartTally;

constexpr std::uint64_t part_bytes = 4U << 20U;

void check_size(std::size_t variables, const EpisodeWindow& window) {
    if (window.hours / window.bin_hours > max_episode_bins)
        throw InputError("the window has more than {} bins. Raise --bin-hours, or lower --hours.", max_episode_bins);
    if (variables > max_episode_variables || variables * window.bins() > max_episode_cells) {
        throw InputError(
            "{} variables in {} bins are past the limit of {} variables and {} cells. Choose fewer with --variables, "
            "or raise --bin-hours.",
            variables, window.bins(), max_episode_variables, format_count(max_episode_cells));
    }
}

std::unordered_map<std::string, double> read_admissions(const EpisodeInput& input, Context& context) {
    const ReadingColumns& columns = input.columns;
    if (columns.admissions.empty()) return {};
    if (columns.admission.empty()) throw InputError("--admissions needs --admission, the name of its column of times.");
    context.inputs.push_back(columns.admissions);
    const auto rows = context.executor.from_coordinator([&] {
        TableReader reader(columns.admissions, context.run.reading);
        const std::size_t id = episodes::id_column_of(reader, input.id);
        const std::size_t time = reader.column(columns.admission, "--admission");
        std::map<std::string, double> times;
        while (reader.next()) {
            const std::optional<double> seconds = reader.timestamp(time);
            if (seconds && times.emplace(reader.cells()[id], *seconds).first->second != *seconds)
                reader.fail(time,
                            "an earlier row gives this episode another time. Keep one, or give each stay its own id.");
        }
        return std::vector<std::pair<std::string, double>>(times.begin(), times.end());
    });
    return {rows.begin(), rows.end()};
}

PartTally join(const std::vector<PartTally>& tallies) {
    PartTally all{tallies.front().id_column, {}};
    for (const PartTally& tally : tallies) {
        all.variables.insert(all.variables.end(), tally.variables.begin(), tally.variables.end());
        all.elapsed_times += tally.elapsed_times;
        all.timestamps += tally.timestamps;
        all.kept += tally.kept;
        all.outside += tally.outside;
        all.incomplete += tally.incomplete;
        all.missing += tally.missing;
    }
    std::ranges::sort(all.variables, label_less);
    all.variables.erase(std::ranges::unique(all.variables).begin(), all.variables.end());
    return all;
}

/// "HR" and "hr" are more likely one variable than two, and guessing either way would lose or mix readings.
void check_spellings(const std::vector<std::string>& found, const std::vector<std::string>& chosen) {
    std::map<std::string, std::string> spellings;
    const auto is_chosen = [&](const std::string& name) { return std::ranges::count(chosen, name) > 0; };
    for (const std::string& name : found) {
        const std::string& other = spellings.emplace(plain_code(name), name).first->second;
        if (other == name || (!chosen.empty() && is_chosen(name) == is_chosen(other))) continue;
        throw InputError(
            "the variables \"{}\" and \"{}\" differ only in case, dots or blanks. Spell them alike, or list both in "
            "--variables.",
            other, name);
    }
}

std::vector<std::string> notes_on(const PartTally& all) {
    std::vector<std::string> notes;
    if (all.timestamps > 0)
        notes.emplace_back("Time counts from each episode's first row, because no --admission was given.");
    std::vector<std::string> left_out;
    if (all.outside > 0) left_out.push_back(format_count(all.outside) + " outside the window");
    if (all.missing > 0) left_out.push_back(format_count(all.missing) + " with a missing value");
    if (all.incomplete > 0) left_out.push_back(format_count(all.incomplete) + " with no time or no variable");
    if (!left_out.empty()) notes.push_back(fmt::format("Rows left out: {}.", fmt::join(left_out, ", ")));
    return notes;
}

}  // namespace

void declare(Settings& settings, ReadingColumns& columns) {
    settings.add("time", columns.time, "Column of hours since admission, HH:MM or timestamps (default: the second)");
    settings.add("variable", columns.variable, "Column that names what was measured (default: the third)");
    settings.add("value", columns.value, "Column of the readings (default: the fourth)");
    settings.add("admission", columns.admission, "Column of admission timestamps (default: an episode's first row)");
    settings.add("admissions", columns.admissions, "Table that holds that column, if the readings do not");
    settings.add("missing", columns.missing, "Markers of a missing reading, for all variables or one: -1,SysABP=0");
}

void declare(Settings& settings, EpisodeInput& input) {
    settings.add_inputs(input.files, "Tables with a row for each reading");
    settings.add("id", input.id, "Column of the episode's id (default: the first)");
    declare(settings, input.columns);
}

EpisodeSource read_episodes(const EpisodeInput& input, const std::vector<std::string>& variables,
                            const EpisodeWindow& window, Context& context) {
    Executor& executor = context.executor;
    const Phase phase = executor.phase("read");
    check_size(variables.size(), window);
    context.inputs.insert(context.inputs.end(), input.files.begin(), input.files.end());
    std::vector<TablePart> sources;
    executor.on_every_rank([&] {
        for (const auto& file : input.files)
            std::ranges::move(plan_parts(file, context.run.reading, part_bytes), std::back_inserter(sources));
    });
    const auto admissions = read_admissions(input, context);
    std::vector<EpisodePart> parts(sources.size());
    PartTally all = join(executor.map({"Reading", parts.size(), Placement::owner}, [&](std::size_t p) {
        return episodes::read_part(sources[p], {input, variables, window, admissions}, parts[p]);
    }));
    if (all.elapsed_times > 0 && all.timestamps > 0) {
        throw InputError("the time column mixes {} timestamps with {} times since admission. Write them all one way.",
                         format_count(all.timestamps), format_count(all.elapsed_times));
    }
    check_spellings(all.variables, variables);
    const EpisodeLayout layout{window, variables.empty() ? all.variables : variables, all.timestamps > 0};
    check_size(layout.variables.size(), window);

    Episodes episodes = make_episodes(std::move(parts), layout, executor);
    if (all.kept == episodes.outside && all.outside > 0) {
        throw InputError(
            "no reading lies in the first {} hours. Check --time and --hours: a plain number is read as hours since "
            "admission, and as a date only with --admission.",
            window.hours);
    }
    if (episodes.size() == 0)
        throw InputError("{} has a header and no rows. Give a row for each reading.", input.files.front().string());
    all.outside += episodes.outside;
    return {std::move(episodes), all.id_column, all.variables, notes_on(all)};
}

}  // namespace pathmine
