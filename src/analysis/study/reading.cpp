#include "analysis/study/reading.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <utility>

#include "pathmine/core/errors.hpp"
#include "pathmine/core/text.hpp"

namespace pathmine {
namespace {

constexpr std::uint32_t absent = TextIndex::absent;
/// Small enough for the ranks to finish together.
constexpr std::uint64_t part_bytes = std::uint64_t{16} << 20U;

/// By source, the selections to serve.
using Pass = std::vector<std::vector<Need>>;

/// What one thread has read since the last checkpoint.
struct Haul {
    Harvest harvest;
    std::vector<std::pair<std::size_t, ScanCount>> counts = {};  ///< Of each of its parts.

    auto fields() { return std::tie(harvest, counts); }
};

class Reading {
public:
    Reading(const StudyPlan& plan, Context& context)
        : plan_(plan), executor_(context.executor), selections_(plan.selections) {
        widen_people();
        plan_passes();
        records_.events.resize(selections_.size());
        records_.flaws.resize(selections_.size());
        records_.cancellations.resize(selections_.size());
        records_.rows.resize(plan.sources.all().size());
        executor_.on_every_rank([&] { open_files(context); });
    }

    Records read() && {
        std::vector<Harvest> harvests = scan(first_, nullptr);
        const Numbers numbers = number_people(harvests);
        arrange(first_, harvests, [&](std::size_t harvest, Need need, std::uint32_t local) {
            const std::uint32_t person = numbers[harvest][local];
            return person != absent && (selections_[need].everyone || is_candidate_[person]) ? person : absent;
        });

        TextIndex candidates;
        std::vector<std::uint32_t> person_of;
        for (std::uint32_t person = 0; person < is_candidate_.size(); ++person) {
            if (!is_candidate_[person]) continue;
            candidates.add(records_.ids[person]);
            person_of.push_back(person);
        }
        harvests = scan(second_, &candidates);
        arrange(second_, harvests, [&](std::size_t, Need, std::uint32_t candidate) { return person_of[candidate]; });
        return std::move(records_);
    }

private:
    /// For each harvest, the person of each of its ids.
    using Numbers = std::vector<std::vector<std::uint32_t>>;

    [[nodiscard]] bool is_index(Need need) const { return std::ranges::count(plan_.index, need) > 0; }

    void widen_people() {
        if (std::ranges::none_of(selections_, &Selection::everyone)) return;
        const PeopleNeeds& people = plan_.people;
        for (const auto need : {people.listed, people.births, people.deaths, people.periods}) {
            if (need) selections_[*need].everyone = true;
        }
        for (const auto& column : people.columns) selections_[column.second].everyone = true;
    }

    void plan_passes() {
        first_.resize(plan_.sources.all().size());
        second_.resize(first_.size());
        const auto names_people = [&](Need need) { return selections_[need].everyone || is_index(need); };
        for (Need need = 0; need < selections_.size(); ++need) {
            if (names_people(need)) first_[selections_[need].source].push_back(need);
        }
        for (Need need = 0; need < selections_.size(); ++need) {
            if (!names_people(need)) second_[selections_[need].source].push_back(need);
        }
        // Rows that a code list picks are few enough to keep for everyone, if that saves reading the source again.
        for (std::size_t source = 0; source < first_.size(); ++source) {
            const auto is_broad = [&](Need need) { return selections_[need].codes.matches_most(); };
            if (first_[source].empty() || std::ranges::any_of(second_[source], is_broad)) continue;
            first_[source].insert(first_[source].end(), second_[source].begin(), second_[source].end());
            second_[source].clear();
        }
    }

    [[nodiscard]] ScanOptions options(std::size_t source, const Pass& pass) const {
        const Source& own = plan_.sources.all()[source];
        return {.source = own.name, .id = own.id, .selections = selections_, .wanted = pass[source]};
    }

