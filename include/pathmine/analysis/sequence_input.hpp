#pragma once

#include <string>

#include "pathmine/analysis/context.hpp"
#include "pathmine/analysis/wide_input.hpp"
#include "pathmine/data/sequences.hpp"

namespace pathmine {

enum class StateCase : std::uint8_t { unstated, keep, lower };

enum class SequenceFormat : std::uint8_t {
    wide,        ///< A row for each patient, and a column for each period.
    long_table,  ///< A row for each patient and period.
    spell,       ///< A row for each spell, with its first and last period.
};

/// Where a long or spell table's sequences start: at the table's first time, or at each patient's own.
enum class Alignment : std::uint8_t { table, patient };

struct SequenceInput {
    WideInput table;
    WeightInput weight;
    std::string states;
    StateCase state_case = StateCase::unstated;
    bool channels = false;  ///< Each wide table is one channel of the same patients.

    SequenceFormat format = SequenceFormat::wide;
    // Columns of long and spell tables. Several state columns are channels.
    std::string time = {};
    std::string begin = {};
    std::string end = {};
    std::string state = {};
    Alignment align = Alignment::table;
};
void declare(Settings& settings, SequenceInput& input);
/// Those of its settings that say how a table holds the states, but for `time`, which `assign` shares with episodes.
void declare_layout(Settings& settings, SequenceInput& input);

/// Reads on the coordinator, and gives every rank the cohort; only the coordinator has the ids. Trailing gaps shorten a
/// sequence, and other gaps are the state `missing`. Collective.
[[nodiscard]] Sequences read_sequences(const SequenceInput& input, Context& context);

/// The opening lines of a report on these sequences: how many there are, and what was odd about them.
[[nodiscard]] Results introduce(const Sequences& sequences, std::string title);

}  // namespace pathmine
