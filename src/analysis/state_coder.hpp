#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "pathmine/analysis/sequence_input.hpp"

namespace pathmine {

/// Whether two labels differ only in case, dots, blanks or width, and so are likely one. 2.5 and 25 are two.
[[nodiscard]] bool spelt_alike(std::string_view a, std::string_view b);

/// Numbers the states as cells name them.
class StateCoder {
public:
    static constexpr int gap = -1;

    /// `declared` is a comma list of all states, or empty.
    StateCoder(const std::string& declared, StateCase state_case);

    /// The state in a cell of the reader's row, or `gap`.
    int code(std::string_view cell, const TableReader& reader, std::size_t column) {
        if (cell.size() == 1 && by_letter_[static_cast<unsigned char>(cell[0])] >= 0) {
            return by_letter_[static_cast<unsigned char>(cell[0])];
        }
        return cell == last_cell_ ? last_code_ : look_up(cell, reader, column);
    }
    State missing(const TableReader& reader, std::size_t column);

    /// By number. Spellings of one number, such as 1 and 1.0, get one label.
    [[nodiscard]] std::vector<std::string> labels() const;

private:
    int look_up(std::string_view cell, const TableReader& reader, std::size_t column);
    int add(std::string_view cell, const TableReader& reader, std::size_t column);

    StateCase state_case_;
    bool declared_;
    std::vector<std::string> labels_;
    std::map<std::string, int, std::less<>> by_cell_;
    std::array<std::int16_t, 256> by_letter_{};
    std::string_view last_cell_;  ///< States come in spells.
    int last_code_ = gap;
};

}  // namespace pathmine
