#include "pathmine/records/scan.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "pathmine/core/errors.hpp"

namespace pathmine {
namespace {

constexpr std::size_t block_events = std::size_t{1} << 16U;
constexpr std::uint32_t rejected = TextIndex::absent;
constexpr std::uint32_t untranslated = rejected - 1;

/// Numbers the distinct cells of coded columns, so that each is judged once however many selections look at it.
class Vocabulary {
public:
    explicit Vocabulary(const TableReader& reader) : current_(reader.header().size()) { texts_.add(""); }

    void move_to(std::span<const std::string_view> cells) {
        cells_ = cells;
        ++row_;
    }
    /// 0 for a missing cell.
    std::uint32_t word(std::size_t column) {
        Current& current = current_[column];
        if (current.row != row_) current = {row_, is_missing(cells_[column]) ? 0 : texts_.add(cells_[column])};
        return current.word;
    }
    [[nodiscard]] std::string_view text(std::uint32_t word) const { return texts_[word]; }
    [[nodiscard]] std::string_view cell(std::size_t column) const { return cells_[column]; }

private:
    struct Current {
        std::uint64_t row = 0;
        std::uint32_t word = 0;
    };
    TextIndex texts_;
    std::vector<Current> current_;
    std::span<const std::string_view> cells_;
    std::uint64_t row_ = 0;
};

/// Remembers a verdict on each word.
template <class Verdict>
class Verdicts {
public:
    template <class Judge>
    Verdict on(std::uint32_t word, const Judge& judge) {
        if (word >= known_.size()) known_.resize(2 * std::size_t{word} + 1);
        std::optional<Verdict>& known = known_[word];
        if (!known) known = judge();
        return *known;
    }

private:
    std::vector<std::optional<Verdict>> known_;
};

/// Serves one selection from one table.
class Picker {
public:
    Picker(TableReader& reader, Vocabulary& vocabulary, const ScanOptions& options, std::size_t number, Finds& finds)
        : reader_(reader),
          vocabulary_(vocabulary),
          selection_(options.selections[number]),
          finds_(finds),
          part_(options.part) {
        const auto setting = [&](const char* key) { return fmt::format("{} for records.{}", key, options.source); };
        const auto find = [&](const std::string& name, const char* key) {
            return name.empty() ? std::nullopt : std::optional(reader.column(name, setting(key)));
        };
        date_ = find(selection_.date, "the date");
        quantity_ = find(selection_.quantity, "the quantity");
        days_ = find(selection_.duration.column, "the days");
        end_ = find(selection_.duration.end, "the end");
        if (!selection_.code.empty()) codes_ = reader.columns(selection_.code, setting("a code or variable"));
        for (const RowFilter& filter : selection_.where)
            filters_.push_back({reader.column(filter.column, setting("a filter")), &filter.values, {}});
    }

    /// `person()` numbers the row's person, and is called only for a row that is wanted.
    template <class Person>
    void pick(const Person& person) {
        matched_.clear();
        bool unknown = false;
        if (codes_.empty()) matched_.push_back(code_of(0));
        for (const std::size_t column : codes_) {
            const std::uint32_t code = code_of(vocabulary_.word(column));
            unknown |= code == untranslated;
            if (code >= untranslated) continue;
            matched_.push_back(code);
            if (selection_.take != Take::each_code) break;
        }
        if ((matched_.empty() && !unknown) || !passes_filters()) return;
        if (matched_.empty()) return note(Flaw::unknown_code);
        Event event{.person = person()};
        if (event.person == TextIndex::absent) return note(Flaw::no_id);
        if (!complete(event)) return;
        for (const std::uint32_t code : matched_) {
            event.code = code;
            if (finds_.blocks.empty() || finds_.blocks.back().size() == block_events) finds_.blocks.emplace_back();
            finds_.blocks.back().push_back(event);
        }
    }

    /// A few slips are counted, but many mean a wrong format, and leaving them out would bias the study.
    void check_dates() const {
        constexpr std::uint64_t slips = 10;
        if (bad_dates_ == 0 || (bad_dates_ < dates_ && bad_dates_ <= std::max(slips, dates_ / 50))) return;
        throw InputError("{} So are {} of the {} dates read with it.", first_bad_date_, bad_dates_, dates_);
    }

private:
    struct Filter {
        std::size_t column;
        const CodeList* values;
        Verdicts<bool> verdicts;
    };

