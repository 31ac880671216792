#include "analysis/compare_input.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <map>
#include <set>
#include <unordered_map>

#include "analysis/state_coder.hpp"
#include "pathmine/core/errors.hpp"
#include "pathmine/core/text.hpp"

namespace pathmine {
namespace {

constexpr std::size_t most_levels = 200;
constexpr std::size_t most_numbered_levels = 12;

/// A column as text, and as numbers for as long as every cell is one.
struct ReadColumn {
    std::string name;
    Texts texts = {};
    Reals numbers = {};

    void add(TableReader& reader, std::size_t column) {
        const std::string_view cell = is_missing(reader.cells()[column]) ? "" : reader.cells()[column];
        texts.emplace_back(cell);
        if (numbers.size() + 1 < texts.size() || cell.find_first_not_of("0123456789.,+-eE") != cell.npos) return;
        try {
            numbers.push_back(reader.number(column).value_or(NAN) + 0.0);
        } catch (const InputError&) {
            numbers.clear();  // Such as the age band 18-40.
        }
    }
};

struct ReadRows {
    Texts ids;
    std::vector<ReadColumn> columns;
};

void read_rows(const std::filesystem::path& file, const CompareCommandSettings& settings, const ReadOptions& options,
               ReadRows& rows) {
    TableReader reader(file, options);
    std::vector<std::size_t> columns;
    if (rows.columns.empty()) {
        for (const std::size_t c : reader.columns(settings.compare.by, "--by"))
            rows.columns.push_back({reader.header()[c]});
    }
    for (const ReadColumn& column : rows.columns) columns.push_back(reader.column(column.name, "--by"));
    const WideLayout layout(reader, {.files = {}, .id = settings.input.table.id, .columns = settings.compare.by});
    while (reader.next()) {
        rows.ids.push_back(layout.id_of(reader));
        for (std::size_t c = 0; c < columns.size(); ++c) rows.columns[c].add(reader, columns[c]);
    }
}

/// The row of each patient: the same one where both lists agree, and otherwise by id.
std::vector<std::uint32_t> match_rows(const Texts& patients, const ReadRows& rows, const std::string& source) {
    if (patients == rows.ids) return item_range(0, patients.size());
    std::unordered_map<std::string_view, std::uint32_t> row_of;
    for (std::uint32_t row = 0; row < rows.ids.size(); ++row) {
        const std::uint32_t first = row_of.try_emplace(rows.ids[row], row).first->second;
        for (const ReadColumn& column : rows.columns) {
            if (column.texts[row] == column.texts[first]) continue;
            throw InputError("{}: data rows {} and {} have the same id but differ in \"{}\". Give a patient one value.",
                             source, first + 1, row + 1, column.name);
        }
    }
    std::vector<std::uint32_t> matched;
    for (const std::string& id : patients) {
        if (const auto found = row_of.find(id); found != row_of.end()) matched.push_back(found->second);
    }
    if (matched.size() < patients.size()) {
        throw InputError(
            "{} has no row for {} of the {} patients. Add them, with empty cells if need be, or check --id.", source,
            format_count(patients.size() - matched.size()), format_count(patients.size()));
    }
    return matched;
}

template <class Values>
Values pick(const Values& values, std::span<const std::uint32_t> rows) {
    Values picked;
    for (const std::uint32_t row : rows) picked.push_back(values[row]);
    return picked;
}

/// The columns that no setting names, for the sequences.
std::string other_columns(const CompareCommandSettings& settings, const ReadOptions& options) {
    const TableReader reader(settings.input.table.files.front(), options);
    std::vector<std::size_t> named = reader.columns(settings.compare.by, "--by");
    if (!settings.input.weight.column.empty()) named.push_back(reader.column(settings.input.weight.column, "--weight"));
    const WideLayout layout(reader, settings.input.table, named);
    if (layout.values.back() - layout.values.front() + 1 == layout.values.size())
        return layout.names.front() + ":" + layout.names.back();
    return fmt::format("{}", fmt::join(layout.names, ","));
}

bool lists(const std::string& list, const std::string& name) {
    return std::ranges::count(split(lower_case(list), ','), lower_case(name)) > 0;
}

Covariate as_factor(const Column& column) {
    std::map<std::string, double, decltype(&label_less)> places(label_less);
    const auto label = [&](std::size_t row) { return column.text(row).empty() ? "missing" : column.text(row); };
    for (std::size_t row = 0; row < column.size() && places.size() <= most_levels; ++row)
        places.try_emplace(label(row));
    if (places.size() > most_levels) {
        throw InputError(
            "\"{}\" has more than {} levels. Group them; or, if it is a quantity, mend the cells that are not numbers.",
            column.name, most_levels);
    }
    Covariate covariate{column.name, {}, {}};
    for (auto& [level, place] : places) {
        place = static_cast<double>(covariate.levels.size());
        covariate.levels.push_back(level);
    }
    for (std::size_t row = 0; row < column.size(); ++row) covariate.values.push_back(places.at(label(row)));
    return covariate;
}

/// A slip in one cell would otherwise become a level, or turn a quantity into dozens of them.
void check_levels(const Covariate& factor) {
    std::size_t numbers = 0;
    for (const std::string& level : factor.levels) {
        char* end = nullptr;
        (void)std::strtod(level.c_str(), &end);
        numbers += *end == '\0' ? 1 : 0;
        if (std::ranges::none_of(factor.levels,
                                 [&](const auto& other) { return other != level && spelt_alike(other, level); }))
            continue;
        throw InputError(
            "some levels of \"{}\" differ only in case, dots, blanks or width. Spell them alike, or name the column "
            "in --factors to keep them apart.",
            factor.name);
    }
    if (numbers > most_numbered_levels) {
        throw InputError(
            "\"{}\" holds many numbers and some text. Empty the cells that are missing, or name the "
            "column in --factors.",
            factor.name);
    }
}

Covariate covariate_of(const Column& column, const CompareSettings& settings) {
    const bool is_text = std::holds_alternative<Texts>(column.values);
    const bool stated = lists(settings.quantities, column.name);
    if (stated && is_text) {
        throw InputError("--quantities names \"{}\", which has cells that are not numbers. Mend or empty them.",
                         column.name);
    }
    if (lists(settings.factors, column.name) || (column.name == "cluster" && !stated)) return as_factor(column);
    if (is_text) {
        Covariate factor = as_factor(column);
        check_levels(factor);
        return factor;
    }
    Covariate covariate{column.name, {}, {}};
    std::set<double> seen;
    for (std::size_t row = 0; row < column.size(); ++row) {
        const double value = column.number(row);
        if (std::abs(value) > 1e100) throw InputError("\"{}\" has an infinite or huge value. Empty it.", column.name);
        covariate.values.push_back(std::isnan(value) ? NAN : value);
        if (!std::isnan(value) && seen.size() <= most_numbered_levels) seen.insert(value);
    }
    return stated || seen.size() > most_numbered_levels ? covariate : as_factor(column);
}

}  // namespace

CompareInput read_compare_input(const CompareCommandSettings& settings, Context& context) {
    if (settings.compare.by.empty()) throw InputError("--by is missing. Name the columns to compare the patients by.");
    const bool apart = !settings.covariates.empty();
    auto files = apart ? std::vector{settings.covariates} : settings.input.table.files;
    if (settings.input.channels && files.size() > 1) files.resize(1);
    if (apart) context.inputs.push_back(settings.covariates);
    SequenceInput input = settings.input;
    context.executor.on_coordinator([&] {
        if (apart || files.empty()) return;
        if (std::ranges::any_of(files, [](const auto& file) { return std::filesystem::is_other(file); }))
            throw InputError("a pipe cannot give both sequences and covariates. Use a file, or add --covariates FILE.");
        if (input.format == SequenceFormat::wide && input.table.columns.empty())
            input.table.columns = other_columns(settings, context.run.reading);
    });
    CompareInput result{read_sequences(input, context), {"patients"}, {}};
    const Phase phase = context.executor.phase("read covariates");
    context.executor.on_coordinator([&] {
        ReadRows rows;
        for (const auto& file : files) read_rows(file, settings, context.run.reading, rows);
        const std::vector<std::uint32_t> matched = match_rows(result.sequences.ids, rows, files.front().string());
        for (const ReadColumn& column : rows.columns) {
            result.by += (result.by.empty() ? "" : ",") + column.name;
            result.patients.columns.push_back({column.name, Role::patient, pick(column.texts, matched)});
            if (column.numbers.size() == column.texts.size())
                result.patients.columns.back().values = pick(column.numbers, matched);
        }
    });
    return result;
}

std::vector<Covariate> covariates_of(const Table& patients, const CompareSettings& settings) {
    for (const std::string& name : split(settings.factors + "," + settings.quantities, ',')) {
        if (!name.empty() && !lists(settings.by, name))
            throw InputError("--factors or --quantities names \"{}\", which is not in --by. Add it there.", name);
    }
    Texts names;
    for (const Column& column : patients.columns) names.push_back(column.name);
    std::vector<Covariate> covariates;
    for (const std::string& name :
         std::ranges::count(names, settings.by) > 0 ? Texts{settings.by} : split(settings.by, ',')) {
        if (std::ranges::count(names, name) == 0)
            throw InputError("--by names \"{}\", which is not one of {}.", name, fmt::join(names, ", "));
        covariates.push_back(covariate_of(patients.column(name), settings));
    }
    return covariates;
}

}  // namespace pathmine
