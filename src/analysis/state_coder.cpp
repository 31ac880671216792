#include "analysis/state_coder.hpp"

#include <algorithm>

#include "pathmine/core/errors.hpp"
#include "pathmine/core/text.hpp"
#include "pathmine/records/codes.hpp"
#include "table/could_be_id.hpp"

namespace pathmine {
namespace {

// Data frames write 1 as 1.0 in any column that has a gap.
std::string_view without_zero_decimals(std::string_view label) {
    const std::size_t mark = label.find_first_not_of("0123456789", label.starts_with('-') ? 1 : 0);
    const bool whole = mark > 0 && mark < label.size() - 1 && (label[mark] == '.' || label[mark] == ',') &&
                       label.find_first_not_of('0', mark + 1) == std::string_view::npos;
    return whole ? label.substr(0, mark) : label;
}

}  // namespace

bool spelt_alike(std::string_view a, std::string_view b) {
    const auto is_numeral = [](std::string_view text) { return text.find_first_not_of("0123456789.") == text.npos; };
    return !(is_numeral(a) && is_numeral(b)) && plain_code(a) == plain_code(b);
}

StateCoder::StateCoder(const std::string& declared, StateCase state_case)
    : state_case_(state_case), declared_(!declared.empty()) {
    by_letter_.fill(gap);
    if (declared_) labels_ = split(state_case == StateCase::lower ? lower_case(declared) : declared, ',');
    if (labels_.size() > max_states || std::ranges::count(labels_, "") > 0) {
        throw InputError("--states must name from 1 to {} states, with one comma between them.", max_states);
    }
}

int StateCoder::look_up(std::string_view cell, const TableReader& reader, std::size_t column) {
    auto found = by_cell_.find(cell);
    if (found == by_cell_.end()) {
        // TraMineR writes * for a gap and % past the end.
        const bool is_gap = (is_missing(cell) || cell == "*" || cell == "%") && std::ranges::count(labels_, cell) == 0;
        found = by_cell_.emplace(cell, is_gap ? gap : add(cell, reader, column)).first;
        if (cell.size() == 1)
            by_letter_[static_cast<unsigned char>(cell[0])] = static_cast<std::int16_t>(found->second);
    }
    last_cell_ = found->first;
    return last_code_ = found->second;
}

State StateCoder::missing(const TableReader& reader, std::size_t column) {
    return static_cast<State>(look_up(missing_state, reader, column));
}

int StateCoder::add(std::string_view cell, const TableReader& reader, std::size_t column) {
    const std::string label = state_case_ == StateCase::lower ? lower_case(cell) : std::string(cell);
    for (std::size_t code = 0; code < labels_.size(); ++code) {
        if (labels_[code] == label || (declared_ && labels_[code] == without_zero_decimals(label)))
            return static_cast<int>(code);
    }
    if (declared_ && label != missing_state)
        reader.fail(column, "this state is not in --states. Mend the cell, or add the state.");
    for (const std::string& known : labels_) {
        if (state_case_ != StateCase::keep && spelt_alike(known, label)) {
            reader.fail(column, fmt::format("the states \"{}\" and \"{}\" differ only in case, dots, blanks or width. "
                                            "Spell them alike (--state-case lower mends the case), or add "
                                            "--state-case keep if they are two.",
                                            unless_id(known), unless_id(label)));
        }
    }
    if (labels_.size() == max_states) {
        reader.fail(column, fmt::format("there are more than {} states, the limit. If some columns are not periods, "
                                        "name the periods with --columns FIRST:LAST.",
                                        max_states));
    }
    labels_.push_back(label);
    return static_cast<int>(labels_.size() - 1);
}

std::vector<std::string> StateCoder::labels() const {
    // Among codes such as 250.0 and 250.1, the decimals mean something.
    const bool all_whole = std::ranges::all_of(labels_, [](const std::string& label) {
        return label == missing_state ||
               without_zero_decimals(label).find_first_not_of("-0123456789") == std::string_view::npos;
    });
    std::vector<std::string> result;
    for (const std::string& label : labels_) result.emplace_back(all_whole ? without_zero_decimals(label) : label);
    return result;
}

}  // namespace pathmine
