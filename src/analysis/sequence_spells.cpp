#include "analysis/sequence_spells.hpp"

#include <algorithm>
#include <numeric>
#include <unordered_map>

#include "analysis/sequence_times.hpp"
#include "analysis/state_coder.hpp"
#include "pathmine/core/checked.hpp"
#include "pathmine/core/errors.hpp"

namespace pathmine {
namespace {

/// Where the parts are in one file. A long table's time is both `begin` and `end`.
struct Layout {
    Layout(const TableReader& reader, const SequenceInput& input, const std::string& file_name) {
        const bool spells = input.format == SequenceFormat::spell;
        std::vector<std::size_t> taken;
        const auto named = [&](const std::string& name, std::string_view option) -> std::optional<std::size_t> {
            if (name.empty()) return std::nullopt;
            return taken.emplace_back(reader.column(name, option));
        };
        weight = named(input.weight.column, "--weight");
        const auto first = spells ? named(input.begin, "--begin") : named(input.time, "--time");
        const auto last = named(input.end, "--end");
        if (!input.state.empty()) states = reader.columns(input.state, "--state");
        taken.insert(taken.end(), states.begin(), states.end());

        ids = input.table.id.empty() ? std::vector<std::size_t>{0} : reader.columns(input.table.id, "--id");
        taken.insert(taken.end(), ids.begin(), ids.end());
        const auto next_free = [&](std::string_view option) {
            std::size_t column = 0;
            while (std::ranges::count(taken, column) > 0) ++column;
            if (column >= reader.header().size())
                throw InputError("{} has no column left for {}. Add one, or check --format.", file_name, option);
            return taken.emplace_back(column);
        };
        begin = first ? *first : next_free(spells ? "--begin" : "--time");
        end = !spells ? begin : last ? *last : next_free("--end");
        if (states.empty()) {
            states = {next_free("--state")};
            if (taken.size() < reader.header().size())
                throw InputError("{} has several columns that could hold the state. Name it with --state.", file_name);
        }
    }

    std::vector<std::size_t> ids;
    std::optional<std::size_t> weight;
    std::size_t begin = 0;
    std::size_t end = 0;
    std::vector<std::size_t> states;
};

struct Spell {
    std::uint32_t patient;
    std::int32_t begin;
    std::int32_t end;  ///< Included.
    std::uint32_t line;
};

class SpellTable {
public:
    explicit SpellTable(const SequenceInput& input) : input_(input) {}

    void read(const std::filesystem::path& file, const ReadOptions& options) {
        TableReader reader(file, options);
        const Layout layout(reader, input_, file.string());
        while (coders_.size() < layout.states.size())
            coders_.emplace_back(layout.states.size() == 1 ? input_.states : "", input_.state_case);
        if (coders_.size() != layout.states.size())
            throw InputError("{} has other channels than the files before it. List them in --state.", file.string());
        while (reader.next()) {
            Spell spell{patient_of(reader, layout), 0, 0, static_cast<std::uint32_t>(reader.line())};
            if (input_.format == SequenceFormat::spell) {
                spell.begin = read_period_number(reader, layout.begin);
                spell.end = read_period_number(reader, layout.end);
                if (spell.end < spell.begin)
                    reader.fail(layout.end, "this spell ends before it begins. Mend or remove it.");
            } else {
                spell.begin = spell.end = times_.code(reader, layout.begin);
            }
            spells_.push_back(spell);
            for (std::size_t c = 0; c < coders_.size(); ++c) {
                const std::size_t column = layout.states[c];
                codes_.push_back(static_cast<std::int16_t>(coders_[c].code(reader.cells()[column], reader, column)));
            }
        }
        file_ends_.push_back(spells_.size());
    }

    std::vector<SequenceRows> finish() {
        if (spells_.empty())
            throw InputError("{} has a header and no rows. Give rows for each patient.",
                             input_.table.files.front().string());
        shared_.periods = number_periods();
        const std::vector<std::uint32_t> order = by_patient();
        std::vector<SequenceRows> channels(coders_.size(), shared_);
        for (std::size_t c = 0; c < channels.size(); ++c) {
            channels[c].states = coders_[c].labels();
            for (auto first = order.begin(); first != order.end();) {
                const auto last = std::find_if(first, order.end(), [&](std::uint32_t row) {
                    return spells_[row].patient != spells_[*first].patient;
                });
                add_sequence({first, last}, c, channels[c]);
                first = last;
            }
        }
        return channels;
    }

private:
    std::uint32_t patient_of(TableReader& reader, const Layout& layout) {
        id_.clear();
        for (const std::size_t column : layout.ids) {
            if (reader.cells()[column].empty())
                reader.fail(column, "this row has no id. Give every row its patient's id.");
            (id_ += id_.empty() ? "" : "|") += reader.cells()[column];
        }
        const bool again = !spells_.empty() && id_ == shared_.ids[spells_.back().patient];
        const std::uint32_t patient =
            again ? spells_.back().patient : patients_.try_emplace(id_, patients_.size()).first->second;
        if (patient == shared_.ids.size()) shared_.ids.push_back(id_);
        if (layout.weight) {
            const double weight = read_weight(reader, *layout.weight);
            if (patient == shared_.weights.size()) shared_.weights.push_back(weight);
            if (shared_.weights[patient] != weight)
                reader.fail(*layout.weight, "this patient has another weight in an earlier row. Make them equal.");
        }
        return patient;
    }

