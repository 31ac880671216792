#include "pathmine/data/series.hpp"

#include <algorithm>
#include <cmath>

namespace pathmine {
namespace {

constexpr auto is_gap = [](double value) { return std::isnan(value); };

}  // namespace

std::size_t Series::observed(std::size_t area) const {
    return times.size() - std::ranges::count_if((*this)[area], is_gap);
}

bool Series::same_gaps(std::size_t a, std::size_t b) const {
    return std::ranges::equal((*this)[a], (*this)[b], {}, is_gap, is_gap);
}

double Series::usual_step() const {
    std::vector<double> steps;
    for (std::size_t t = 1; t < times.size(); ++t) steps.push_back(times[t] - times[t - 1]);
    std::ranges::sort(steps);
    return steps.empty() ? 1 : steps[(steps.size() - 1) / 2];
}

void sort_canonically(const Series& series, std::vector<std::size_t>& areas) {
    std::vector<std::size_t> observed(series.size());
    for (const std::size_t area : areas) observed[area] = series.observed(area);
    std::ranges::stable_sort(areas, [&](std::size_t a, std::size_t b) {
        if (observed[a] != observed[b]) return observed[a] < observed[b];
        const auto first = series[a];
        const auto second = series[b];
        if (observed[a] < first.size() && !series.same_gaps(a, b))
            return std::ranges::lexicographical_compare(first, second, {}, is_gap, is_gap);
        for (std::size_t t = 0; t < first.size(); ++t) {
            if (std::islessgreater(first[t], second[t])) return first[t] < second[t];
        }
        return series.ids[a] < series.ids[b];
    });
}

}  // namespace pathmine
