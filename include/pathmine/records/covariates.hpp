#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "pathmine/records/codes.hpp"
#include "pathmine/records/cohort.hpp"

namespace pathmine {

/// Codes that count once between them, such as the codes of one condition.
struct CodeGroup {
    std::string name;
    double weight = 1;
};

/// Puts each code in groups: the weight of a code that is alone in its group is simply added.
struct CodeWeights {
    std::vector<CodeList> codes;
    std::vector<CodeGroup> groups;  ///< One for each list; lists with one name form one group.
};

/// For each patient, the sum over the groups in which they have a code within the window. A group adds the greatest
/// weight among those codes, so that a severe form replaces a mild one.
[[nodiscard]] std::vector<double> score_codes(std::span<const Patient> patients, const Events& events, Window window,
                                              const CodeWeights& weights);

/// The distinct codes in the window, cut to `code_length` characters unless that is 0.
[[nodiscard]] std::vector<double> count_codes(std::span<const Patient> patients, const Events& events, Window window,
                                              std::size_t code_length);

/// The distinct days with a record in the window.
[[nodiscard]] std::vector<double> count_days(std::span<const Patient> patients, const Events& events, Window window);

/// The label of a value's band: "<25", "25 to <30" or "30+" for the rising cuts 25 and 30; "" for NaN.
[[nodiscard]] std::string band_of(double value, std::span<const double> cuts);

}  // namespace pathmine