    /// Checks every header first, so that a wrong name in the last file does not cost the reading of all the others.
    void open_files(Context& context) {
        for (std::size_t s = 0; s < first_.size(); ++s) {
            if (first_[s].empty() && second_[s].empty()) continue;
            const Source& source = plan_.sources.all()[s];
            for (const std::filesystem::path& file : source.files) {
                if (!std::filesystem::is_regular_file(file)) {
                    plan_.file["records"][source.name]["files"].fail(
                        file.string() + " is not a regular file. Name files; a pipe cannot be read twice.");
                }
                context.inputs.push_back(file);
                const std::vector<TablePart> parts = plan_parts(file, source.reading, part_bytes);
                if (executor_.is_coordinator()) {
                    TableReader reader(parts.front());
                    for (const Pass* pass : {&first_, &second_}) check_columns(reader, options(s, *pass));
                }
                records_.parts.insert(records_.parts.end(), parts.begin(), parts.end());
                records_.part_files.resize(records_.parts.size(), file);
                part_sources_.resize(records_.parts.size(), s);
                part_sizes_.resize(records_.parts.size(), std::filesystem::file_size(file) / parts.size());
            }
        }
    }

    std::vector<Harvest> scan(const Pass& pass, const TextIndex* people) {
        const Phase phase = executor_.phase("read records");
        std::vector<std::size_t> parts;
        for (std::size_t part = 0; part < part_sources_.size(); ++part) {
            if (!pass[part_sources_[part]].empty()) parts.push_back(part);
        }
        // A compressed file is one long task, which should not start last.
        std::ranges::stable_sort(parts, std::greater{}, [&](std::size_t part) { return part_sizes_[part]; });
        const Haul empty{{{}, std::vector<Finds>(selections_.size())}};
        std::vector<Haul> by_thread(executor_.threads(), empty);
        std::vector<Haul> all;  // On the coordinator, until the end.
        const auto read_part = [&](std::size_t task, std::size_t thread) {
            const std::size_t part = parts[task];
            ScanOptions chosen = options(part_sources_[part], pass);
            chosen.people = people;
            chosen.part = part;
            TableReader reader(records_.parts[part]);
            by_thread[thread].counts.emplace_back(part, scan_records(reader, chosen, by_thread[thread].harvest));
        };
        const auto gather = [&] {
            for (auto& of_rank : executor_.gather(std::exchange(by_thread, std::vector(by_thread.size(), empty))))
                std::ranges::move(of_rank, std::back_inserter(all));
        };
        executor_.for_each({"Reading records", parts.size()}, read_part,
                           {gather, [&](Archive& archive) { archive(all); }});

        const Phase sharing = executor_.phase("arrange records");
        gather();
        std::vector<Harvest> harvests;
        std::map<std::pair<std::size_t, std::filesystem::path>, ScanCount> by_file;
        for (const std::size_t part : parts) records_.rows[part_sources_[part]] = 0;
        for (Haul& haul : executor_.from_coordinator([&] { return std::move(all); })) {
            harvests.push_back(std::move(haul.harvest));
            for (const auto& [part, count] : haul.counts) {
                records_.rows[part_sources_[part]] += count.rows;
                ScanCount& total = by_file[{part_sources_[part], records_.part_files[part]}];
                total.known += count.known;
                total.spellings |= count.spellings;
            }
        }
        if (people != nullptr) {
            for (const auto& [file, count] : by_file) check_ids(file.first, file.second, count, *people);
        }
        return harvests;
    }

    /// Ids that went through a spreadsheet match nobody, which would pass for patients with no treatment.
    void check_ids(std::size_t source, const std::filesystem::path& file, const ScanCount& count,
                   const TextIndex& people) const {
        if (count.known > 0 || count.spellings == 0 || people.size() == 0) return;
        for (std::size_t person = 0; person < people.size(); ++person) {
            if ((id_spelling(people[person]) & count.spellings) != 0) return;
        }
        throw InputError(
            "no id in {} (records.{}) has an index record, and all are written unlike those that do: they differ in "
            "leading zeros, points, commas or blanks. Export the ids of all tables as text.",
            file.string(), plan_.sources.all()[source].name);
    }

