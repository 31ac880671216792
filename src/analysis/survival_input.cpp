#include <algorithm>
#include <cmath>
#include <unordered_map>
#include <unordered_set>

#include "analysis/survival_terms.hpp"
#include "pathmine/core/errors.hpp"
#include "pathmine/core/text.hpp"

namespace pathmine {
namespace {

using Kind = ColumnRequest::Kind;

/// A term with more distinct numbers than this is a measurement, and text among them is a mistake.
constexpr std::size_t most_numeric_levels = 10;

/// Labels in SAS, Stata and SPSS files, such as "18-40", also read as numbers, so the spelling decides.
bool is_spelt_as_number(std::string_view cell) {
    if (cell.starts_with('-') || cell.starts_with('+')) cell.remove_prefix(1);
    const std::string_view digits = cell.substr(0, cell.find_first_of("eE"));
    const std::string_view exponent = cell.substr(std::min(cell.size(), digits.size() + 1));
    return digits.find_first_of("0123456789") != std::string_view::npos &&
           digits.find_first_not_of("0123456789.,' \xC2\xA0\xE2\x80\xAF") == std::string_view::npos &&
           exponent.find_first_not_of("0123456789+-") == std::string_view::npos &&
           (digits.size() == cell.size() || !exponent.empty());
}

struct TextHash {
    using is_transparent = void;
    std::size_t operator()(std::string_view text) const { return std::hash<std::string_view>{}(text); }
};

/// Reads one column in one pass. A term is kept as levels until it has shown too many distinct numbers.
class ColumnReader {
public:
    explicit ColumnReader(const ColumnRequest& request) : request_(request), variable_{request.name} {
        variable_.factor = request.kind == Kind::term || request.kind == Kind::factor;
    }

    void open(const TableReader& reader) { column_ = reader.column(request_.name, request_.flag); }

    void read(TableReader& reader) {
        variable_.values.push_back(variable_.factor ? level(reader) : number(reader));
        if (numbers_.size() > most_numeric_levels && variable_.factor) to_numbers();
    }

    Variable finish() {
        if (variable_.factor && request_.kind == Kind::term && numbers_.size() == variable_.levels.size()) to_numbers();
        if (variable_.factor) variable_.sort_levels();
        return std::move(variable_);
    }

private:
    double number(TableReader& reader) const {
        if (request_.kind == Kind::weight || request_.kind == Kind::frequency) {
            const double weight = read_weight(reader, column_);
            if (request_.kind == Kind::frequency && weight != std::floor(weight))
                reader.fail(column_, "a frequency must be whole. For other weights, use --weight-type sampling.");
            return weight;
        }
        const double value = reader.number(column_).value_or(NAN);
        if (request_.kind == Kind::time && value < 0)
            reader.fail(column_, "the time is negative. Correct it, or remove patients who left before the start.");
        return value;
    }

    double level(TableReader& reader) {
        const std::string_view cell = reader.cells()[column_];
        if (cell.size() == 1 && short_codes_[static_cast<unsigned char>(cell[0])] > 0)
            return short_codes_[static_cast<unsigned char>(cell[0])] - 1;
        if (is_missing(cell)) return NAN;
        if (const auto found = codes_.find(cell); found != codes_.end()) return found->second;
        const auto code = static_cast<double>(variable_.levels.size());
        codes_.emplace(cell, code);
        if (cell.size() == 1) short_codes_[static_cast<unsigned char>(cell[0])] = code + 1;
        variable_.levels.emplace_back(cell);
        if (request_.kind == Kind::term) classify(reader, cell);
        return code;
    }

    void classify(TableReader& reader, std::string_view cell) {
        if (is_spelt_as_number(cell)) {
            numbers_.push_back(number(reader));
        } else {
            if (first_text_line_ == 0) first_text_line_ = reader.line();
            const std::string loose = lower_case(cell.substr(0, cell.find_last_not_of('.') + 1));
            if (!loose_texts_.insert(loose).second && request_.flag == "--terms") {
                reader.fail(column_,
                            "this level differs from an earlier one only in case or a final dot. Spell them alike, or "
                            "name the column in --factors to keep them apart.");
            }
        }
        if (numbers_.size() > most_numeric_levels && first_text_line_ > 0) {
            reader.fail(column_, fmt::format("the column holds many numbers, but text in line {}. Empty the cells that "
                                             "are missing, or name the column in --factors.",
                                             first_text_line_));
        }
        if (variable_.levels.size() > 10 * max_coefficients)
            reader.fail(column_, "the column has thousands of different texts. Merge them, or drop the term.");
    }

    void to_numbers() {
        for (double& value : variable_.values)
            value = std::isnan(value) ? value : numbers_[static_cast<std::size_t>(value)];
        variable_.factor = false;
        variable_.levels.clear();
    }

    ColumnRequest request_;
    Variable variable_;
    std::size_t column_ = 0;
    std::unordered_map<std::string, double, TextHash, std::equal_to<>> codes_;
    Reals short_codes_ = Reals(256);  ///< One more than the level of each one-character cell: most cells of most terms.
    Reals numbers_;                   ///< Of the levels that are numbers.
    std::unordered_set<std::string> loose_texts_;
    std::uint64_t first_text_line_ = 0;
};

}  // namespace

void request_terms(const TermSettings& settings, std::vector<ColumnRequest>& requests) {
    const std::vector<std::string> factors = named_factors(settings);
    for (const std::string& name : list_items(settings.terms))
        requests.push_back({name, "--terms", std::ranges::count(factors, name) > 0 ? Kind::factor : Kind::term});
}

PatientFiles read_patients(std::span<const std::filesystem::path> files, std::span<const ColumnRequest> requests,
                           const std::string& id, const ReadOptions& options) {
    std::vector<ColumnReader> columns;
    for (const ColumnRequest& request : requests) {
        if (&*std::ranges::find(requests, request.name, &ColumnRequest::name) == &request)
            columns.emplace_back(request);
    }
    Texts ids;
    for (const std::filesystem::path& file : files) {
        TableReader reader(file, options);
        for (ColumnReader& column : columns) column.open(reader);
        const auto layout = id.empty() ? std::nullopt : std::optional(WideLayout(reader, {{}, id, {}}));
        while (reader.next()) {
            for (ColumnReader& column : columns) column.read(reader);
            if (layout) ids.push_back(layout->id_of(reader));
        }
    }
    PatientFiles read;
    for (ColumnReader& column : columns) read.variables.all.push_back(column.finish());
    if (read.variables.rows() == 0)
        throw InputError("{} has a header and no rows. Give a row for each patient.", files.front().string());
    if (const std::size_t repeats = count_repeats(ids); repeats > 0) {
        read.note =
            fmt::format("{} rows repeat an earlier id; each counts as an independent patient.", format_count(repeats));
    }
    return read;
}

}  // namespace pathmine
