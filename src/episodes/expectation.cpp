#include "episodes/expectation.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "episodes/kernels.hpp"

namespace pathmine::mixture {
namespace {

/// The finest unit that cannot overflow: a variable's standardised squares sum to less than its number of values.
double finest_unit(const EpisodeGrid& grid) {
    return std::ldexp(1.0, 62 - static_cast<int>(std::bit_width(grid.episodes() * grid.scale.window.bins())));
}

std::uint64_t wrapped(double value) {
    return static_cast<std::uint64_t>(static_cast<std::int64_t>(value));
}

}  // namespace

Expectation::Expectation(const EpisodeGrid& grid, std::size_t k, Executor& executor)
    : grid_(grid),
      executor_(executor),
      k_(k),
      stride_(stride_of(k)),
      squares_at_(2 * stride_ * grid.scale.cells()),
      sizes_at_(squares_at_ + stride_ * grid.scale.variables()),
      likelihood_at_(sizes_at_ + stride_),
      unit_(finest_unit(grid)),
      workspaces_(executor.threads()) {
    for (Workspace& workspace : workspaces_)
        workspace.shares = hwy::AllocateAligned<double>(episodes_per_block * stride_);
}

void Expectation::update(const Mixture& mixture) {
    const Densities densities(mixture, grid_.scale.window.bins());
    add_blocks([&](std::size_t block, double* shares, double* log_likelihoods) {
        find_shares(grid_, block, densities, shares, log_likelihoods);
    });
}

void Expectation::assign(std::span<const std::uint32_t> labels) {
    add_blocks([&](std::size_t block, double* shares, double*) {
        std::fill_n(shares, episodes_per_block * stride_, 0.0);
        for (std::size_t row = 0; row < rows_in_block(block, labels.size()); ++row) {
            const std::uint32_t label = labels[block * episodes_per_block + row];
            if (label < k_) shares[row * stride_ + label] = 1;
        }
    });
}

double Expectation::log_likelihood() const {
    return real(likelihood_at_) * unit_ + real(likelihood_at_ + 1);
}

void Expectation::add_blocks(const Sharer& share_out) {
    for (Workspace& workspace : workspaces_) workspace.sums.assign(likelihood_at_ + 2, 0);
    executor_.for_each(block_job("Fitting the mixture", grid_.blocks), [&](std::size_t block, std::size_t thread) {
        add_block(block, share_out, workspaces_[thread]);
    });
    std::vector<std::uint64_t>& totals = workspaces_.front().sums;
    for (const Workspace& workspace : std::span(workspaces_).subspan(1))
        std::ranges::transform(totals, workspace.sums, totals.begin(), std::plus{});
    executor_.sum(totals);
}

void Expectation::add_block(std::size_t block, const Sharer& share_out, Workspace& workspace) const {
    double* shares = workspace.shares.get();
    std::array<double, episodes_per_block> log_likelihoods{};
    share_out(block, shares, log_likelihoods.data());

    double log_likelihood = 0;
    std::vector<double> sizes(stride_);
    for (std::size_t row = 0; row < rows_in_block(block, grid_.episodes()); ++row) {
        const std::span of_row(shares + row * stride_, stride_);
        if (grid_.training[block * episodes_per_block + row] == 0) {
            std::ranges::fill(of_row, 0.0);
            continue;
        }
        log_likelihood += log_likelihoods[row];
        std::ranges::transform(sizes, of_row, sizes.begin(), std::plus{});
    }
    std::uint64_t* sums = workspace.sums.data();
    for (std::size_t c = 0; c < k_; ++c) sums[sizes_at_ + c] += wrapped(sizes[c] * unit_);
    const double whole = std::floor(log_likelihood);
    sums[likelihood_at_] += wrapped(whole);
    sums[likelihood_at_ + 1] += wrapped((log_likelihood - whole) * unit_);
    add_moments(grid_, block, shares, {stride_, unit_, sums, sums + squares_at_});
}

}  // namespace pathmine::mixture
