#pragma once

#include <hwy/aligned_allocator.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "pathmine/episodes/mixture.hpp"

namespace pathmine::mixture {

/// The E step: sufficient statistics of a grid's training episodes. Floating-point sums stay within a block, and
/// blocks are added as integers, whose order does not matter. One collective sum then joins the ranks.
class Expectation {
public:
    Expectation(const EpisodeGrid& grid, std::size_t k, Executor& executor);

    /// Shares the episodes out by their posterior probabilities. Collective.
    void update(const Mixture& mixture);
    /// Gives each episode wholly to its label, or to no cluster if that is k or more. Collective.
    void assign(std::span<const std::uint32_t> labels);

    [[nodiscard]] double episodes(std::size_t cluster) const { return real(sizes_at_ + cluster); }
    [[nodiscard]] double count(std::size_t cell, std::size_t cluster) const {
        return real(2 * stride_ * cell + cluster);
    }
    [[nodiscard]] double sum(std::size_t cell, std::size_t cluster) const { return count(cell, stride_ + cluster); }
    [[nodiscard]] double squares(std::size_t variable, std::size_t cluster) const {
        return real(squares_at_ + stride_ * variable + cluster);
    }
    [[nodiscard]] double log_likelihood() const;

private:
    struct Workspace {
        hwy::AlignedFreeUniquePtr<double[]> shares;
        std::vector<std::uint64_t> sums;
    };
    using Sharer = std::function<void(std::size_t block, double* shares, double* log_likelihoods)>;

    void add_blocks(const Sharer& share_out);
    void add_block(std::size_t block, const Sharer& share_out, Workspace& workspace) const;
    [[nodiscard]] double real(std::size_t at) const {
        return static_cast<double>(static_cast<std::int64_t>(workspaces_.front().sums[at])) / unit_;
    }

    const EpisodeGrid& grid_;
    Executor& executor_;
    std::size_t k_;
    std::size_t stride_;
    std::size_t squares_at_;
    std::size_t sizes_at_;
    std::size_t likelihood_at_;  ///< Its whole part, then its fraction.
    double unit_;
    std::vector<Workspace> workspaces_;  ///< One for each thread. The first ends up with the totals.
};

}  // namespace pathmine::mixture
