#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <mutex>
#include <span>
#include <vector>

#include "cluster/pages.hpp"
#include "pathmine/cluster/dissimilarity.hpp"
#include "pathmine/parallel/executor.hpp"

namespace pathmine {

/// Remembers the distances between this rank's blocks of items and any others, once they have been asked for. PAM meets
/// each block with scattered candidates some ten times over, which the square tiles that `Tiles` keeps cannot serve.
class KeptStripes final : public Dissimilarity {
public:
    /// Keeps as many of this rank's blocks as fit in `bytes`.
    KeptStripes(const Dissimilarity& distances, std::uint64_t bytes, const Executor& executor);

    /// For one block.
    [[nodiscard]] static std::uint64_t stripe_bytes(std::size_t items) {
        return items * (Tile::side * sizeof(Distance) + 1);
    }

    [[nodiscard]] std::size_t size() const override { return distances_.size(); }
    [[nodiscard]] Distance bound() const override { return distances_.bound(); }
    [[nodiscard]] double unit() const override { return distances_.unit(); }

private:
    struct Stripe {
        explicit Stripe(std::size_t items) : cells(items * Tile::side * sizeof(Distance)), known(items) {}

        Pages cells;  ///< For each item, its distances to the block.
        std::vector<std::uint8_t> known;
        std::mutex lock;
    };

    /// Null unless the items are one whole block that is kept.
    [[nodiscard]] Stripe* stripe_of(std::span<const Item> items) const;
    /// Leaves `tile` with a row for each of `others`.
    void read(Stripe& stripe, std::span<const Item> block, std::span<const Item> others, Tile& tile) const;
    void compute(std::span<const Item> rows, std::span<const Item> columns, Tile& tile) const override;

    const Dissimilarity& distances_;
    const Executor& executor_;
    mutable std::deque<Stripe> stripes_;
};

}  // namespace pathmine
