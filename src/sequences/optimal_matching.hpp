#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "pathmine/cluster/dissimilarity.hpp"
#include "pathmine/sequences/costs.hpp"

namespace pathmine {

/// Optimal matching as a search for the greatest gain: deleting one sequence and inserting the other is always
/// possible, and aligning two states saves their indels less their substitution. A cell then takes one addition and two
/// maxima, and padding, which gains nothing, needs no mask.
struct Gains {
    const SequenceList& sequences;
    std::size_t states;
    std::vector<Distance> of_pair;     ///< By two states.
    std::vector<Distance> all_indels;  ///< By sequence.
    Distance largest_total;            ///< Decides how narrow the lanes can be.
};

class OptimalMatching final : public Dissimilarity {
public:
    /// `indels` holds each state's cost of insertion or deletion.
    OptimalMatching(const SequenceList& sequences, const Costs& costs, std::span<const double> indels);

    [[nodiscard]] std::size_t size() const override { return gains_.sequences.size(); }
    [[nodiscard]] Distance bound() const override { return bound_; }
    [[nodiscard]] double unit() const override { return 1 / scale_; }

private:
    void compute(std::span<const Item> rows, std::span<const Item> columns, Tile& tile) const override;

    Gains gains_;
    Distance bound_ = 0;
    double scale_ = 1;
};

}  // namespace pathmine
