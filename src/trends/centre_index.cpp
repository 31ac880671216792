#include "trends/centre_index.hpp"

#include <algorithm>
#include <array>

#include "pathmine/core/checked.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "trends/centre_index.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace pathmine::trends::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// One centre a lane. Returns whether any product is above the threshold.
bool block_products(const float* block, std::span<const float> own, float threshold, std::span<float> products) {
    constexpr std::size_t vectors = 8;
    const hn::CappedTag<float, 8> d;
    const std::size_t lanes = hn::Lanes(d);
    auto largest = hn::Set(d, threshold);
    for (std::size_t first = 0; first < products.size(); first += vectors * lanes) {
        hn::Vec<decltype(d)> sums[vectors];
        for (auto& sum : sums) sum = hn::Zero(d);
        for (std::size_t t = 0; t < own.size(); ++t) {
            const float* cells = block + t * products.size() + first;
            for (std::size_t v = 0; v < vectors; ++v)
                sums[v] = hn::MulAdd(hn::Set(d, own[t]), hn::LoadU(d, cells + v * lanes), sums[v]);
        }
        for (std::size_t v = 0; v < vectors; ++v) {
            hn::StoreU(sums[v], d, &products[first + v * lanes]);
            largest = hn::Max(largest, sums[v]);
        }
    }
    return !hn::AllFalse(d, hn::Gt(largest, hn::Set(d, threshold)));
}

}  // namespace pathmine::trends::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pathmine::trends {

HWY_EXPORT(block_products);

constexpr std::size_t block_slots = 64;

std::size_t CentreIndex::cell(std::size_t slot, std::size_t period) const {
    return (slot / block_slots * periods_ + period) * block_slots + slot % block_slots;
}

void CentreIndex::insert(std::size_t key, std::span<const double> direction) {
    const std::size_t slot = key_of_.size();
    key_of_.push_back(key);
    slot_of_.resize(std::max(slot_of_.size(), key + 1));
    slot_of_[key] = slot;
    cells_.resize(round_up(slot + 1, block_slots) * periods_);
    for (std::size_t t = 0; t < periods_; ++t) cells_[cell(slot, t)] = static_cast<float>(direction[t]);
}

void CentreIndex::erase(std::size_t key) {
    const std::size_t slot = slot_of_[key];
    for (std::size_t t = 0; t < periods_; ++t) cells_[cell(slot, t)] = cells_[cell(key_of_.size() - 1, t)];
    key_of_[slot] = key_of_.back();
    slot_of_[key_of_[slot]] = slot;
    key_of_.pop_back();
}

void CentreIndex::find(std::size_t key, double threshold, std::vector<Match>& matches) const {
    matches.clear();
    std::vector<float> own(periods_);
    for (std::size_t t = 0; t < periods_; ++t) own[t] = cells_[cell(slot_of_[key], t)];
    // Rank correlations can equal the threshold exactly, and rounding must not lift them above it.
    const auto least = static_cast<float>(threshold + 1e-6);
    std::array<float, block_slots> products{};
    for (std::size_t first = 0; first < key_of_.size(); first += block_slots) {
        if (!HWY_DYNAMIC_DISPATCH(block_products)(&cells_[cell(first, 0)], own, least, products)) continue;
        for (std::size_t i = 0; i < std::min(block_slots, key_of_.size() - first); ++i) {
            if (products[i] > least && key_of_[first + i] != key) matches.push_back({products[i], key_of_[first + i]});
        }
    }
}

}  // namespace pathmine::trends
#endif