    std::uint32_t code_of(std::uint32_t word) {
        return code_verdicts_.on(word, [&] { return judge_code(vocabulary_.text(word)); });
    }

    std::uint32_t judge_code(std::string_view cell) {
        const bool needs_code = selection_.take == Take::each_code || selection_.take == Take::value;
        if (cell.empty() && needs_code && !codes_.empty()) return rejected;
        if (selection_.take == Take::value) return finds_.codes.add(cell);
        std::string code = plain_code(cell);
        if (!selection_.translation.empty() && !code.empty()) {
            const std::string* translated = look_up(selection_.translation, code);
            if (translated == nullptr) return untranslated;
            code = plain_code(*translated);
        }
        return selection_.codes.matches(code) ? finds_.codes.add(code) : rejected;
    }

    bool passes_filters() {
        return std::ranges::all_of(filters_, [&](Filter& filter) {
            const std::uint32_t word = vocabulary_.word(filter.column);
            return filter.verdicts.on(word, [&] { return filter.values->matches(plain_code(vocabulary_.text(word))); });
        });
    }

    void note(Flaw flaw) {
        const RowPlace place{part_, reader_.line_in_part()};
        finds_.flaws.at(static_cast<std::size_t>(flaw)).add(1, {&place, 1});
    }

    bool refuse(Flaw flaw) {
        note(flaw);
        return false;
    }

    /// False if the cell is neither a date nor missing.
    bool read_date(std::size_t column, std::optional<Day>& day) {
        const std::string_view cell = vocabulary_.cell(column);
        if (is_missing(cell)) return true;
        ++dates_;
        day = reader_.try_date(column);
        if (day) return true;
        if (selection_.take == Take::milestone && cell.size() == 4 &&
            cell.find_first_not_of("0123456789") == std::string_view::npos) {
            day = day_of(std::stoi(std::string(cell)), 7, 1);
            return true;
        }
        if (bad_dates_++ == 0) {
            try {
                day = reader_.date(column);
            } catch (const InputError& error) {
                first_bad_date_ = error.what();
            }
        }
        return refuse(Flaw::bad_date);
    }

    /// Reads all but the person and the code. False if the row is of no use.
    bool complete(Event& event) {
        if (selection_.take == Take::value) return true;
        std::optional<Day> day;
        if (date_ && !read_date(*date_, day)) return false;
        if (selection_.take == Take::period) return complete_period(day, event);
        if (!day) return selection_.take != Take::milestone && refuse(Flaw::no_date);
        event.day = *day;
        const std::optional<double> quantity = quantity_ ? reader_.number(*quantity_) : 1.0;
        if (quantity == 0.0) return refuse(Flaw::zero_quantity);
        event.quantity = static_cast<float>(std::clamp(quantity.value_or(1), -1e9, 1e9));
        return selection_.take != Take::supply || complete_supply(quantity, event);
    }

    bool complete_period(std::optional<Day> first, Event& event) {
        std::optional<Day> last;
        if (end_ && !read_date(*end_, last)) return false;
        event.day = first.value_or(earliest_day);
        event.days = static_cast<float>(last.value_or(latest_day) - event.day + 1);
        return event.days > 0 || refuse(Flaw::negative_days);
    }

    /// NaN if the look-up table lacks the row's key.
    double stated_days() {
        const Duration& duration = selection_.duration;
        if (duration.constant) return *duration.constant;
        if (!days_) return 0;
        if (duration.lookup.empty()) return reader_.number(*days_).value_or(0);
        const std::uint32_t word = vocabulary_.word(*days_);
        return days_verdicts_.on(word, [&] {
            const double* found = look_up(duration.lookup, plain_code(vocabulary_.text(word)));
            return found == nullptr ? std::nan("") : *found;
        });
    }

    bool complete_supply(std::optional<double> quantity, Event& event) {
        const Duration& duration = selection_.duration;
        double days = stated_days() * (duration.per_unit ? std::abs(quantity.value_or(0)) : 1);
        if (event.quantity < 0) days = std::abs(days);
        if (days < 0) return refuse(Flaw::negative_days);
        const bool absurd = days > duration.max_days && !duration.constant;
        if (absurd || !(days > 0)) {
            std::optional<Day> last;
            if (end_ && !read_date(*end_, last)) return false;
            if (last && *last < event.day) return refuse(Flaw::negative_days);
            if (!last && absurd) note(Flaw::absurd_days);
            if (!last && !absurd) note(std::isnan(days) ? Flaw::unknown_days : Flaw::no_days);
            days = last ? *last - event.day + 1 : duration.default_days;
        }
        event.days = static_cast<float>(std::min<double>(days, latest_day));
        return true;
    }

