#include "table/stat_file.hpp"

#include <fmt/format.h>
#include <readstat.h>
#include <ucontext.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <exception>

#include "pathmine/core/errors.hpp"
#include "pathmine/core/text.hpp"
#include "table/dates.hpp"

namespace pathmine {
namespace {

using Labels = std::map<double, std::string>;
using Parser = std::unique_ptr<readstat_parser_t, decltype(&readstat_parser_free)>;

/// What a variable's numbers count, if they are dates.
enum class Unit : std::uint8_t { none, milliseconds, seconds, days, weeks, months, quarters };

struct Variable {
    std::string label_set;
    Unit unit;
    Labels labels = {};
};

bool is_spss(StatFormat format) {
    return format == StatFormat::spss || format == StatFormat::spss_portable;
}

Unit unit_of(StatFormat format, const char* display_format) {
    std::string display = lower_case(display_format == nullptr ? "" : display_format);
    std::erase(display, '-');
    const auto starts = [&](std::initializer_list<std::string_view> names) {
        return std::ranges::any_of(names, [&](std::string_view name) { return display.starts_with(name); });
    };
    if (format == StatFormat::stata) {
        if (starts({"%td", "%d"})) return Unit::days;
        if (starts({"%tc"})) return Unit::milliseconds;
        if (starts({"%tw"})) return Unit::weeks;
        if (starts({"%tm"})) return Unit::months;
        return starts({"%tq"}) ? Unit::quarters : Unit::none;
    }
    if (is_spss(format)) {
        const bool date = starts({"date", "adate", "edate", "jdate", "sdate", "moyr", "qyr", "wkyr", "ymdhms"});
        return date ? Unit::seconds : Unit::none;
    }
    if (starts({"datetime", "dateampm", "dtdate", "e8601dt", "e8601dn", "e8601dz", "b8601dt", "b8601dn", "b8601dz",
                "is8601dt", "nldatm", "mdyampm"})) {
        return Unit::seconds;
    }
    const bool date = starts({"date", "ddmmyy", "mmddyy", "yymm", "yymon", "mmyy", "monyy", "e8601da", "b8601da",
                              "is8601da", "weekdat", "worddat", "nldate", "eurdfdd", "eurdfde", "julian"});
    return date ? Unit::days : Unit::none;
}

/// SPSS counts from the start of the Gregorian calendar, SAS and Stata from 1960.
double seconds_since_1970(double value, Unit unit, StatFormat format) {
    using namespace std::chrono;
    const auto start = [](year_month_day date) {
        return static_cast<double>(sys_days(date).time_since_epoch().count()) * seconds_per_day;
    };
    const double epoch = start(is_spss(format) ? 1582y / 10 / 14 : 1960y / 1 / 1);
    if (unit == Unit::milliseconds) return epoch + value / 1000;
    if (unit == Unit::seconds) return epoch + value;
    if (unit == Unit::days) return epoch + value * seconds_per_day;
    const auto after_months = [&](double count) {
        return start(1960y / 1 / 1 + months(static_cast<int>(std::clamp(count, -1e5, 1e5))));
    };
    if (unit != Unit::weeks) return after_months(unit == Unit::quarters ? 3 * value : value);
    const double whole_years = std::floor(value / 52);  // Stata's years have 52 weeks, from 1 January.
    return after_months(12 * whole_years) + (value - 52 * whole_years) * 7 * seconds_per_day;
}

void append_date(std::string& text, double seconds) {
    using namespace std::chrono;
    constexpr double limit = 3e11;  // Beyond any year of four digits.
    const sys_time<milliseconds> moment{milliseconds(std::llround(1000 * std::clamp(seconds, -limit, limit)))};
    const sys_days midnight = floor<days>(moment);
    const year_month_day date(midnight);
    text += fmt::format("{:04}-{:02}-{:02}", static_cast<int>(date.year()), static_cast<unsigned>(date.month()),
                        static_cast<unsigned>(date.day()));
    if (moment == midnight) return;
    const hh_mm_ss time(moment - midnight);
    text += fmt::format(" {:02}:{:02}:{:02}.{:03}", time.hours().count(), time.minutes().count(),
                        time.seconds().count(), time.subseconds().count());
}

void append_quoted(std::string& text, const char* cell) {
    text += '"';
    for (const char byte : std::string_view(cell == nullptr ? "" : cell)) text.append(byte == '"' ? 2 : 1, byte);
    text += '"';
}

void append_number(std::string& text, readstat_value_t value) {
    const double number = readstat_double_value(value);
    if (number == std::trunc(number) && std::abs(number) < 0x1p63) {  // An id never gets an exponent.
        text += std::to_string(static_cast<std::int64_t>(number));
    } else if (readstat_value_type(value) == READSTAT_TYPE_FLOAT) {
        text += fmt::format("{}", readstat_float_value(value));
    } else {
        text += fmt::format("{}", number);
    }
}

/// Values that share a label stay apart.
Labels distinct(Labels labels) {
    std::erase_if(labels, [](const auto& entry) { return entry.second.empty(); });
    std::map<std::string, int> uses;
    for (const auto& [value, label] : labels) ++uses[label];
    for (auto& [value, label] : labels) {
        if (uses[label] > 1) label += fmt::format(" ({})", value);
    }
    return labels;
}

/// ReadStat pushes values and the reader pulls them, so ReadStat runs on a stack of its own, in the caller's thread.
class StatBytes final : public ByteSource {
public:
    StatBytes(std::filesystem::path path, StatFormat format, const ReadOptions& options, LabelValues& label_values)
        : path_(std::move(path)), format_(format), encoding_(options.encoding) {
        read_variables(options.value_labels);
        for (Variable& variable : variables_) {
            variable.labels = distinct(label_sets_[variable.label_set]);
            auto& values = label_values.emplace_back();
            for (const auto& [value, label] : variable.labels) values.emplace(label, value);
        }
        getcontext(&parser_context_);
        parser_context_.uc_stack = {.ss_sp = stack_.data(), .ss_flags = 0, .ss_size = stack_.size()};
        parser_context_.uc_link = &reader_context_;
        makecontext(
            &parser_context_, [] { resumed()->read_values(); }, 0);
    }

