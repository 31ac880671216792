#include "pathmine/records/covariates.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "pathmine/records/text_index.hpp"

namespace pathmine {
namespace {

/// A group's number, and a weight in it.
using Mark = std::pair<std::uint32_t, double>;

std::vector<double> sum_marks(std::span<const Patient> patients, const Events& events, Window window,
                              const std::vector<std::vector<Mark>>& marks_of_code) {
    std::vector<double> sums;
    std::vector<Mark> marks;
    for (const Patient patient : patients) {
        marks.clear();
        for (const Event& event : window.of(events, patient.person, patient.index))
            marks.insert(marks.end(), marks_of_code[event.code].begin(), marks_of_code[event.code].end());
        std::ranges::sort(marks);
        double sum = 0;
        for (std::size_t i = 0; i < marks.size(); ++i) {
            if (i + 1 == marks.size() || marks[i + 1].first != marks[i].first) sum += marks[i].second;
        }
        sums.push_back(sum);
    }
    return sums;
}

}  // namespace

std::vector<double> score_codes(std::span<const Patient> patients, const Events& events, Window window,
                                const CodeWeights& weights) {
    TextIndex groups;
    std::vector<std::vector<Mark>> marks(events.codes.size());
    for (std::size_t code = 0; code < marks.size(); ++code) {
        for (std::size_t row = 0; row < weights.codes.size(); ++row) {
            if (weights.codes[row].matches(events.codes[code]))
                marks[code].emplace_back(groups.add(weights.groups[row].name), weights.groups[row].weight);
        }
    }
    return sum_marks(patients, events, window, marks);
}

std::vector<double> count_codes(std::span<const Patient> patients, const Events& events, Window window,
                                std::size_t code_length) {
    TextIndex groups;
    std::vector<std::vector<Mark>> marks;
    for (const std::string_view code : events.codes)
        marks.push_back({{groups.add(code_length == 0 ? code : code.substr(0, code_length)), 1}});
    return sum_marks(patients, events, window, marks);
}

std::vector<double> count_days(std::span<const Patient> patients, const Events& events, Window window) {
    std::vector<double> counts;
    for (const Patient patient : patients)
        counts.push_back(static_cast<double>(distinct_days(window.of(events, patient.person, patient.index))));
    return counts;
}

std::string band_of(double value, std::span<const double> cuts) {
    if (std::isnan(value)) return "";
    const auto above = std::ranges::upper_bound(cuts, value);
    if (above == cuts.begin()) return fmt::format("<{}", cuts.front());
    return above == cuts.end() ? fmt::format("{}+", cuts.back()) : fmt::format("{} to <{}", *(above - 1), *above);
}

}  // namespace pathmine