    TableReader& reader_;
    Vocabulary& vocabulary_;
    const Selection& selection_;
    Finds& finds_;
    std::uint64_t part_;

    std::optional<std::size_t> date_;
    std::optional<std::size_t> quantity_;
    std::optional<std::size_t> days_;
    std::optional<std::size_t> end_;
    std::vector<std::size_t> codes_;
    std::vector<Filter> filters_;

    Verdicts<std::uint32_t> code_verdicts_;
    Verdicts<double> days_verdicts_;
    std::vector<std::uint32_t> matched_;
    std::uint64_t dates_ = 0;
    std::uint64_t bad_dates_ = 0;
    std::string first_bad_date_;
};

class Scanner {
public:
    Scanner(TableReader& reader, const ScanOptions& options, Harvest& harvest)
        : vocabulary_(reader),
          people_(options.people),
          ids_(harvest.ids),
          id_columns_(reader.columns(options.id, fmt::format("the id for records.{}", options.source))) {
        harvest.finds.resize(options.selections.size());
        for (const std::size_t number : options.wanted)
            pickers_.emplace_back(reader, vocabulary_, options, number, harvest.finds[number]);
    }

    void scan(std::span<const std::string_view> cells) {
        const std::string_view id = id_of(cells);
        ++count_.rows;
        std::uint32_t person = TextIndex::absent;
        if (people_ != nullptr && !id.empty()) {
            person = people_->find(id);
            if (person == TextIndex::absent) {
                if (count_.known == 0) count_.spellings |= id_spelling(id);
                return;
            }
            ++count_.known;
        }
        vocabulary_.move_to(cells);
        const auto number = [&] {
            if (person == TextIndex::absent && !id.empty()) person = ids_.add(id);
            return person;
        };
        for (Picker& picker : pickers_) picker.pick(number);
    }

    [[nodiscard]] ScanCount finish() const {
        for (const Picker& picker : pickers_) picker.check_dates();
        return count_;
    }

private:
    /// Empty if any part is missing.
    std::string_view id_of(std::span<const std::string_view> cells) {
        if (id_columns_.size() == 1) return is_missing(cells[id_columns_[0]]) ? "" : cells[id_columns_[0]];
        joined_.clear();
        for (const std::size_t column : id_columns_) {
            if (is_missing(cells[column])) return "";
            if (!joined_.empty()) joined_ += '|';
            for (const char byte : cells[column]) {
                // Or else ("a|b", "c") and ("a", "b|c") would be one person.
                if (byte == '|' || byte == '\\') joined_ += '\\';
                joined_ += byte;
            }
        }
        return joined_;
    }

    Vocabulary vocabulary_;
    const TextIndex* people_;
    TextIndex& ids_;
    std::vector<std::size_t> id_columns_;
    std::vector<Picker> pickers_;
    std::string joined_;
    ScanCount count_;
};

}  // namespace

void FlawCount::add(std::uint64_t more_rows, std::span<const RowPlace> more_examples) {
    constexpr std::size_t most_examples = 3;
    rows += more_rows;
    for (const RowPlace& place : more_examples) {
        examples.insert(std::ranges::upper_bound(examples, place), place);
        if (examples.size() > most_examples) examples.pop_back();
    }
}

void check_columns(TableReader& reader, const ScanOptions& options) {
    Harvest unused;
    const Scanner scanner(reader, options, unused);
}

std::uint64_t id_spelling(std::string_view id) {
    constexpr std::string_view marks = ".,+ \xA0\xAF";  // The last two end the no-break spaces of UTF-8.
    unsigned traces = id.starts_with('0') ? 1 : 0;
    for (const char byte : id) {
        if (byte >= '0' && byte <= 'z') continue;
        if (const std::size_t mark = marks.find(byte); mark != std::string_view::npos)
            traces |= 2U << std::min<std::size_t>(mark, 3);
    }
    return std::uint64_t{1} << traces;
}

ScanCount scan_records(TableReader& reader, const ScanOptions& options, Harvest& harvest) {
    Scanner scanner(reader, options, harvest);
    while (reader.next()) scanner.scan(reader.cells());
    return scanner.finish();
}

}  // namespace pathmine
