#include "analysis/episodes/part_reader.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <limits>

#include "pathmine/core/errors.hpp"
#include "pathmine/core/text.hpp"

namespace pathmine::episodes {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

/// Numbers texts in order of first appearance.
class Numbering {
public:
    explicit Numbering(std::vector<std::string>& texts) : texts_(texts) {}

    std::uint32_t operator()(std::string_view text) {
        if (const auto found = numbers_.find(text); found != numbers_.end()) return found->second;
        const auto number = static_cast<std::uint32_t>(texts_.size());
        numbers_.emplace(texts_.emplace_back(text), number);
        return number;
    }

private:
    struct Hash : std::hash<std::string_view> {
        using is_transparent = void;
    };
    std::vector<std::string>& texts_;
    std::unordered_map<std::string, std::uint32_t, Hash, std::equal_to<>> numbers_;
};

/// "27:30" or "-0:05:30", in hours.
std::optional<double> parse_elapsed(std::string_view text) {
    const bool negative = text.starts_with('-');
    unsigned hours = 0;
    const char* next = std::from_chars(text.begin() + (negative ? 1 : 0), text.end(), hours).ptr;
    const std::ptrdiff_t digits = next - text.begin() - (negative ? 1 : 0);
    if (digits == 0 || digits > 9 || (text.end() - next != 3 && text.end() - next != 6)) return std::nullopt;
    double seconds = 3600.0 * hours;
    for (double unit = 60; next != text.end(); next += 3, unit = 1) {
        if (next[0] != ':' || next[1] < '0' || next[1] > '5' || next[2] < '0' || next[2] > '9') return std::nullopt;
        seconds += unit * (10 * (next[1] - '0') + (next[2] - '0'));
    }
    return (negative ? -seconds : seconds) / 3600;
}

bool looks_like_number(std::string_view text) {
    int points = 0;
    for (std::size_t i = 0; i < text.size(); ++i) {
        const char c = text[i];
        if (c == '-' || c == '+') {
            if (i > 0 && text[i - 1] != 'e' && text[i - 1] != 'E') return false;
        } else if (c == '.') {
            ++points;
        } else if ((c < '0' || c > '9') && c != ',' && c != 'e' && c != 'E') {
            return false;
        }
    }
    return points < 2;
}

struct VariableRule {
    bool wanted = true;
    std::vector<std::string> marker_texts = {};
    std::vector<double> marker_values = {};  ///< So that -1 also stands for -1.0.
};

VariableRule rule_for(const std::string& variable, const PartRequest& request) {
    VariableRule rule{request.variables.empty() || std::ranges::count(request.variables, variable) > 0};
    if (request.input.columns.missing.empty()) return rule;
    for (const std::string& item : split(request.input.columns.missing, ',')) {
        const std::size_t equals = item.rfind('=');
        if (equals != std::string::npos && trim(std::string_view(item).substr(0, equals)) != variable) continue;
        const std::string_view marker = trim(std::string_view(item).substr(equals + 1));
        rule.marker_texts.emplace_back(marker);
        double value = 0;
        const auto [end, error] = std::from_chars(marker.begin(), marker.end(), value);
        if (error == std::errc{} && end == marker.end()) rule.marker_values.push_back(value);
    }
    return rule;
}

/// The columns of the id, time, variable and value. Without a flag, the last three take a column of their own name,
/// and otherwise all take the free ones from the left.
std::array<std::size_t, 4> find_columns(const TableReader& reader, const EpisodeInput& input,
                                        std::optional<std::size_t> admission) {
    constexpr std::array flags = {"--id", "--time", "--variable", "--value"};
    const std::array names = {input.id, input.columns.time, input.columns.variable, input.columns.value};
    const std::size_t width = reader.header().size();
    std::array<std::size_t, 4> columns{width, width, width, width};
    for (std::size_t i = 0; i < 4; ++i) {
        if (!names[i].empty()) columns[i] = reader.column(names[i], flags[i]);
    }
    const auto take_first = [&](std::size_t i, const auto& fits) {
        for (std::size_t c = 0; c < width && columns[i] == width; ++c) {
            if (std::ranges::count(columns, c) == 0 && c != admission && fits(reader.header()[c])) columns[i] = c;
        }
    };
    for (std::size_t i = 1; i < 4; ++i)
        take_first(i, [&](const std::string& name) { return "--" + lower_case(name) == flags[i]; });
    for (std::size_t i = 0; i < 4; ++i) {
        take_first(i, [](const std::string&) { return true; });
        if (columns[i] == width || std::ranges::count(columns, columns[i]) > 1) {
            throw InputError(
                "{} has no column of its own. Give a row for each reading, with an id, a time, a variable and a value.",
                flags[i]);
        }
    }
    return columns;
}

class PartReader {
public:
    PartReader(const TablePart& source, const PartRequest& request, EpisodePart& part)
        : reader_(source), request_(request), part_(part), ids_(part.ids), variables_(part.variables) {
        const ReadingColumns& columns = request.input.columns;
        if (!columns.admission.empty() && columns.admissions.empty())
            admission_ = reader_.column(columns.admission, "--admission");
        std::tie(id_, time_, variable_, value_) = std::tuple_cat(find_columns(reader_, request.input, admission_));
    }

