#include "pathmine/cluster/cases.hpp"

#include <algorithm>
#include <cmath>
#include <compare>
#include <numeric>

#include "pathmine/core/errors.hpp"
#include "pathmine/core/text.hpp"

namespace pathmine {

std::size_t count_cases(std::span<const Item> item_of_row, std::span<const double> row_weights, bool sampling) {
    if (sampling || row_weights.empty()) return item_of_row.size();
    if (std::ranges::any_of(row_weights, [](double weight) { return weight != std::floor(weight); })) {
        throw InputError(
            "patients are drawn one by one here, so frequency weights must be whole numbers. For survey or "
            "probability weights, set --weight-type sampling.");
    }
    const double total = std::accumulate(row_weights.begin(), row_weights.end(), 0.0);
    if (total > most_cases) {
        throw InputError("the frequency weights total more than the limit of {} patients. Check --weight.",
                         format_count(most_cases));
    }
    return static_cast<std::size_t>(total);
}

Weights Cases::pooled() const {
    const std::vector<std::uint32_t> none(items.back() + std::size_t{1});
    Weights weights{.units = none, .rows = none, .sampling = sampling};
    for (std::size_t i = 0; i < size(); ++i) {
        weights.units[items[i]] += units[i];
        ++weights.rows[items[i]];
    }
    weights.unit = static_cast<double>(size()) / static_cast<double>(weights.total());
    return weights;
}

Cases make_cases(std::span<const Item> item_of_row, std::span<const double> row_weights, bool sampling,
                 std::span<const Covariate> covariates) {
    const std::size_t count = count_cases(item_of_row, row_weights, sampling);
    std::vector<std::uint32_t> order = item_range(0, item_of_row.size());
    const Weights by_row = pool_weights(order, sampling ? row_weights : std::span<const double>{}, order.size());
    const auto key = [&](std::uint32_t row) { return std::pair(item_of_row[row], by_row.units[row]); };
    std::ranges::sort(order, [&](std::uint32_t a, std::uint32_t b) {
        if (key(a) != key(b)) return key(a) < key(b);
        for (const Covariate& covariate : covariates) {
            const auto comparison = std::weak_order(covariate.values[a], covariate.values[b]);
            if (std::is_neq(comparison)) return std::is_lt(comparison);
        }
        return false;
    });
    Cases cases{.items = {}, .units = {}, .rows = {}, .sampling = sampling};
    for (auto* values : {&cases.items, &cases.units, &cases.rows}) values->reserve(count);
    for (const std::uint32_t row : order) {
        const auto copies = static_cast<std::size_t>(sampling || row_weights.empty() ? 1 : row_weights[row]);
        cases.items.insert(cases.items.end(), copies, item_of_row[row]);
        cases.units.insert(cases.units.end(), copies, by_row.units[row]);
        cases.rows.insert(cases.rows.end(), copies, row);
    }
    return cases;
}

}  // namespace pathmine
