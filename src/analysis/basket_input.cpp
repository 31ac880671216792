#include "pathmine/analysis/basket_input.hpp"

#include <algorithm>
#include <numeric>

#include "analysis/basket_scan.hpp"
#include "pathmine/cluster/dissimilarity.hpp"
#include "pathmine/core/errors.hpp"
#include "pathmine/core/text.hpp"

namespace pathmine {
namespace {

/// Patients on their way to the rank that holds them. Their codes are final.
struct Parcel {
    Roster roster;
    std::vector<BasketEntry> entries;

    auto fields() { return std::tie(roster, entries); }
};

/// Moves each patient of `from` into the parcel that the id picks.
void distribute(Parcel from, std::span<Parcel> parcels) {
    if (parcels.size() == 1 && parcels[0].roster.ids.size() == 0) {
        parcels[0] = std::move(from);
        return;
    }
    std::vector<std::pair<std::uint32_t, std::uint32_t>> places;  // A parcel, and the patient's number in it.
    std::vector<std::vector<std::string_view>> ids(parcels.size());
    for (std::uint32_t p = 0; p < from.roster.ids.size(); ++p) {
        const std::size_t parcel = std::hash<std::string_view>{}(from.roster.ids[p]) % parcels.size();
        places.emplace_back(parcel, ids[parcel].size());
        ids[parcel].push_back(from.roster.ids[p]);
    }
    std::vector<std::vector<std::uint32_t>> numbers;
    for (std::size_t parcel = 0; parcel < parcels.size(); ++parcel)
        numbers.push_back(parcels[parcel].roster.ids.add_all(ids[parcel]));
    for (auto& [parcel, patient] : places) patient = numbers[parcel][patient];
    for (std::uint32_t p = 0; p < from.roster.stratum_of.size(); ++p) {
        Roster& roster = parcels[places[p].first].roster;
        roster.set_stratum(places[p].second, roster.strata.add(from.roster.strata[from.roster.stratum_of[p]]));
        roster.varies[places[p].second] |= from.roster.varies[p];
    }
    for (const auto [patient, code] : from.entries)
        parcels[places[patient].first].entries.push_back({places[patient].second, code});
}

std::vector<std::uint32_t> number_strata(const Roster& roster, Executor& executor) {
    std::vector<std::string_view> names;
    const std::vector<TextIndex> of_ranks = executor.all_gather(roster.strata);
    for (const TextIndex& strata : of_ranks) {
        for (std::size_t s = 0; s < strata.size(); ++s) names.push_back(strata[s]);
    }
    std::ranges::sort(names);
    std::vector<std::uint32_t> groups;
    for (const std::uint32_t s : roster.stratum_of)
        groups.push_back(std::ranges::lower_bound(names, roster.strata[s]) - names.begin());
    return groups;
}

void join_patients(std::vector<Parcel> outgoing, CodedBaskets& coded, Executor& executor) {
    Parcel mine;
    for (Parcel& parcel : executor.exchange(std::move(outgoing))) distribute(std::move(parcel), {&mine, 1});
    coded.baskets.list = group_entries(mine.entries, mine.roster.ids.size());
    coded.baskets.list.recode(item_range(0, coded.baskets.codes));
    coded.baskets.groups = number_strata(mine.roster, executor);
    std::uint64_t varying = std::ranges::count(mine.roster.varies, 1);
    executor.sum(std::span(&varying, 1));
    if (varying > 0) {
        coded.book.notes.push_back(
            fmt::format("{} patients have rows in several strata, and count in the least.", format_count(varying)));
    }
}

/// Lines may have any rank, and one compressed file is read by one rank alone.
void spread_lines(BasketList& lines, Executor& executor) {
    const std::vector<std::size_t> held = executor.all_gather(lines.codes.size());
    if (std::ranges::min(held) >= std::ranges::max(held) / 10 * 9) return;
    std::vector<BasketList> outgoing(executor.ranks());
    for (std::size_t i = 0; i < lines.size(); ++i) outgoing[i % outgoing.size()].push_back(lines[i]);
    lines = {};
    for (BasketList& share : executor.exchange(std::move(outgoing))) lines.append(std::move(share));
}

std::vector<BasketScan> scan_files(const BasketInput& input, Context& context) {
    Executor& executor = context.executor;
    ReadOptions options = context.run.reading;
    options.ragged = input.format == BasketFormat::baskets;
    std::vector<TablePart> parts;
    std::uint64_t bytes = 0;
    executor.on_every_rank([&] {
        for (const auto& file : input.files) {
            std::error_code unknown;
            const std::uint64_t size = std::filesystem::is_regular_file(file, unknown) ? file_size(file) : 0;
            const std::uint64_t part_bytes = std::max<std::uint64_t>(size / executor.workers() + 1, 1U << 20U);
            std::ranges::move(plan_parts(file, options, part_bytes), std::back_inserter(parts));
            bytes += size;
        }
    });
    std::vector<BasketScan> scans(executor.threads());
    // Room that is never touched costs nothing, and growing by copies would.
    const std::uint64_t room = std::min(bytes / 3 / executor.workers(), executor.memory_bytes() / 16);
    for (BasketScan& scan : scans) options.ragged ? scan.lines.codes.reserve(room) : scan.entries.reserve(room / 3);
    executor.for_each({"Reading", parts.size(), Placement::owner},
                      [&](std::size_t part, std::size_t thread) { scans[thread].read(parts[part], input); });
    return scans;
}

/// Leaves in the book's `code_of` the spellings of this rank's scans, one scan after another.
CodeBook agree_on_codes(std::span<const BasketScan> scans, const CodeSettings& settings, Context& context) {
    Executor& executor = context.executor;
    std::vector<std::string> mine;
    for (const BasketScan& scan : scans) {
        for (std::size_t s = 0; s < scan.spellings.size(); ++s) mine.emplace_back(scan.spellings[s]);
    }
    const std::vector<std::size_t> sizes = executor.all_gather(mine.size());
    std::vector<std::string> all;
    for (auto& of_rank : executor.gather(std::move(mine))) std::ranges::move(of_rank, std::back_inserter(all));
    CodeBook book = executor.from_coordinator([&] { return make_code_book(all, settings, context); });
    const auto before = std::accumulate(sizes.data(), sizes.data() + executor.rank(), std::uint64_t{0});
    book.code_of.erase(book.code_of.begin(), book.code_of.begin() + static_cast<std::ptrdiff_t>(before));
    return book;
}

}  // namespace

void declare(Settings& settings, BasketInput& input) {
    settings.add_inputs(input.files, "Tables of patients' codes");
    settings.add_choice("format", input.format, {"long", "baskets"},
                        "long: rows of an id and codes; baskets: a line of codes for each patient, with no header");
    settings.add("id", input.id, "Column, or columns, of the patient's id (default: the first)");
    settings.add("code", input.code, "Column, FIRST:LAST or comma list of the codes (default: the only other column)");
    settings.add("strata", input.strata, "Columns to adjust for, such as age band and sex");
}

CodedBaskets read_baskets(const BasketInput& input, const CodeSettings& codes, Context& context) {
    Executor& executor = context.executor;
    const bool is_long = input.format == BasketFormat::long_table;
    if (!is_long && !(input.id + input.code + input.strata).empty())
        throw InputError("a basket file has no columns. Leave out --id, --code and --strata, or --format baskets.");
    const Phase phase = executor.phase("read");
    context.inputs.insert(context.inputs.end(), input.files.begin(), input.files.end());
    std::vector<BasketScan> scans = scan_files(input, context);
    CodedBaskets coded{{}, agree_on_codes(scans, codes, context)};
    coded.baskets.codes = coded.book.names.size();
    if (coded.baskets.codes == 0)
        throw InputError("{} holds no codes. Check the file, and --code.", input.files.front().string());

    std::vector<Parcel> outgoing(executor.ranks());
    std::span<const Code> unused = coded.book.code_of;
    for (BasketScan& scan : scans) {
        const std::span<const Code> code_of = unused.first(scan.spellings.size());
        unused = unused.subspan(code_of.size());
        scan.lines.recode(code_of);
        coded.baskets.list.append(std::move(scan.lines));
        for (BasketEntry& entry : scan.entries) entry.code = code_of[entry.code];
        std::erase_if(scan.entries, [](const BasketEntry& entry) { return entry.code == no_code; });
        distribute({std::move(scan.roster), std::move(scan.entries)}, outgoing);
    }
    is_long ? join_patients(std::move(outgoing), coded, executor) : spread_lines(coded.baskets.list, executor);
    return coded;
}

}  // namespace pathmine
