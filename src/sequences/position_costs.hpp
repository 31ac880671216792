#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "pathmine/cluster/dissimilarity.hpp"
#include "pathmine/sequences/costs.hpp"

namespace pathmine {

template <class Cell>
struct PositionTable {
    SequenceList sequences;
    std::size_t states;
    std::size_t period_stride;  ///< 0 if all periods have the same costs.
    std::vector<Cell> costs;    ///< By period and two states.
    double scale = 1;           ///< From a distance to its whole number.
};

/// Hamming distances with costs, between sequences of one length.
class PositionCosts final : public Dissimilarity {
public:
    /// `costs` holds one matrix, or one for each period.
    PositionCosts(SequenceList sequences, std::span<const Costs> costs);

    [[nodiscard]] std::size_t size() const override { return table_.sequences.size(); }
    /// The sum of each period's largest cost.
    [[nodiscard]] Distance bound() const override { return bound_; }
    [[nodiscard]] double unit() const override { return 1 / table_.scale; }

private:
    void compute(std::span<const Item> rows, std::span<const Item> columns, Tile& tile) const override;

    PositionTable<std::int32_t> table_;
    Distance bound_ = 0;
};

/// The square roots of such sums. Their terms may differ by many orders of magnitude, so they are added as doubles.
class RootOfPositionCosts final : public Dissimilarity {
public:
    RootOfPositionCosts(SequenceList sequences, std::span<const Costs> costs);

    [[nodiscard]] std::size_t size() const override { return table_.sequences.size(); }
    [[nodiscard]] Distance bound() const override { return distance_limit; }
    [[nodiscard]] double unit() const override { return 1 / table_.scale; }

private:
    void compute(std::span<const Item> rows, std::span<const Item> columns, Tile& tile) const override;

    PositionTable<double> table_;
};

/// All at the greatest length, with the state `filler` after their ends. @throws InputError if that is no State.
[[nodiscard]] SequenceList padded(const SequenceList& sequences, std::size_t filler);

/// @throws InputError if a cost matrix for each period would take too much memory.
void check_costs_by_period(std::size_t periods, std::size_t states);

}  // namespace pathmine