    ~StatBytes() override {
        abandoned_ = true;
        if (running_) resume();  // Lets ReadStat free what it holds.
    }

    std::size_t read(std::span<char> out) override {
        if (used_ == text_.size() && !finished_) {
            text_.clear();
            used_ = 0;
            resume();
            if (finished_) check(status_);
        }
        const std::size_t count = text_.copy(out.data(), out.size(), used_);
        used_ += count;
        return count;
    }

private:
    static constexpr std::size_t stack_bytes = std::size_t{1} << 20;
    static constexpr std::size_t batch_bytes = std::size_t{64} << 10;

    /// makecontext cannot pass a pointer.
    static StatBytes*& resumed() {
        thread_local StatBytes* source = nullptr;
        return source;
    }

    void resume() {
        resumed() = this;
        swapcontext(&reader_context_, &parser_context_);
    }

    /// No exception may pass through ReadStat.
    template <class Action>
    static int guarded(void* context, const Action& action) {
        auto& self = *static_cast<StatBytes*>(context);
        try {
            action(self);
        } catch (...) {
            self.failure_ = std::current_exception();
        }
        return self.failure_ || self.abandoned_ ? READSTAT_HANDLER_ABORT : READSTAT_HANDLER_OK;
    }

    [[nodiscard]] Parser make_parser() const {
        Parser parser(readstat_parser_init(), readstat_parser_free);
        if (!is_utf8(encoding_)) readstat_set_file_character_encoding(parser.get(), encoding_.c_str());
        return parser;
    }

    readstat_error_t parse(const Parser& parser) {
        constexpr std::array by_format{readstat_parse_sas7bdat, readstat_parse_xport, readstat_parse_dta,
                                       readstat_parse_sav, readstat_parse_por};
        return by_format.at(static_cast<std::size_t>(format_))(parser.get(), path_.c_str(), this);
    }

    void check(readstat_error_t status) const {
        if (failure_) std::rethrow_exception(failure_);
        if (status == READSTAT_OK) return;
        throw InputError("cannot read {}: {}. Copy it again, set --encoding, or export it as CSV.", path_.string(),
                         readstat_error_message(status));
    }

