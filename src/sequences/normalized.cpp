#include "sequences/normalized.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sequences/normalized.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace pathmine::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// Replaces a row's distances by whole multiples of `unit`. `scale` is in the units of the raw distances.
void normalize_row(Normalization normalization, EditScale scale, double unit, double own_length,
                   std::span<const double> lengths, Distance* row) {
    const hn::ScalableTag<double> d;
    const hn::Rebind<std::int32_t, decltype(d)> whole;
    const auto indel = hn::Set(d, scale.indel);
    const auto m = hn::Set(d, own_length);
    for (std::size_t c = 0; c < lengths.size(); c += hn::Lanes(d)) {
        auto* cells = reinterpret_cast<std::int32_t*>(row + c);
        const auto raw = hn::PromoteTo(d, hn::LoadU(whole, cells));
        const auto n = hn::LoadU(d, &lengths[c]);
        const auto surplus = hn::Abs(m - n) * indel;
        const auto most = surplus + hn::Min(m, n) * hn::Set(d, scale.substitution);
        auto value = raw;
        if (normalization == Normalization::maxlength) value = raw / (indel * hn::Max(m, n));
        if (normalization == Normalization::gmean)
            value = hn::Set(d, 1) - (most - raw) / ((indel + indel) * hn::Sqrt(m * n));
        if (normalization == Normalization::maxdist) value = raw / most;
        if (normalization == Normalization::yujianbo)
            value = (raw + raw) / (raw + (surplus + hn::Min(m, n) * hn::Set(d, scale.both_indels)));
        value = hn::IfThenZeroElse(raw == hn::Zero(d), hn::Max(value, hn::Zero(d)));
        hn::StoreU(hn::DemoteTo(whole, value * hn::Set(d, 1 / unit) + hn::Set(d, 0.5)), whole, cells);
    }
}

}  // namespace pathmine::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pathmine {

HWY_EXPORT(normalize_row);

namespace {

class Normalized final : public Dissimilarity {
public:
    Normalized(std::unique_ptr<Dissimilarity> raw, const SequenceList& sequences, Normalization normalization,
               EditScale scale)
        : raw_(std::move(raw)),
          sequences_(sequences),
          normalization_(normalization),
          scale_{scale.indel / raw_->unit(), scale.substitution / raw_->unit(), scale.both_indels / raw_->unit()} {
        // Between equal lengths most normalisations divide by a constant, and a change of unit keeps every tie.
        const double per_period = normalization == Normalization::maxlength ? scale.indel : scale.substitution;
        const bool linear = normalization == Normalization::gmean ? scale.substitution == 2 * scale.indel
                                                                  : normalization != Normalization::yujianbo;
        only_unit_ = linear && sequences.equal_lengths() && per_period > 0;
        if (only_unit_) unit_ = raw_->unit() / (per_period * static_cast<double>(sequences.longest()));
    }

    [[nodiscard]] std::size_t size() const override { return raw_->size(); }
    [[nodiscard]] Distance bound() const override { return only_unit_ ? raw_->bound() : distance_limit; }
    [[nodiscard]] double unit() const override { return unit_; }

private:
    void compute(std::span<const Item> rows, std::span<const Item> columns, Tile& tile) const override {
        raw_->fill(rows, columns, tile);
        if (only_unit_) return;
        std::vector<double> lengths(round_up(columns.size(), Tile::padding), 1);
        for (std::size_t c = 0; c < columns.size(); ++c)
            lengths[c] = static_cast<double>(sequences_[columns[c]].size());
        for (std::size_t r = 0; r < rows.size(); ++r) {
            HWY_DYNAMIC_DISPATCH(normalize_row)
            (normalization_, scale_, unit_, static_cast<double>(sequences_[rows[r]].size()),
             std::span(lengths).first(columns.size()), tile[r]);
        }
    }

    std::unique_ptr<Dissimilarity> raw_;
    const SequenceList& sequences_;
    Normalization normalization_;
    EditScale scale_;
    bool only_unit_ = false;
    double unit_ = 2.5 / distance_limit;  ///< No normalised distance is above 2, but for rounding.
};

}  // namespace

std::unique_ptr<Dissimilarity> normalize(std::unique_ptr<Dissimilarity> raw, const SequenceList& sequences,
                                         Normalization normalization, EditScale scale) {
    return std::make_unique<Normalized>(std::move(raw), sequences, normalization, scale);
}

}  // namespace pathmine
#endif
