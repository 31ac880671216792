#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "sequences/edit_costs.hpp"
#include "sequences/tokens.hpp"

namespace pathmine {

/// An edit distance as a search for the greatest gain, in whole numbers. Deleting one sequence and inserting the other
/// is always possible, and aligning two elements saves their indels less their substitution. A cell then takes one
/// addition and two maxima, and padding, which gains nothing, needs no mask.
class Gains {
public:
    /// @throws InputError if whole numbers cannot hold the costs, or one row's gains would not fit in memory.
    Gains(const SequenceList& sequences, EditCosts edit_costs);

    /// Where a row of gains has a token. Plane 0 is for aligning. With local indels, plane 1 is what deleting the row's
    /// token saves here, and plane 2 what inserting this one does.
    [[nodiscard]] std::uint32_t place(std::size_t plane, std::size_t token) const {
        return static_cast<std::uint32_t>(token * planes + plane);
    }
    [[nodiscard]] std::size_t padding() const { return tokens.elements.size(); }
    /// A token's gains, valid at least at `places`. They may be in `scratch`.
    [[nodiscard]] const Distance* row(Token token, std::span<const std::uint32_t> places,
                                      std::vector<Distance>& scratch) const;

    TokenList tokens;
    std::size_t planes;
    double scale = 1;
    std::vector<Distance> all_indels;  ///< By sequence.
    Distance largest_total = 0;        ///< Decides how narrow the lanes can be.
    /// What a substitution loses across 0, 1, 2, ... periods, up to the first loss that no gain exceeds; or empty.
    std::vector<Distance> losses;

private:
    [[nodiscard]] std::size_t row_size() const { return place(0, padding() + 1); }
    [[nodiscard]] Distance whole(double cost) const;
    [[nodiscard]] Distance gain(Token token, std::uint32_t at) const;
    [[nodiscard]] std::vector<double> all_costs() const;
    void choose_scale();

    EditCosts costs_;
    std::vector<double> indels_;  ///< By token.
    std::vector<Distance> whole_indels_;
    std::vector<Distance> table_;  ///< Every row; empty if there are too many.
};

}  // namespace pathmine