    static int on_variable(int /*index*/, readstat_variable_t* variable, const char* label_set, void* context) {
        return guarded(context, [&](StatBytes& self) {
            if (!self.variables_.empty()) self.text_ += ',';
            append_quoted(self.text_, readstat_variable_get_name(variable));
            self.variables_.push_back({lower_case(label_set == nullptr ? "" : label_set),
                                       unit_of(self.format_, readstat_variable_get_format(variable))});
        });
    }

    /// Text keeps its value: it is a code that users match.
    static int on_label(const char* label_set, readstat_value_t value, const char* label, void* context) {
        return guarded(context, [&](StatBytes& self) {
            if (readstat_value_type_class(value) == READSTAT_TYPE_CLASS_STRING) return;
            const double number = readstat_double_value(value);
            if (!std::isnan(number)) self.label_sets_[lower_case(label_set)][number] = trim(label);
        });
    }

    static int on_value(int /*row*/, readstat_variable_t* variable, readstat_value_t value, void* context) {
        return guarded(context, [&](StatBytes& self) {
            const auto column = static_cast<std::size_t>(readstat_variable_get_index(variable));
            self.text_ += column == 0 ? '\n' : ',';
            if (readstat_value_is_missing(value, variable) == 0) self.append(self.variables_.at(column), value);
            if (self.text_.size() >= batch_bytes) swapcontext(&self.parser_context_, &self.reader_context_);
        });
    }

    void append(const Variable& variable, readstat_value_t value) {
        if (readstat_value_type_class(value) == READSTAT_TYPE_CLASS_STRING) {
            append_quoted(text_, readstat_string_value(value));
            return;
        }
        const double number = readstat_double_value(value);
        if (std::isnan(number)) return;
        if (variable.unit != Unit::none) {
            append_date(text_, seconds_since_1970(number, variable.unit, format_));
        } else if (const auto label = variable.labels.find(number); label != variable.labels.end()) {
            append_quoted(text_, label->second.c_str());
        } else {
            append_number(text_, value);
        }
    }

    /// A pass of its own, because Stata stores labels after the data, and SAS in a catalogue.
    void read_variables(bool with_labels) {
        const Parser parser = make_parser();
        readstat_set_variable_handler(parser.get(), on_variable);
        if (with_labels) readstat_set_value_label_handler(parser.get(), on_label);
        check(parse(parser));
        if (!with_labels || format_ != StatFormat::sas) return;
        for (const auto& catalogue :
             {std::filesystem::path(path_).replace_extension("sas7bcat"), path_.parent_path() / "formats.sas7bcat"}) {
            if (!std::filesystem::exists(catalogue)) continue;
            if (readstat_parse_sas7bcat(parser.get(), catalogue.c_str(), this) == READSTAT_OK) return;
            throw InputError("cannot read the value labels in {}. Copy it again, or move it away.", catalogue.string());
        }
    }

    void read_values() {
        running_ = true;
        const Parser parser = make_parser();
        readstat_set_value_handler(parser.get(), on_value);
        // Some of ReadStat's parsers set up their variables only if there is a handler.
        readstat_set_variable_handler(parser.get(), [](int, readstat_variable_t*, const char*, void*) { return 0; });
        status_ = parse(parser);
        running_ = false;
        finished_ = true;
    }

    std::filesystem::path path_;
    StatFormat format_;
    std::string encoding_;
    std::vector<Variable> variables_;
    std::map<std::string, Labels> label_sets_;

    std::string text_;
    std::size_t used_ = 0;

    std::vector<char> stack_ = std::vector<char>(stack_bytes);
    ucontext_t reader_context_{};
    ucontext_t parser_context_{};
    bool running_ = false;
    bool finished_ = false;
    bool abandoned_ = false;
    readstat_error_t status_ = READSTAT_OK;
    std::exception_ptr failure_;
};

}  // namespace

Bytes open_stat_file(const std::filesystem::path& path, StatFormat format, const ReadOptions& options,
                     LabelValues& label_values) {
    return std::make_unique<StatBytes>(path, format, options, label_values);
}

}  // namespace pathmine
