#include "cluster/kept_stripes.hpp"

#include <algorithm>

#include "cluster/tile_kernels.hpp"

namespace pathmine {

KeptStripes::KeptStripes(const Dissimilarity& distances, std::uint64_t bytes, const Executor& executor)
    : distances_(distances), executor_(executor) {
    const std::size_t items = distances.size();
    const std::size_t own = divide_up(divide_up(items, Tile::side), executor.ranks());
    while (stripes_.size() < std::min<std::uint64_t>(own, bytes / stripe_bytes(items))) stripes_.emplace_back(items);
}

KeptStripes::Stripe* KeptStripes::stripe_of(std::span<const Item> items) const {
    const std::size_t block = items.front() / Tile::side;
    const std::size_t place = block / executor_.ranks();
    if (!executor_.owns(block) || place >= stripes_.size()) return nullptr;
    const std::size_t first = block * Tile::side;
    const bool whole = std::ranges::equal(items, item_range(first, std::min(Tile::side, size() - first)));
    return whole ? &stripes_[place] : nullptr;
}

void KeptStripes::read(Stripe& stripe, std::span<const Item> block, std::span<const Item> others, Tile& tile) const {
    const std::scoped_lock lock(stripe.lock);
    const auto kept = [&](Item item) { return stripe.cells.as<Distance>() + item * Tile::side; };
    std::vector<Item> missing;
    std::ranges::copy_if(others, std::back_inserter(missing), [&](Item item) { return stripe.known[item] == 0; });
    if (!missing.empty()) {
        thread_local Tile fresh;
        distances_.fill(block, missing, fresh);  // As rows, the block's items share their prefixes.
        transpose_tile(fresh, tile);
        for (std::size_t m = 0; m < missing.size(); ++m) {
            std::copy_n(tile[m], block.size(), kept(missing[m]));
            stripe.known[missing[m]] = 1;
        }
    }
    tile.resize(others.size(), block.size());
    for (std::size_t r = 0; r < others.size(); ++r) std::copy_n(kept(others[r]), block.size(), tile[r]);
}

void KeptStripes::compute(std::span<const Item> rows, std::span<const Item> columns, Tile& tile) const {
    if (Stripe* stripe = stripe_of(columns)) return read(*stripe, columns, rows, tile);
    Stripe* stripe = stripe_of(rows);
    if (stripe == nullptr) return distances_.fill(rows, columns, tile);
    thread_local Tile mirror;
    read(*stripe, rows, columns, mirror);
    transpose_tile(mirror, tile);
}

}  // namespace pathmine
