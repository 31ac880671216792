#include "sequences/gains.hpp"

#include <algorithm>
#include <cmath>

#include "pathmine/core/errors.hpp"

namespace pathmine {
namespace {

constexpr std::size_t most_tabulated = 1U << 22U;
/// Kinds of token in a sequence, times its length. A kernel holds a vector for each.
constexpr std::size_t most_in_profile = 1U << 23U;
/// Costs that must be rounded get at least this many steps up to the largest substitution cost.
constexpr double fewest_steps = 256;

}  // namespace

Gains::Gains(const SequenceList& sequences, EditCosts edit_costs)
    : tokens(sequences, edit_costs.reading), planes(edit_costs.local_indel ? 3 : 1), costs_(std::move(edit_costs)) {
    const std::size_t count = tokens.elements.size();
    const std::size_t longest = tokens.bytes.longest() / sizeof(Token);
    if (std::min(count, tokens.most_runs) * planes * longest > most_in_profile) {
        throw InputError(
            "these sequences are too long and too varied for this metric. Use fewer states or longer periods, or "
            "--metric om.");
    }
    for (const Element element : tokens.elements) indels_.push_back(costs_.indel(element));
    if (count * row_size() <= most_tabulated) table_.resize(count * row_size());
    choose_scale();
    for (const double indel : indels_) whole_indels_.push_back(whole(indel));
    for (std::size_t i = 0; i < table_.size(); ++i)
        table_[i] = gain(static_cast<Token>(i / row_size()), static_cast<std::uint32_t>(i % row_size()));

    all_indels.resize(tokens.size());
    for (Item i = 0; i < tokens.size(); ++i) {
        for (std::size_t t = 0; t < tokens.length(i); ++t) all_indels[i] += whole_indels_[tokens.at(i, t)];
    }
    largest_total = 2 * std::ranges::max(all_indels);

    const Distance most = 2 * std::ranges::max(whole_indels_);
    while (costs_.stiffness > 0 && losses.size() <= longest && (losses.size() < 2 || losses.back() < most))
        losses.push_back(std::min(most, whole(costs_.stiffness * static_cast<double>(losses.size()))));
}

std::vector<double> Gains::all_costs() const {
    std::vector<double> values = indels_;
    values.push_back(costs_.stiffness);
    for (const Element a : tokens.elements) {
        for (const Element b : tokens.elements) {
            if (const double cost = costs_.substitution(a, b); std::isfinite(cost)) values.push_back(cost);
            if (costs_.local_indel) values.push_back(costs_.local_indel(a, b));
        }
    }
    return values;
}

void Gains::choose_scale() {
    double largest = 0;
    for (Item i = 0; i < tokens.size(); ++i) {
        double total = 0;
        for (std::size_t t = 0; t < tokens.length(i); ++t) total += indels_[tokens.at(i, t)];
        largest = std::max(largest, 2 * total);
    }
    const auto limit = static_cast<double>(distance_limit - tokens.bytes.longest());  // Leaves room for rounding.
    const std::vector<double> values = table_.empty() ? std::vector<double>{} : all_costs();
    scale = table_.empty() && largest > 0 ? std::ldexp(1.0, std::ilogb(limit / largest))
                                          : whole_number_scale(values, largest, limit);
    const auto is_whole = [&](double cost) {
        return std::abs(std::remainder(cost * scale, 1)) <= 1e-13 * cost * scale;
    };
    if (costs_.largest_cost > 0 && costs_.largest_cost * scale < fewest_steps &&
        (values.empty() || !std::ranges::all_of(values, is_whole))) {
        throw InputError(
            "insertions and deletions cost so much here that the substitution costs would be lost in rounding. Lower "
            "--indel, or the metric's other parameters.");
    }
}

Distance Gains::whole(double cost) const {
    return static_cast<Distance>(std::lround(std::min<double>(cost * scale, distance_limit)));
}

Distance Gains::gain(Token token, std::uint32_t at) const {
    const std::size_t other = at / planes;
    if (other == padding()) return 0;
    const Element a = tokens.elements[token];
    const Element b = tokens.elements[other];
    const auto saved = [&](Distance indels, double cost) { return indels - std::min(indels, whole(cost)); };
    if (at % planes == 1) return saved(whole_indels_[token], costs_.local_indel(a, b));
    if (at % planes == 2) return saved(whole_indels_[other], costs_.local_indel(b, a));
    return saved(whole_indels_[token] + whole_indels_[other], costs_.substitution(a, b));
}

const Distance* Gains::row(Token token, std::span<const std::uint32_t> places, std::vector<Distance>& scratch) const {
    if (!table_.empty()) return &table_[token * row_size()];
    constexpr Distance unknown = UINT32_MAX;
    scratch.resize(row_size());
    for (const std::uint32_t at : places) scratch[at] = unknown;
    for (const std::uint32_t at : places) {
        if (scratch[at] == unknown) scratch[at] = gain(token, at);
    }
    return scratch.data();
}

}  // namespace pathmine
