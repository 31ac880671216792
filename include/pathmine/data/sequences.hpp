#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

namespace pathmine {

/// A place in the alphabet.
using State = std::uint8_t;
using Sequence = std::span<const State>;

inline constexpr std::size_t max_states = 256;
inline constexpr std::size_t max_periods = 20'000;

/// The state of a gap inside a sequence.
inline constexpr std::string_view missing_state = "missing";

/// Sequences of any lengths, end to end.
struct SequenceList {
    std::vector<State> cells;
    std::vector<std::uint64_t> starts = {0};

    [[nodiscard]] std::size_t size() const { return starts.size() - 1; }
    [[nodiscard]] Sequence operator[](std::size_t i) const {
        return {cells.data() + starts[i], cells.data() + starts[i + 1]};
    }
    [[nodiscard]] std::size_t longest() const;
    [[nodiscard]] bool equal_lengths() const { return cells.size() == size() * longest(); }
    void push_back(Sequence sequence);

    auto fields() { return std::tie(cells, starts); }
};

/// Patients' sequences as they were read or built: a row each, with states numbered in any order.
struct SequenceRows {
    std::vector<std::string> ids;
    std::vector<std::string> states;
    std::vector<std::string> periods;
    SequenceList sequences;       ///< None is empty.
    std::vector<double> weights;  ///< Positive; empty if all are 1.
};

/// A cohort's sequences in canonical form, which does not depend on the order of the rows.
struct Sequences {
    std::vector<std::string> states;  ///< In the order of `label_less`.
    std::vector<std::string> periods;
    SequenceList distinct;                 ///< In dictionary order.
    std::vector<double> distinct_weights;  ///< The total weight of each.

    // By patient, in the input's order.
    std::vector<std::string> ids;     ///< Only the coordinator needs them.
    std::vector<std::uint32_t> leaf;  ///< The place of the patient's sequence in `distinct`.
    std::vector<double> weights;      ///< Empty if all are 1.

    [[nodiscard]] std::size_t patients() const { return leaf.size(); }
    [[nodiscard]] std::optional<State> find_state(std::string_view label) const;

    auto fields() { return std::tie(states, periods, distinct, distinct_weights, leaf, weights); }
};

/// States with equal labels become one.
[[nodiscard]] Sequences make_sequences(SequenceRows rows);

}  // namespace pathmine
