#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "pathmine/cluster/dissimilarity.hpp"
#include "pathmine/sequences/costs.hpp"

namespace pathmine {

/// Hamming distances with costs, between sequences of one length.
class PositionCosts final : public Dissimilarity {
public:
    struct Table {
        const SequenceList& sequences;
        std::size_t states;
        std::size_t period_stride;    ///< 0 if all periods have the same costs.
        std::vector<Distance> costs;  ///< By period and two states.
    };

    /// `costs` holds one matrix, or one for each period.
    PositionCosts(const SequenceList& sequences, std::span<const Costs> costs);

    [[nodiscard]] std::size_t size() const override { return table_.sequences.size(); }
    /// The sum of each period's largest cost.
    [[nodiscard]] Distance bound() const override { return bound_; }
    [[nodiscard]] double unit() const override { return 1 / scale_; }

private:
    void compute(std::span<const Item> rows, std::span<const Item> columns, Tile& tile) const override;

    Table table_;
    Distance bound_ = 0;
    double scale_ = 1;
};

}  // namespace pathmine
