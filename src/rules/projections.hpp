#pragma once

#include <functional>

#include "pathmine/rules/apriori.hpp"
#include "rules/shard.hpp"

namespace pathmine::rules {

/// The baskets that hold one item, the root, as a bitmap for each commoner item that forms a frequent pair with it.
/// An itemset is counted under its rarest item, so its bitmaps are far shorter than the shard.
struct Projection {
    std::size_t words = 0;
    Bitmaps bitmaps = {};
    std::vector<std::uint32_t> run_ends = {};  ///< Of the baskets of each stratum that occurs.
    std::vector<std::uint32_t> run_strata = {};
};

/// Follows the baskets that hold one itemset after another, and reuses the intersections of their shared prefix.
class Walker {
public:
    Walker(const Shard& shard, const Itemsets& itemsets);

    [[nodiscard]] Projection project(std::uint32_t root);
    void start(std::uint32_t root, const Projection& projection);
    /// To an itemset of this root, with at least two items.
    void move_to(ItemsetId id);

    /// The baskets that also hold each of `items`, which are partners of the root.
    void count_with(std::span<const std::uint32_t> items, std::uint32_t* counts);
    void count_by_stratum(std::uint32_t* counts) const;

private:
    std::span<const std::uint32_t> select_partners(std::uint32_t root);
    [[nodiscard]] const Word* bitmap(std::uint32_t item) const;
    void count_in_baskets(std::span<const std::uint32_t> items, std::uint32_t* counts);

    const Shard& shard_;
    const Itemsets& itemsets_;
    Kernels kernels_ = best_kernels();
    std::span<const std::uint32_t> holders_;
    std::span<const std::uint32_t> partners_;
    const Projection* projection_ = nullptr;
    std::vector<std::uint32_t> slot_of_;  ///< By item: its place among the partners, or no_code.
    std::vector<std::uint32_t> tally_;
    std::vector<std::uint32_t> path_;  ///< By size - 1, the prefixes whose intersections are in `stack_`.
    Bitmaps stack_;
    const Word* present_ = nullptr;
    std::uint32_t present_count_ = 0;  ///< Over all ranks, as is the root's.
    std::uint32_t root_count_ = 0;
};

/// The counts of one batch. Many patients make each count slow, and work is saved only between batches.
[[nodiscard]] inline std::size_t batch_size(const AprioriOptions& options, std::uint64_t patients) {
    return std::min<std::uint64_t>(options.batch, (1ULL << 43U) / (patients + 1));
}

/// Builds projections as they are needed, and keeps as many as fit.
class Projections {
public:
    using Visitor = std::function<void(std::size_t itemset, Walker& walker)>;

    /// `itemsets` has its pairs, and may grow.
    Projections(Shard& shard, const Itemsets& itemsets, std::uint64_t kept_bytes, Executor& executor);

    /// Visits the itemsets of one size at these places, which rise, on this rank's threads.
    void visit(std::uint32_t size, std::span<const std::uint32_t> places, const Visitor& visitor);

private:
    struct Run {
        std::uint32_t root;
        std::span<const std::uint32_t> places;
    };
    [[nodiscard]] std::vector<Run> runs_by_root(std::uint32_t size, std::span<const std::uint32_t> places) const;
    [[nodiscard]] std::uint64_t bytes_of(std::uint32_t root) const;
    void visit_runs(std::uint32_t size, std::span<const Run> runs, const Visitor& visitor);

    Shard& shard_;
    const Itemsets& itemsets_;
    Executor& executor_;
    std::uint64_t kept_limit_;
    std::uint64_t kept_bytes_ = 0;
    std::vector<Projection> of_root_;
    std::vector<Walker> walkers_;
};

}  // namespace pathmine::rules
