#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "cluster/neighbours.hpp"

namespace pathmine {

/// One rank's lists, by position among the roots. Any bound is valid, so a full list is cut at a rough quantile.
class Lists {
public:
    Lists(const Forest& forest, std::size_t count)
        : forest_(forest),
          count_(count),
          lists_(forest.root_count()),
          limits_(forest.root_count(), std::numeric_limits<double>::infinity()) {}

    /// No higher link can enter a list.
    [[nodiscard]] std::span<const double> limits() const { return limits_; }

    void offer(std::size_t position, const Link& link) {
        if (link.height > limits_[position]) return;
        Neighbours& list = lists_[position];
        if (!forest_.nearer(link, list.bound)) return;
        if (list.links.capacity() < count_) list.links.reserve(count_);
        list.links.push_back(link);
        if (list.links.size() == count_) trim(position);
    }

    void offer_to_both(std::size_t own, std::size_t other, Link link) {
        offer(own, link);
        link.other = std::exchange(link.own, Node{link.other});
        offer(other, link);
    }

    /// Lists come together at their owners and go from there to the coordinator, a few at a time. The other ranks keep
    /// their bounds.
    PartialResult partial(Executor& executor) {
        const auto gather = [this, &executor] {
            const std::size_t step = std::max(executor.ranks(), (1U << 17U) / count_);
            for (std::size_t first = 0; executor.ranks() > 1 && first < lists_.size(); first += step) {
                join_ranks(first, std::min(lists_.size(), first + step), executor);
            }
        };
        const auto transfer = [this](Archive& archive) {
            for (std::size_t at = 0; at < lists_.size(); ++at) {
                archive(lists_[at]);
                if (archive.is_reading()) adopt(at);
            }
        };
        return {gather, transfer};
    }

    std::vector<Neighbours> collect(Executor& executor) && {
        partial(executor).gather();
        return executor.is_coordinator() ? std::move(lists_) : std::vector<Neighbours>{};
    }

private:
    /// Makes a list from another rank or an earlier run fit this one.
    void adopt(std::size_t position) {
        limits_[position] = lists_[position].bound.height * (1 + slack);
        while (lists_[position].links.size() >= count_) trim(position);
    }

    void trim(std::size_t position) {
        const std::vector<Link>& links = lists_[position].links;
        std::array<const Link*, 9> sample{};
        const std::size_t size = std::min(sample.size(), links.size());
        for (std::size_t i = 0; i < size; ++i) sample[i] = &links[i * links.size() / size];
        auto* const cut = sample.begin() + size * 2 / 3;
        std::nth_element(sample.begin(), cut, sample.begin() + size,
                         [&](const Link* a, const Link* b) { return forest_.nearer(*a, *b); });
        lower_bound_to(position, **cut);
    }

    void lower_bound_to(std::size_t position, Link bound) {
        Neighbours& list = lists_[position];
        list.bound = bound;
        limits_[position] = bound.height * (1 + slack);
        std::size_t kept = 0;
        for (const Link& link : list.links) {
            const bool tied = std::abs(link.height - bound.height) <= bound.height * slack;
            const bool stays = tied ? forest_.nearer(link, bound) : link.height < bound.height;
            list.links[kept] = link;  // Without a branch, which would be a coin toss.
            kept += stays ? 1 : 0;
        }
        list.links.resize(kept);
    }

    void join_ranks(std::size_t first, std::size_t end, Executor& executor) {
        const std::size_t ranks = executor.ranks();
        std::vector<std::vector<Neighbours>> outgoing(ranks);
        for (std::size_t at = first; at < end; ++at) {
            if ((at - first) % ranks != executor.rank())
                outgoing[(at - first) % ranks].push_back(std::move(lists_[at]));
        }
        const auto incoming = executor.exchange(std::move(outgoing));
        std::vector<Neighbours> owned(divide_up(end - std::min(end, first + executor.rank()), ranks));
        executor.for_each_here(owned.size(), [&](std::size_t i, std::size_t) {
            const std::size_t at = first + executor.rank() + i * ranks;
            for (const std::vector<Neighbours>& of_rank : incoming) {
                if (of_rank.empty()) continue;
                const Link& bound = of_rank[i].bound;
                if (bound.own != no_node && forest_.nearer(bound, lists_[at].bound)) lower_bound_to(at, bound);
                for (const Link& link : of_rank[i].links) offer(at, link);
            }
            owned[i] = std::move(lists_[at]);
        });
        auto gathered = executor.gather(std::move(owned));
        for (std::size_t at = first; at < end && executor.is_coordinator(); ++at) {
            lists_[at] = std::move(gathered[(at - first) % ranks][(at - first) / ranks]);
            adopt(at);
        }
    }

    const Forest& forest_;
    std::size_t count_;
    std::vector<Neighbours> lists_;
    std::vector<double> limits_;
};

}  // namespace pathmine
