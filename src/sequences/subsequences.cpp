#include "sequences/subsequences.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "pathmine/core/errors.hpp"

namespace pathmine {
namespace {

constexpr double fewest_units = 1000;
constexpr double largest_square = 1e300;
constexpr double largest_float_square = 5e76;

}  // namespace

Subsequences::Subsequences(const SequenceList& sequences, std::optional<double> tpow, Form form)
    : products_(sequences, tpow), form_(form), squares_(sequences.size()) {
    for (Item i = 0; i < squares_.size(); ++i) {
        products_.compute({&i, 1}, {&i, 1}, [&](std::size_t, std::size_t, auto own) { squares_[i] = own.front(); });
        if (!(squares_[i] <= (form == Form::float_bits ? largest_float_square : largest_square))) {
            throw InputError(
                "these sequences have too many subsequences to count: the limit is about 127 periods for nms or spells "
                "for svrspell, and 500 with --normalize. Use longer periods, or --metric lcs or omspell.");
        }
    }
    if (form == Form::float_bits) return;
    const double largest = form == Form::cosine ? 1 : std::sqrt(2 * std::ranges::max(squares_));
    scale_ = std::ldexp(1.0, std::ilogb(distance_limit / largest));
    if (form == Form::whole && any_closer_than(fewest_units / scale_)) {
        throw InputError(
            "with this metric some distances are below a millionth of the largest possible one, {:.1e}, and would be "
            "lost in rounding. Add --normalize, or use --metric lcs or omspell.",
            largest);
    }
}

double Subsequences::distance(Item a, Item b, double product) const {
    const double square = std::max(0.0, (squares_[a] + squares_[b]) - 2 * product);
    if (form_ != Form::cosine || square == 0) return std::sqrt(square);
    return std::max(0.0, 1 - product / (std::sqrt(squares_[a]) * std::sqrt(squares_[b])));
}

// Two vectors are at least as far apart as their lengths, so only those of nearly one length need a look.
bool Subsequences::any_closer_than(double least) const {
    constexpr std::size_t block = 16;
    const auto length = [&](Item item) { return std::sqrt(squares_[item]); };
    std::vector<Item> order = item_range(0, size());
    std::ranges::sort(order, {}, length);
    bool found = false;
    for (std::span<const Item> rest = order; !rest.empty() && !found;) {
        const std::span<const Item> rows = rest.first(std::min(block, rest.size()));
        const std::span<const Item> columns(rest.begin(),
                                            std::ranges::upper_bound(rest, length(rows.back()) + least, {}, length));
        products_.compute(rows, columns, [&](std::size_t r, std::size_t first, std::span<const double> products) {
            for (std::size_t c = 0; c < products.size(); ++c) {
                const double value = distance(rows[r], columns[first + c], products[c]);
                found = found || (value > 0 && value < least);
            }
        });
        rest = rest.subspan(rows.size());
    }
    return found;
}

void Subsequences::compute(std::span<const Item> rows, std::span<const Item> columns, Tile& tile) const {
    products_.tokens.fill_by_length(columns, tile, [&](std::span<const Item> sorted) {
        products_.compute(rows, sorted, [&](std::size_t r, std::size_t first, std::span<const double> products) {
            for (std::size_t c = 0; c < products.size(); ++c) {
                const double value = distance(rows[r], sorted[first + c], products[c]);
                tile[r][first + c] = form_ == Form::float_bits ? std::bit_cast<Distance>(static_cast<float>(value))
                                                               : (static_cast<Distance>(2 * scale_ * value) + 1) / 2;
            }
        });
    });
}

}  // namespace pathmine