    /// Turns the spells' times into periods from 0, and names those.
    std::vector<std::string> number_periods() {
        TimeCoder::Periods periods = times_.periods();
        if (input_.format == SequenceFormat::long_table) {
            for (Spell& spell : spells_) spell.begin = spell.end = periods.of_code[spell.begin];
        }
        const bool own_start = input_.align == Alignment::patient;
        std::vector<std::int32_t> starts(own_start ? shared_.ids.size() : 1, INT32_MAX);
        const auto start = [&](const Spell& spell) -> std::int32_t& { return starts[own_start ? spell.patient : 0]; };
        for (const Spell& spell : spells_) start(spell) = std::min(start(spell), spell.begin);
        std::int32_t last = 0;
        for (Spell& spell : spells_) {
            spell.begin -= start(spell);
            last = std::max(last, spell.end -= start(spell));
            if (static_cast<std::size_t>(last) >= max_periods)
                fail(spell, fmt::format(
                                "this spell ends past the limit of {} periods. Use longer periods, or --align patient.",
                                max_periods));
        }
        if (input_.format == SequenceFormat::long_table && !own_start) return std::move(periods.names);
        std::vector<std::string> names;
        for (std::int32_t t = 0; t <= last; ++t) names.push_back(std::to_string(t + (own_start ? 1 : starts[0])));
        return names;
    }

    [[nodiscard]] std::vector<std::uint32_t> by_patient() const {
        std::vector<std::uint32_t> next(shared_.ids.size() + 1);
        for (const Spell& spell : spells_) ++next[spell.patient + 1];
        std::partial_sum(next.begin(), next.end(), next.begin());
        std::vector<std::uint32_t> order(narrow<std::uint32_t>(spells_.size()));
        for (std::uint32_t row = 0; row < order.size(); ++row) order[next[spells_[row].patient]++] = row;
        return order;
    }

    void add_sequence(std::span<const std::uint32_t> rows, std::size_t channel, SequenceRows& to) const {
        std::vector<int> codes;
        for (const std::uint32_t row : rows) {
            const Spell& spell = spells_[row];
            const int code = codes_[row * coders_.size() + channel];
            if (code == StateCoder::gap) continue;
            codes.resize(std::max<std::size_t>(codes.size(), spell.end + 1), StateCoder::gap);
            for (std::int32_t t = spell.begin; t <= spell.end; ++t) {
                if (codes[t] != StateCoder::gap && codes[t] != code && to.states[codes[t]] != to.states[code]) {
                    fail(spell,
                         "an earlier row gives this patient another state in the same period (a spell includes its "
                         "end). Keep one state for each period, or give each channel a column in --state.");
                }
                codes[t] = code;
            }
        }
        if (codes.empty() && coders_.size() == 1)
            fail(spells_[rows.front()],
                 "this patient has no state in any period. Remove the rows, or give a state such as \"none\".");
        if (std::ranges::count(codes, StateCoder::gap) > 0) {
            const auto missing =
                static_cast<std::size_t>(std::ranges::find(to.states, missing_state) - to.states.begin());
            if (missing == max_states)
                fail(spells_[rows.front()],
                     "this patient's gaps need one state more than the limit. Merge two states.");
            if (missing == to.states.size()) to.states.emplace_back(missing_state);
            std::ranges::replace(codes, StateCoder::gap, static_cast<int>(missing));
        }
        to.sequences.push_back(std::vector<State>(codes.begin(), codes.end()));
    }

    [[noreturn]] void fail(const Spell& spell, std::string_view problem) const {
        const auto row = static_cast<std::size_t>(&spell - spells_.data());
        const auto& file = input_.table.files[std::ranges::upper_bound(file_ends_, row) - file_ends_.begin()];
        throw InputError("{}, line {}: {}", file.string(), spell.line, problem);
    }

    const SequenceInput& input_;
    SequenceRows shared_;  ///< What all channels have in common.
    std::unordered_map<std::string, std::uint32_t> patients_;
    std::string id_;
    TimeCoder times_;
    std::vector<StateCoder> coders_;  ///< By channel.
    std::vector<Spell> spells_;
    std::vector<std::int16_t> codes_;  ///< By spell and channel.
    std::vector<std::size_t> file_ends_;
};

}  // namespace

std::vector<SequenceRows> read_spells(const SequenceInput& input, const ReadOptions& options) {
    SpellTable table(input);
    for (const auto& file : input.table.files) table.read(file, options);
    return table.finish();
}

}  // namespace pathmine
