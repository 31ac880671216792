#include "pathmine/analysis/sequence_input.hpp"

#include <algorithm>
#include <numeric>

#include "analysis/sequence_channels.hpp"
#include "analysis/sequence_spells.hpp"
#include "analysis/state_coder.hpp"
#include "pathmine/core/errors.hpp"
#include "pathmine/core/text.hpp"

namespace pathmine {
namespace {

void read_row(const TableReader& reader, const WideLayout& layout, bool is_channel, StateCoder& coder,
              std::vector<State>& row) {
    const std::span<const std::string_view> cells = reader.cells();
    row.resize(layout.values.size());
    std::size_t length = 0;
    for (std::size_t t = 0; t < row.size(); ++t) {
        const int code = coder.code(cells[layout.values[t]], reader, layout.values[t]);
        if (code == StateCoder::gap) continue;
        for (; length < t; ++length) row[length] = coder.missing(reader, layout.values[length]);
        row[length++] = static_cast<State>(code);
    }
    if (length == 0 && !is_channel)
        reader.fail(layout.values.front(),
                    "this row has no state in any period. Remove it, or give it a state such as \"none\".");
    row.resize(length);
}

void read_file(const std::filesystem::path& file, const SequenceInput& input, const ReadOptions& options,
               StateCoder& coder, SequenceRows& rows) {
    TableReader reader(file, options);
    std::vector<std::size_t> weight_column;
    if (!input.weight.column.empty()) weight_column.push_back(reader.column(input.weight.column, "--weight"));
    const WideLayout layout(reader, input.table, weight_column);
    if (layout.values.size() > max_periods) {
        throw InputError("{} has {} periods, and the limit is {}. Use longer periods.", file.string(),
                         layout.values.size(), max_periods);
    }
    if (!rows.periods.empty() && !std::ranges::equal(rows.periods, layout.names, {}, lower_case, lower_case)) {
        throw InputError("{} has other periods than the files before it. Name the common ones with --columns.",
                         file.string());
    }
    rows.periods = layout.names;
    std::vector<State> row;
    while (reader.next()) {
        read_row(reader, layout, input.channels, coder, row);
        rows.sequences.push_back(row);
        rows.ids.push_back(layout.id_of(reader));
        if (!weight_column.empty()) rows.weights.push_back(read_weight(reader, weight_column.front()));
    }
}

SequenceRows read_wide(std::span<const std::filesystem::path> files, const SequenceInput& input,
                       const ReadOptions& options) {
    StateCoder coder(input.channels ? "" : input.states, input.state_case);
    SequenceRows rows;
    for (const auto& file : files) read_file(file, input, options, coder, rows);
    if (rows.ids.empty())
        throw InputError("{} has a header and no rows. Give a row for each patient.", files.front().string());
    rows.states = coder.labels();
    return rows;
}

void check_options(const SequenceInput& input) {
    const auto refuse_unless = [](bool applies, bool given, std::string_view option, std::string_view formats) {
        if (given && !applies)
            throw InputError("--{} is for --format {}. Change the format, or leave it out.", option, formats);
    };
    const bool wide = input.format == SequenceFormat::wide;
    refuse_unless(input.format == SequenceFormat::long_table, !input.time.empty(), "time", "long");
    refuse_unless(input.format == SequenceFormat::spell, !input.begin.empty(), "begin", "spell");
    refuse_unless(input.format == SequenceFormat::spell, !input.end.empty(), "end", "spell");
    refuse_unless(!wide, !input.state.empty(), "state", "long or spell (the alphabet is --states)");
    refuse_unless(!wide, input.align != Alignment::table, "align", "long or spell");
    refuse_unless(wide, input.channels, "channels", "wide (other formats name several columns in --state)");
    refuse_unless(wide, !input.table.columns.empty(), "columns", "wide");
    if (input.channels && input.table.files.size() < 2)
        throw InputError("--channels takes a file for each channel. Give two or more, or leave it out.");
}

SequenceRows read_rows(const SequenceInput& input, const ReadOptions& options) {
    if (input.format == SequenceFormat::wide && !input.channels) return read_wide(input.table.files, input, options);
    std::vector<SequenceRows> channels;
    if (input.format != SequenceFormat::wide) {
        channels = read_spells(input, options);
    } else {
        for (const auto& file : input.table.files) {
            channels.push_back(read_wide({&file, 1}, input, options));
            match_patients(channels.front(), channels.back(), file.string());
        }
    }
    if (channels.size() == 1) return std::move(channels.front());
    return combine_channels(channels, StateCoder(input.states, input.state_case).labels());
}

std::string gap_note(const Sequences& sequences) {
    const std::optional<State> missing = sequences.find_state(missing_state);
    if (!missing) return "";
    std::uint64_t cells = 0;
    std::uint64_t patients = 0;
    for (const std::uint32_t leaf : sequences.leaf) {
        const auto gaps = std::ranges::count(sequences.distinct[leaf], *missing);
        cells += gaps;
        patients += gaps > 0 ? 1 : 0;
    }
    return fmt::format("{} inner gaps, in {} sequences, count as the state \"missing\".", format_count(cells),
                       format_count(patients));
}

}  // namespace

void declare(Settings& settings, SequenceInput& input) {
    declare(settings, input.table);
    declare(settings, input.weight);
    settings.add("states", input.states, "The whole alphabet, as a comma list (default: the states that occur)");
    declare_layout(settings, input);
    settings.add("time", input.time, "long: column of the period (default: the first that no option names)");
}

void declare_layout(Settings& settings, SequenceInput& input) {
    settings.add_choice("state-case", input.state_case, {"", "keep", "lower"}, "For states that differ only in case");
    settings.add("channels", input.channels, "Each input file is one channel of the same patients; see --cweight");
    settings.add_choice("format", input.format, {"wide", "long", "spell"}, "A row for each patient, period or spell");
    settings.add("begin", input.begin, "spell: column of the first period (default: the first that no option names)");
    settings.add("end", input.end, "spell: column of the last period, which is included (default: likewise)");
    settings.add("state", input.state, "long, spell: column of the state, or one for each channel (default: likewise)");
    settings.add_choice("align", input.align, {"table", "patient"}, "long, spell: whose first time starts a sequence");
}

Sequences read_sequences(const SequenceInput& input, Context& context) {
    const Phase phase = context.executor.phase("read");
    context.inputs.insert(context.inputs.end(), input.table.files.begin(), input.table.files.end());
    check_options(input);
    return context.executor.from_coordinator([&] { return make_sequences(read_rows(input, context.run.reading)); });
}

Results introduce(const Sequences& sequences, std::string title) {
    Results results{.title = std::move(title)};
    results.summary.push_back(fmt::format("{} patients, {} distinct sequences, {}{} periods, {} states.",
                                          format_count(sequences.patients()), format_count(sequences.distinct.size()),
                                          sequences.distinct.equal_lengths() ? "" : "up to ", sequences.periods.size(),
                                          sequences.states.size()));
    results.shared_summary.push_back(
        {fmt::format("{{}} patients, {}{} periods.", sequences.distinct.equal_lengths() ? "" : "up to ",
                     sequences.periods.size()),
         {sequences.patients()}});
    if (!sequences.weights.empty()) {
        const double total = std::accumulate(sequences.distinct_weights.begin(), sequences.distinct_weights.end(), 0.0);
        results.summary.push_back(fmt::format("Their weights total {:.10g}.", total));
    }
    if (std::string note = gap_note(sequences); !note.empty()) results.summary.push_back(std::move(note));
    if (const std::size_t repeats = count_repeats(sequences.ids); repeats > 0) {
        results.summary.push_back(fmt::format(
            "{} rows repeat an earlier id; each counts as a patient. If the id is in another column, set --id.",
            format_count(repeats)));
    }
    return results;
}

}  // namespace pathmine
