#include "analysis/study/sources.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "pathmine/core/errors.hpp"

namespace pathmine {

ReadOptions read_options(const Keys& keys, ReadOptions reading) {
    reading.encoding = keys["encoding"].text(reading.encoding);
    reading.separator = keys["separator"].text(reading.separator);
    reading.decimal = keys["decimal"].text(reading.decimal);
    reading.date_format = keys["date_format"].text(reading.date_format);
    reading.header_line = static_cast<std::uint64_t>(keys["header_line"].whole(static_cast<Day>(reading.header_line)));
    reading.value_labels = keys["value_labels"].flag(reading.value_labels);
    return reading;
}

Sources::Sources(const Keys& records, ReadOptions reading) : reading_(std::move(reading)) {
    for (const std::string& name : records.names()) {
        const Keys keys = records[name];
        Source source{.name = name,
                      .files = {},
                      .reading = read_options(keys, reading_),
                      .id = keys["id"].required("the column of the patient's id").list(),
                      .defaults = {.source = sources_.size()}};
        const Keys files = keys["files"].required(R"(file names or patterns, as in ["drugs-*.csv.gz"])");
        const std::vector<std::string> patterns = files.texts();
        files.here([&] { source.files = find_files(patterns, keys.folder()); });
        read_columns(keys, source.defaults);
        read_duration(keys, source.defaults);
        sources_.push_back(std::move(source));
    }
}

std::size_t Sources::find(const Keys& name) const {
    const std::string wanted = name.required("the NAME of a [records.NAME] table").text();
    std::vector<std::string> names;
    for (const Source& source : sources_) {
        if (source.name == wanted) return names.size();
        names.push_back(source.name);
    }
    name.fail(fmt::format("there is no [records.{}] table.{}", wanted, suggest(wanted, names)));
}

Selection Sources::select(const Keys& keys, Take take) {
    const Source& source = sources_[find(keys.is_table() ? keys["records"] : keys)];
    Selection selection = source.defaults;
    selection.take = take;
    const bool lasts = take == Take::supply || take == Take::period;
    if (keys.is_table()) {
        read_columns(keys, selection);
        if (lasts) read_duration(keys, selection);
        selection.codes = read_codes(keys["codes"]);
    }
    const auto lacks = [&](const char* what) {
        keys.fail(fmt::format("[records.{}] has no {}. Set it there, or here.", source.name, what));
    };
    if (selection.date.empty()) lacks("`date` column");
    if (selection.code.empty() && (take == Take::each_code || !selection.codes.patterns().empty()))
        lacks("`code` column");
    if (take == Take::supply && !selection.duration.is_stated()) lacks("`days` or `end` to say how long a row lasts");
    if (take == Take::period && selection.duration.end.empty()) lacks("`end` column");
    if (!lasts) selection.duration = {};
    return selection;
}

void Sources::read_columns(const Keys& keys, Selection& selection) {
    selection.date = keys["date"].text(selection.date);
    selection.quantity = keys["quantity"].text(selection.quantity);
    if (const Keys code = keys["code"]) {
        selection.code = (code.is_table() ? code["column"].required("the column to look up") : code).list();
        selection.translation = code.is_table() ? read_lookup(code, false) : Lookup<std::string>{};
    }
    const Keys where = keys["where"];
    for (const std::string& column : where.names()) selection.where.push_back({column, read_codes(where[column])});
}

void Sources::read_duration(const Keys& keys, Selection& selection) {
    constexpr Limits length{1, 1e6};
    Duration& duration = selection.duration;
    duration.default_days = keys["default_days"].number(duration.default_days, length);
    duration.max_days = keys["max_days"].number(duration.max_days, length);
    const Keys days = keys["days"];
    const Keys end = keys["end"];
    if (!days && !end) return;
    duration = {.end = end.text(), .default_days = duration.default_days, .max_days = duration.max_days};
    if (days.is_number()) {
        duration.constant = days.number(1, length);
    } else if (!days.is_table()) {
        duration.column = days.text();
    } else if (const Keys each = days["each"]) {
        duration.constant = each.number(1, {0.001, length.most});
    } else {
        duration.column = days["column"].required("the column that holds the days, or the keys to look up").text();
        if (days["file"] || days["values"]) {
            for (const auto& [key, value] : read_lookup(days, true)) duration.lookup[key] = parse_real(value);
        }
    }
    if (!days.is_table() || !days["times"]) return;
    duration.per_unit = true;
    selection.quantity = days["times"].text();
}

Lookup<std::string> Sources::read_lookup(const Keys& keys, bool numeric) {
    const Keys values = keys["values"];
    std::vector<std::vector<std::string>> rows;
    if (!values) rows = read_side_file(keys, {"key", "value"}, numeric ? "value" : "");
    for (const std::string& key : values.names())
        rows.push_back({key, numeric ? fmt::to_string(values[key].number(0)) : values[key].text()});
    Lookup<std::string> lookup;
    for (const auto& row : rows) {
        if (lookup.try_emplace(plain_code(row[0]), row[1]).first->second != row[1])
            keys.fail(fmt::format("the look-up table gives \"{}\" two values. Keep one.", row[0]));
    }
    if (lookup.empty()) keys.fail("the look-up table is empty. Give each key a value.");
    return lookup;
}

CodeList Sources::read_codes(const Keys& keys) {
    if (!keys) return {};
    std::vector<std::string> patterns;
    for (const Keys& item : keys.items()) {
        if (item.is_table()) {
            for (auto& row : read_side_file(item, {"column"})) patterns.push_back(std::move(row[0]));
        } else if (item.is_number() && item.text().find('.') != std::string::npos) {
            item.fail("a code written as a number loses its last zeros. Put it in quotes.");
        } else {
            patterns.push_back(item.text());
        }
    }
    if (patterns.empty()) keys.fail("the list is empty. Give some codes, or remove the key to take every row.");
    CodeList codes;
    keys.here([&] { codes = CodeList(std::move(patterns)); });
    return codes;
}

std::vector<std::vector<std::string>> Sources::read_side_file(const Keys& keys, const std::vector<std::string>& names,
                                                              std::string_view number) {
    const std::filesystem::path file = keys["file"].required("the name of a file").path();
    if (std::ranges::count(side_files_, file) == 0) side_files_.push_back(file);
    TableReader reader(file, read_options(keys, reading_));
    std::vector<std::size_t> columns;
    for (const std::string& name : names) {
        const Keys column = keys[name];
        const bool is_named = column || std::ranges::count(reader.header(), name) > 0;
        columns.push_back(is_named ? reader.column(column.text(name), name) : columns.size());
        if (columns.back() >= reader.header().size()) column.fail("the file has too few columns. Add this one.");
    }
    std::vector<std::vector<std::string>> rows;
    while (reader.next()) {
        if (std::ranges::any_of(columns, [&](std::size_t column) { return is_missing(reader.cells()[column]); }))
            continue;
        std::vector<std::string>& row = rows.emplace_back();
        for (std::size_t i = 0; i < names.size(); ++i) {
            row.push_back(names[i] == number ? fmt::to_string(reader.number(columns[i]).value_or(0))
                                             : std::string(reader.cells()[columns[i]]));
        }
    }
    return rows;
}

}  // namespace pathmine
