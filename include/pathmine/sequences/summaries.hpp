#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "pathmine/data/sequences.hpp"

// Weighted summaries of a cohort. `members` are places among its distinct sequences.
namespace pathmine {

/// Weights by row and state.
struct StateTable {
    std::size_t states = 0;
    std::vector<double> cells;

    StateTable() = default;
    StateTable(std::size_t rows, std::size_t state_count, double value = 0)
        : states(state_count), cells(rows * state_count, value) {}

    [[nodiscard]] std::size_t rows() const { return states == 0 ? 0 : cells.size() / states; }
    [[nodiscard]] std::span<double> operator[](std::size_t row) { return {&cells[row * states], states}; }
    [[nodiscard]] std::span<const double> operator[](std::size_t row) const { return {&cells[row * states], states}; }
    [[nodiscard]] double total(std::size_t row) const;
    /// The heaviest state, the first of any tie; none if the row is empty.
    [[nodiscard]] std::optional<State> mode(std::size_t row) const;
    /// Each row divided by its total; an empty row stays zero.
    [[nodiscard]] StateTable shares() const;
};

/// A row for each period. Sequences that have ended count in no state.
[[nodiscard]] StateTable state_distribution(const Sequences& sequences, std::span<const std::uint32_t> members);

/// A row for each state that is left or kept: over all steps, or the one step that starts at `period`.
[[nodiscard]] StateTable transition_counts(const Sequences& sequences, std::optional<std::size_t> period = {});

/// Up to `count` members, by falling weight.
[[nodiscard]] std::vector<std::uint32_t> most_frequent(const Sequences& sequences,
                                                       std::span<const std::uint32_t> members, std::size_t count);

}  // namespace pathmine
