#include "cluster/merger.hpp"

#include <algorithm>
#include <array>

namespace pathmine {
namespace {

constexpr std::size_t clusters_at_a_time = 2048;  // Bounds the memory of their repairs.

/// Runs `action(i)` for each i below `count` on the coordinator's threads, in runs long enough to be worth a task.
template <class Action>
void for_each_index(Executor& executor, std::size_t count, const Action& action) {
    constexpr std::size_t run = 32;
    executor.for_each_here(divide_up(count, run), [&](std::size_t task, std::size_t) {
        for (std::size_t i = task * run; i < std::min(count, task * run + run); ++i) action(i);
    });
}

/// Calls `action(root, pieces)` for each present cluster that the links lead to.
template <class Action>
void for_each_target(const Forest& forest, std::span<const Link> links, const Action& action) {
    std::vector<std::uint64_t> order(links.size());
    for (std::size_t i = 0; i < links.size(); ++i) order[i] = std::uint64_t{forest.root(links[i].other)} << 32U | i;
    std::ranges::sort(order);
    std::vector<Link> pieces;
    for (std::size_t next = 0; next < order.size();) {
        const auto target = static_cast<Node>(order[next] >> 32U);
        pieces.clear();
        for (; next < order.size() && order[next] >> 32U == target; ++next)
            pieces.push_back(links[order[next] & UINT32_MAX]);
        action(target, std::span(pieces));
    }
}

Sum sum_of(const Forest& forest, std::span<const Link> pieces) {
    Sum sum = forest.empty<Sum>();
    for (const Link& piece : pieces) sum = forest.join(sum, piece.sum);
    return sum;
}

bool pieces_suffice(const Forest& forest, Gap block, std::span<const Link> pieces) {
    std::uint64_t pairs = 0;
    for (const Link& piece : pieces) pairs += forest.size(piece.own) * forest.size(piece.other);
    return pairs == forest.size(block.own) * forest.size(block.other);
}

}  // namespace

Merger::Merger(Forest& forest, std::vector<Neighbours> lists, Executor& executor)
    : forest_(forest), executor_(executor), list_of_(2 * forest.items()), open_(forest.roots()), waiting_(open_) {
    lists_.reserve(lists.size());
    for (Neighbours& list : lists) {
        list_of_[open_[lists_.size()]] = static_cast<std::uint32_t>(lists_.size());
        lists_.push_back({.links = std::move(list.links), .bound = list.bound, .nearest = {}});
    }
}

bool Merger::is_whole(Node node, const Link& link) const {
    return link.own == node && forest_.is_root(link.other);
}

bool Merger::within_bounds(const List& list, const Link& link) const {
    return link.height < list.floor || forest_.nearer(link, list.bound);
}

std::vector<Gap> Merger::advance() {
    while (true) {
        if (waiting_.empty()) merge_certain_pairs();
        if (waiting_.empty()) return {};
        repairs_.resize(std::min(clusters_at_a_time, waiting_.size()));
        const std::size_t first = waiting_.size() - repairs_.size();
        for_each_index(executor_, repairs_.size(),
                       [&](std::size_t i) { repairs_[i] = plan_repair(waiting_[first + i]); });
        waiting_.resize(first);
        std::vector<Gap> gaps;
        for (const Repair& repair : repairs_) {
            for (const auto& [gap, place] : repair.gaps) gaps.push_back(gap);
        }
        if (!gaps.empty()) return gaps;
        supply({});
    }
}

void Merger::supply(std::span<const Sum> sums) {
    std::vector<std::size_t> starts = {0};
    for (const Repair& repair : repairs_) starts.push_back(starts.back() + repair.gaps.size());
    for_each_index(executor_, repairs_.size(), [&](std::size_t i) { settle(repairs_[i], sums.subspan(starts[i])); });
}

// Takes out of the list all pieces of each cluster that might be nearer than the best whole link.
Merger::Repair Merger::plan_repair(Node node) {
    std::vector<Link>& links = lists_[list_of_[node]].links;
    const auto stale =
        std::partition(links.begin(), links.end(), [&](const Link& link) { return is_whole(node, link); });
    double best = std::numeric_limits<double>::infinity();
    for (const Link& link : std::span(links.begin(), stale)) best = std::min(best, link.height * (1 + slack));
    Repair repair{.node = node, .partial = {}, .gaps = {}};
    const auto may_be_nearest = [&](const Link& piece) { return piece.height <= best; };
    if (std::none_of(stale, links.end(), may_be_nearest)) return repair;

    const std::vector<Link> all_pieces(stale, links.end());
    links.erase(stale, links.end());
    for_each_target(forest_, all_pieces, [&](Node target, std::span<Link> pieces) {
        const bool suffice = pieces_suffice(forest_, {node, target}, pieces);
        if (!suffice && std::ranges::none_of(pieces, may_be_nearest)) {
            links.insert(links.end(), pieces.begin(), pieces.end());
            return;
        }
        if (!suffice) find_gaps({node, target}, pieces, repair);
        repair.partial.emplace_back(target, sum_of(forest_, pieces));
    });
    std::ranges::sort(repair.gaps, {}, [](const auto& entry) { return entry.first.own; });
    return repair;
}

// A piece's two nodes were once roots together. Undoing the later merge each time therefore meets every piece whole.
void Merger::find_gaps(Gap block, std::span<Link> pieces, Repair& repair) const {
    std::vector<std::pair<Gap, std::span<Link>>> stack = {{block, pieces}};
    while (!stack.empty()) {
        const auto [part, inside] = stack.back();
        stack.pop_back();
        if (inside.empty()) repair.gaps.emplace_back(part, repair.partial.size());
        if (inside.empty() || (inside[0].own == part.own && inside[0].other == part.other)) continue;

        const bool own_side = part.own > part.other;
        const Node split = own_side ? part.own : part.other;
        const Link& made = forest_.merges()[split - forest_.items()];
        const auto middle = std::partition(inside.begin(), inside.end(), [&](const Link& piece) {
            Node end = own_side ? piece.own : piece.other;
            while (forest_.parent(end) != split) end = forest_.parent(end);
            return end == made.own;
        });
        stack.emplace_back(own_side ? Gap{made.own, part.other} : Gap{part.own, made.own},
                           std::span(inside.begin(), middle));
        stack.emplace_back(own_side ? Gap{made.other, part.other} : Gap{part.own, made.other},
                           std::span(middle, inside.end()));
    }
}

void Merger::settle(Repair& repair, std::span<const Sum> sums) {
    List& list = lists_[list_of_[repair.node]];
    for (std::size_t i = 0; i < repair.gaps.size(); ++i) {
        Sum& sum = repair.partial[repair.gaps[i].second].second;
        sum = forest_.join(sum, sums[i]);
    }
    for (const auto& [target, sum] : repair.partial) {
        const Link link = forest_.link(repair.node, target, sum);
        if (within_bounds(list, link)) list.links.push_back(link);
    }
    Link best;
    for (const Link& link : list.links) {
        if (is_whole(repair.node, link) && forest_.nearer(link, best)) best = link;
    }
    const bool certain =
        best.own != no_node && (best.height * (1 + slack) < list.floor || forest_.nearer(best, list.bound));
    list.nearest = certain ? best : Link{};
}

void Merger::merge_certain_pairs() {
    const auto nearest = [&](Node node) -> const Link& { return lists_[list_of_[node]].nearest; };
    const auto first_new = static_cast<Node>(forest_.nodes());
    for (const Node node : open_) {
        const Link& link = nearest(node);
        if (link.own == no_node || !forest_.is_root(node) || !forest_.is_root(link.other)) continue;
        if (nearest(link.other).other == node) forest_.merge(link);
    }
    for_each_index(executor_, forest_.nodes() - first_new, [&](std::size_t i) { join_lists(first_new + i); });

    std::erase_if(open_, [&](Node node) { return !forest_.is_root(node) || nearest(node).own == no_node; });
    for (const Node node : open_) {
        if (!forest_.is_root(nearest(node).other)) waiting_.push_back(node);
    }
    for (Node node = first_new; node < forest_.nodes(); ++node) {
        open_.push_back(node);
        waiting_.push_back(node);
    }
}

void Merger::join_lists(Node node) {
    const Link& made = forest_.merges()[node - forest_.items()];
    const List a = std::move(lists_[list_of_[made.own]]);
    const List b = std::move(lists_[list_of_[made.other]]);
    list_of_[node] = list_of_[made.own];
    List joined{.links = {},
                .bound = b.bound.own != no_node && forest_.nearer(b.bound, a.bound) ? b.bound : a.bound,
                .floor = forest_.least_after(made, a.limit(), b.limit(), no_node),
                .nearest = {}};

    // `plain` means nothing for a piece, so it marks those of the second list.
    std::vector<Link> all = a.links;
    all.insert(all.end(), b.links.begin(), b.links.end());
    for (std::size_t i = 0; i < all.size(); ++i) all[i].plain = i < a.links.size() ? 0 : 1;
    std::vector<Link> kept;
    kept.reserve(all.size());
    for_each_target(forest_, all, [&](Node target, std::span<Link> pieces) {
        if (target == node) return;
        if (pieces_suffice(forest_, {node, target}, pieces)) {
            const Link link = forest_.link(node, target, sum_of(forest_, pieces));
            if (within_bounds(joined, link)) kept.push_back(link);
            return;
        }
        std::array<double, 2> least = {a.limit(), b.limit()};
        for (const Link& piece : pieces) least[piece.plain] = std::min(least[piece.plain], piece.height);
        const double height = forest_.least_after(made, least[0], least[1], target);
        if (height > joined.limit() * (1 + slack)) return;
        for (Link& piece : pieces) {
            piece.height = height;
            kept.push_back(piece);
        }
    });
    joined.links.assign(kept.begin(), kept.end());
    lists_[list_of_[node]] = std::move(joined);
}

}  // namespace pathmine