    /// Gives a number to each id with an index record or a record that is wanted of everyone.
    Numbers number_people(std::vector<Harvest>& harvests) {
        const Phase phase = executor_.phase("arrange records");
        TextIndex found;
        std::vector<bool> has_index;
        Numbers numbers;
        for (Harvest& harvest : harvests) {
            for (Need need = 0; need < selections_.size(); ++need) {
                if (selections_[need].everyone || is_index(need)) enlist(harvest, need, found, has_index);
            }
        }
        for (const std::uint32_t number : found.order()) {
            records_.ids.add(found[number]);
            is_candidate_.push_back(has_index[number]);
        }
        for (Harvest& harvest : harvests) {
            std::vector<std::uint32_t>& own = numbers.emplace_back(harvest.ids.size());
            for (std::size_t local = 0; local < own.size(); ++local) own[local] = records_.ids.find(harvest.ids[local]);
            harvest.ids = {};
        }
        return numbers;
    }

    void enlist(const Harvest& harvest, Need need, TextIndex& found, std::vector<bool>& has_index) const {
        std::vector<bool> seen(harvest.ids.size());
        for (const auto& block : harvest.finds[need].blocks) {
            for (const Event& event : block) seen[event.person] = true;
        }
        const bool index = is_index(need);
        for (std::size_t local = 0; local < seen.size(); ++local) {
            if (!seen[local]) continue;
            const std::uint32_t number = found.add(harvest.ids[local]);
            if (number == has_index.size()) has_index.push_back(false);
            if (index) has_index[number] = true;
        }
    }

    template <class PersonOf>
    void arrange(const Pass& pass, std::vector<Harvest>& harvests, const PersonOf& person_of) {
        const Phase phase = executor_.phase("arrange records");
        std::vector<Need> needs;
        for (const auto& of_source : pass) needs.insert(needs.end(), of_source.begin(), of_source.end());
        executor_.for_each_here(needs.size(), [&](std::size_t task, std::size_t) {
            const Need need = needs[task];
            std::vector<std::string> codes = all_codes(harvests, need);
            std::vector<std::vector<Event>> blocks;
            for (std::size_t h = 0; h < harvests.size(); ++h) {
                Finds& finds = harvests[h].finds[need];
                const std::vector<std::uint32_t> code_of = places_in(codes, finds.codes);
                for (std::vector<Event>& block : finds.blocks) {
                    for (Event& event : block) {
                        event.person = person_of(h, need, event.person);
                        event.code = code_of[event.code];
                    }
                    std::erase_if(block, [](const Event& event) { return event.person == absent; });
                    blocks.push_back(std::move(block));
                }
                for (std::size_t kind = 0; kind < flaw_kinds; ++kind)
                    records_.flaws[need].at(kind).add(finds.flaws.at(kind).rows, finds.flaws.at(kind).examples);
            }
            records_.events[need] =
                arrange_events(std::move(blocks), std::move(codes), records_.ids.size(), records_.cancellations[need]);
        });
    }

    static std::vector<std::string> all_codes(const std::vector<Harvest>& harvests, Need need) {
        std::vector<std::string> codes;
        for (const Harvest& harvest : harvests) {
            const TextIndex& own = harvest.finds[need].codes;
            for (std::size_t code = 0; code < own.size(); ++code) codes.emplace_back(own[code]);
        }
        std::ranges::sort(codes, label_less);
        codes.erase(std::unique(codes.begin(), codes.end()), codes.end());
        return codes;
    }

    static std::vector<std::uint32_t> places_in(const std::vector<std::string>& codes, const TextIndex& own) {
        std::vector<std::uint32_t> places(own.size());
        for (std::uint32_t place = 0; place < codes.size(); ++place) {
            if (const std::uint32_t code = own.find(codes[place]); code != absent) places[code] = place;
        }
        return places;
    }

    const StudyPlan& plan_;
    Executor& executor_;
    std::vector<Selection> selections_;
    Pass first_;
    Pass second_;
    std::vector<std::size_t> part_sources_;
    std::vector<std::uint64_t> part_sizes_;
    std::vector<bool> is_candidate_;
    Records records_;
};

}  // namespace

Records read_records(const StudyPlan& plan, Context& context) {
    return Reading(plan, context).read();
}

}  // namespace pathmine
