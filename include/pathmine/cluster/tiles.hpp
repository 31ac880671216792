#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "pathmine/cluster/dissimilarity.hpp"
#include "pathmine/parallel/executor.hpp"

namespace pathmine {

class Pages;

/// Meets each unordered pair of blocks once, in tasks of equal cost. Neighbouring blocks come first: they hold similar
/// items, which tightens bounds early.
class BlockPairs {
public:
    explicit BlockPairs(std::size_t blocks);

    [[nodiscard]] std::size_t tasks() const { return blocks_ * divide_up(blocks_ / 2 + 1, run_); }
    [[nodiscard]] std::vector<std::pair<std::size_t, std::size_t>> of(std::size_t task) const;

private:
    std::size_t blocks_;
    std::size_t run_;  ///< Pairs in a task.
};

/// Where a tile lies in the matrix.
struct TilePlace {
    std::size_t first_row;
    std::size_t first_column;

    /// A tile on the diagonal holds its pairs in both orders; any other stands for its mirror image too.
    [[nodiscard]] bool on_diagonal() const { return first_row == first_column; }
};

/// All the pairs of a dissimilarity, as tiles to sweep. Tiles may be kept, in narrow cells, on the ranks that computed
/// them; no rank ever needs them all.
class Tiles {
public:
    /// May change the tile. Runs on any thread of any rank, in no fixed order.
    using Consumer = std::function<void(const TilePlace& place, Tile& tile, std::size_t thread)>;

    Tiles(const Dissimilarity& distances, Executor& executor) : distances_(distances), executor_(executor) {}

    [[nodiscard]] const Dissimilarity& distances() const { return distances_; }
    [[nodiscard]] Executor& executor() const { return executor_; }
    [[nodiscard]] std::size_t size() const { return distances_.size(); }
    [[nodiscard]] std::size_t blocks() const { return divide_up(size(), Tile::side); }

    /// The time that one thread takes to compute a pair, from a short trial. Collective.
    [[nodiscard]] double seconds_per_pair();
    /// What each rank needs to keep all its tiles.
    [[nodiscard]] std::uint64_t bytes_to_keep_all() const;
    /// Keeps up to this much on each rank from the next sweep on. Every rank passes the same. A new amount starts
    /// afresh.
    void keep(std::uint64_t bytes);

    /// With `partial`, a checkpoint can hold the sweep half done. Collective.
    void sweep(const std::string& name, const Consumer& consume, const std::optional<PartialResult>& partial = {});

private:
    const Dissimilarity& distances_;
    Executor& executor_;
    std::optional<double> seconds_per_pair_;
    std::size_t kept_tasks_ = 0;
    std::vector<std::size_t> first_slot_;  ///< Of each kept task of this rank.
    std::shared_ptr<Pages> kept_;
    std::vector<std::uint8_t> filled_;  ///< Likewise. A resumed sweep leaves some empty.
};

}  // namespace pathmine
