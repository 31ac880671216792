#pragma once

#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include "pathmine/cluster/cases.hpp"

namespace pathmine {

/// Some items of a dissimilarity, numbered from 0.
class SubsetDistances final : public Dissimilarity {
public:
    SubsetDistances(const Dissimilarity& whole, std::vector<Item> members)
        : whole_(whole), members_(std::move(members)) {}

    [[nodiscard]] std::size_t size() const override { return members_.size(); }
    [[nodiscard]] Distance bound() const override { return whole_.bound(); }
    [[nodiscard]] double unit() const override { return whole_.unit(); }

private:
    [[nodiscard]] std::vector<Item> in_whole(std::span<const Item> items) const {
        std::vector<Item> found(items.size());
        std::ranges::transform(items, found.begin(), [&](Item item) { return members_[item]; });
        return found;
    }
    void compute(std::span<const Item> rows, std::span<const Item> columns, Tile& tile) const override {
        whole_.fill(in_whole(rows), in_whole(columns), tile);
    }

    const Dissimilarity& whole_;
    std::vector<Item> members_;
};

/// Some cases, with their items numbered afresh.
struct CaseSubset {
    Cases cases;
    std::vector<Item> members;  ///< Each new item's number in the whole.

    /// `chosen` never falls, and may repeat a case.
    CaseSubset(const Cases& whole, std::span<const std::uint32_t> chosen) {
        cases.sampling = whole.sampling;
        for (const std::uint32_t i : chosen) {
            if (members.empty() || members.back() != whole.items[i]) members.push_back(whole.items[i]);
            cases.items.push_back(static_cast<Item>(members.size() - 1));
            cases.units.push_back(whole.units[i]);
            cases.rows.push_back(whole.rows[i]);
        }
    }
};

[[nodiscard]] inline Weights weights_of(const Weights& whole, std::span<const Item> members) {
    Weights part{.units = {}, .rows = {}, .unit = whole.unit, .sampling = whole.sampling};
    for (const Item member : members) {
        part.units.push_back(whole.units[member]);
        part.rows.push_back(whole.rows[member]);
    }
    return part;
}

}  // namespace pathmine
