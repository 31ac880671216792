#include "pathmine/analysis/mapper.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/mapper_subject.hpp"
#include "pathmine/core/errors.hpp"
#include "pathmine/core/text.hpp"

namespace pathmine {
namespace {

/// The columns of the distance, and after them any that serve only as filters.
struct NumericRows {
    Texts ids;  ///< Only the coordinator needs them.
    Texts names;
    std::size_t measured = 0;
    Reals values;

    auto fields() { return std::tie(names, measured, values); }
};

void read_numbers(const std::filesystem::path& file, const MapperCommandSettings& settings, const ReadOptions& options,
                  NumericRows& rows) {
    TableReader reader(file, options);
    const WideLayout layout(reader, settings.input.table);
    std::vector<std::size_t> columns = layout.values;
    for (const std::string& filter : split(settings.mapper.filter, ',')) {
        const std::optional<std::size_t> column = filter.empty() ? std::nullopt : reader.find_column(filter);
        if (column && std::ranges::count(columns, *column) == 0) columns.push_back(*column);
    }
    Texts names;
    for (const std::size_t column : columns) {
        const std::string& name = reader.header()[column];
        if (std::ranges::count(names, name) > 0) (void)reader.column(name, "--columns");  // It refuses the twins.
        names.push_back(name);
    }
    if (!rows.names.empty() && !std::ranges::equal(rows.names, names, {}, lower_case, lower_case))
        throw InputError("{} has other columns than the files before it. Name the common ones with --columns.",
                         file.string());
    check_filters(settings.mapper, names);
    rows.names = std::move(names);
    rows.measured = layout.values.size();
    while (reader.next()) {
        rows.ids.push_back(layout.id_of(reader));
        for (const std::size_t column : columns) {
            const std::optional<double> value = reader.number(column);
            if (!value)
                reader.fail(column, "Mapper needs every number. Fill the cell, remove the row, or set --columns.");
            if (std::abs(*value) > 1e50)
                reader.fail(column, "the number is beyond the limit of 1e50. Rescale the column.");
            rows.values.push_back(*value);
        }
    }
}

Results map_table(const MapperCommandSettings& settings, Context& context) {
    const std::vector<std::filesystem::path>& files = settings.input.table.files;
    context.inputs.insert(context.inputs.end(), files.begin(), files.end());
    const Phase phase = context.executor.phase("read");
    NumericRows rows = context.executor.from_coordinator([&] {
        NumericRows read;
        for (const auto& file : files) read_numbers(file, settings, context.run.reading, read);
        if (read.ids.empty())
            throw InputError("{} has a header and no rows. Give at least one.", files.front().string());
        return read;
    });
    DistinctPoints distinct = distinct_points({rows.names.size(), std::move(rows.values)});
    Coordinates points{rows.measured};
    for (std::size_t i = 0; i < distinct.points.size(); ++i)
        std::ranges::copy(distinct.points[i].first(rows.measured), std::back_inserter(points.values));
    const std::size_t repeats = count_repeats(rows.ids);
    const MapperSubject subject{
        .noun = "rows",
        .ids = std::move(rows.ids),
        .leaf = std::move(distinct.leaf),
        .measure_names = std::move(rows.names),
        .measures = std::move(distinct.points),
        .distance = fmt::format("Rows were compared by the Euclidean distance over {} {} columns.", rows.measured,
                                settings.mapper.scale == Scale::z ? "standardised" : "unscaled")};
    Results results = map_points(std::move(points), subject, settings.mapper, {}, context);
    results.shared_summary = {{"{} rows.", {subject.leaf.size()}}};
    if (repeats > 0) {
        results.summary.push_back(
            fmt::format("{} rows repeat an earlier id; each is a point. If the id is in another column, set --id.",
                        format_count(repeats)));
    }
    return results;
}

/// The share of each sequence's time in each state.
Coordinates time_in_states(const Sequences& sequences) {
    Coordinates shares{sequences.states.size(), Reals(sequences.states.size() * sequences.distinct.size())};
    for (std::size_t i = 0; i < sequences.distinct.size(); ++i) {
        const std::span<double> own(&shares.values[i * shares.dimensions], shares.dimensions);
        for (const State state : sequences.distinct[i]) ++own[state];
        for (double& share : own) share /= static_cast<double>(sequences.distinct[i].size());
    }
    return shares;
}

std::string typical_states(const Sequences& sequences, std::span<const std::uint32_t> rows) {
    std::vector<std::pair<std::uint64_t, std::string_view>> periods;
    for (const std::string& state : sequences.states) periods.emplace_back(0, state);
    std::uint64_t total = 0;
    for (const std::uint32_t row : rows) {
        const Sequence sequence = sequences.distinct[sequences.leaf[row]];
        for (const State state : sequence) ++periods[state].first;
        total += sequence.size();
    }
    return leading_shares(std::move(periods), total);
}

Results map_sequences(const MapperCommandSettings& settings, Context& context) {
    const Sequences sequences = read_sequences(settings.input, context);
    const Measure measure = prepare_measure(sequences, settings.measure, context);
    MapperSubject subject{.noun = "patients",
                          .ids = sequences.ids,
                          .leaf = sequences.leaf,
                          .measures = time_in_states(sequences),
                          .distance = measure.sentence,
                          .typical = [&](auto rows) { return typical_states(sequences, rows); }};
    for (const std::string& state : sequences.states) subject.measure_names.push_back("time_in_" + state);
    const std::vector<std::uint32_t> rows = count_rows(sequences.leaf, sequences.distinct.size());
    Results graph = map_cloud({*measure.distances, rows}, subject, settings.mapper, {}, context);
    Results results = introduce(sequences, graph.title);
    results.append(std::move(graph));
    return results;
}

}  // namespace

void declare(Settings& settings, MapperCommandSettings& command) {
    Settings of_sequences;
    declare(of_sequences, command.input);
    for (const Setting& setting : of_sequences.all()) {
        if (!setting.name.starts_with("weight")) settings.add(setting);
    }
    Settings of_measure;
    declare(of_measure, command.measure);
    for (Setting setting : of_measure.all()) {
        if (setting.name == "metric") setting.help += "; it makes the rows sequences";
        setting.set = [&command, set = setting.set](const std::string& text) {
            command.of_sequences = true;
            set(text);
        };
        setting.get = [&command, get = setting.get] { return command.of_sequences ? get() : ""; };
        settings.add(std::move(setting));
    }
    declare(settings, command.mapper);
}

Results run_mapper(const MapperCommandSettings& settings, Context& context) {
    return settings.of_sequences ? map_sequences(settings, context) : map_table(settings, context);
}

}  // namespace pathmine