    PartTally read() {
        while (reader_.next()) read_row();
        tally_.id_column = reader_.header()[id_];
        tally_.variables = part_.variables;
        tally_.kept = part_.readings.size();
        return tally_;
    }

private:
    void read_row() {
        const std::span<const std::string_view> cells = reader_.cells();
        if (part_.ids.empty() || cells[id_] != part_.ids[episode_]) turn_to(cells[id_]);
        if (cells[variable_].empty() || is_missing(cells[time_])) {
            ++tally_.incomplete;
            return;
        }
        const std::uint64_t timestamps = tally_.timestamps;
        const double hour = read_hour(cells[time_]);
        EpisodePart::Span& span = part_.spans[episode_];
        span = {std::min(span.first_hour, hour), std::max(span.last_hour, hour)};
        const std::uint32_t variable = variables_(cells[variable_]);
        if (variable == rules_.size()) add_rule();
        if (!rules_[variable].wanted) return;
        if (tally_.timestamps == timestamps && !request_.window.bin_of(hour)) {
            ++tally_.outside;
        } else if (const auto value = read_value(cells[value_], rules_[variable])) {
            part_.readings.push_back({hour, *value, episode_, variable});
        } else {
            ++tally_.missing;
        }
    }

    void turn_to(std::string_view id) {
        if (id.empty()) reader_.fail(id_, "this row has no id. Give it one, or remove it.");
        episode_ = ids_(id);
        if (episode_ < part_.spans.size()) return;
        part_.spans.push_back({infinity, -infinity});
        if (request_.input.columns.admissions.empty()) return;
        const auto found = request_.admissions.find(part_.ids.back());
        if (found == request_.admissions.end())
            reader_.fail(id_, "this episode has no time in the --admissions file. Add it there.");
        admitted_.push_back(found->second);
    }

    void add_rule() {
        rules_.push_back(rule_for(part_.variables.back(), request_));
        if (request_.variables.empty() && rules_.size() > max_episode_variables) {
            reader_.fail(
                variable_,
                fmt::format("there are more than {} variables. Check --variable, or choose some with --variables.",
                            max_episode_variables));
        }
    }

    /// Since admission where that is known; since 1970 for a timestamp that waits for the episode's first.
    double read_hour(std::string_view cell) {
        if (!request_.input.columns.admission.empty()) {
            const std::optional<double> admitted = admission_ ? reader_.timestamp(*admission_) : admitted_[episode_];
            if (!admitted) reader_.fail(*admission_, "this row has no time of admission. Fill it in.");
            return (reader_.timestamp(time_).value() - *admitted) / 3600;
        }
        std::optional<double> hour = parse_elapsed(cell);
        if (!hour && looks_like_number(cell)) hour = reader_.number(time_);
        ++(hour ? tally_.elapsed_times : tally_.timestamps);
        return hour ? *hour : reader_.timestamp(time_).value() / 3600;
    }

    std::optional<double> read_value(std::string_view cell, const VariableRule& rule) {
        if (std::ranges::count(rule.marker_texts, cell) > 0) return std::nullopt;
        const std::optional<double> value = reader_.number(value_);
        if (!value || std::ranges::count(rule.marker_values, *value) > 0) return std::nullopt;
        if (std::abs(*value) > 1e100)
            reader_.fail(value_, "this value is beyond 1e100. Mend it, or name it in --missing.");
        return value;
    }

    TableReader reader_;
    const PartRequest& request_;
    EpisodePart& part_;
    Numbering ids_;
    Numbering variables_;
    std::size_t id_ = 0;
    std::size_t time_ = 0;
    std::size_t variable_ = 0;
    std::size_t value_ = 0;
    std::optional<std::size_t> admission_;
    std::uint32_t episode_ = 0;
    std::vector<double> admitted_;
    std::vector<VariableRule> rules_;
    PartTally tally_;
};

}  // namespace

PartTally read_part(const TablePart& source, const PartRequest& request, EpisodePart& part) {
    return PartReader(source, request, part).read();
}

}  // namespace pathmine::episodes
