#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "cluster/forest.hpp"
#include "cluster/neighbours.hpp"

namespace pathmine {

/// Two nodes whose sum no list holds.
struct Gap {
    Node own;
    Node other;
};

/// Merges the clusters that the lists of one pass prove to be each other's nearest. The linkages are reducible, so
/// those are merges of the true tree, in whatever order they are found.
///
/// A link whose ends have since merged stays in its list as a piece: its sum is part of the new link's, and its height
/// is a lower bound. Pieces are completed only when they might hide a cluster's nearest.
class Merger {
public:
    Merger(Forest& forest, std::vector<Neighbours> lists, Executor& executor);

    /// Merges until it needs sums, and names them, those of one `own` together. None means that nothing more is
    /// certain.
    [[nodiscard]] std::vector<Gap> advance();
    /// Takes the sums that `advance` asked for.
    void supply(std::span<const Sum> sums);

private:
    /// Every present cluster with no piece in `links` is no nearer than `bound` and no lower than `floor`.
    struct List {
        std::vector<Link> links;
        Link bound;
        double floor = 0;
        Link nearest;  ///< Valid while its other end is a root.

        [[nodiscard]] double limit() const { return std::max(floor, bound.height); }
    };
    /// The links of one cluster that wait for gaps to be filled.
    struct Repair {
        Node node = no_node;
        std::vector<std::pair<Node, Sum>> partial;
        std::vector<std::pair<Gap, std::size_t>> gaps;  ///< Each with its place in `partial`.
    };

    [[nodiscard]] bool is_whole(Node node, const Link& link) const;
    [[nodiscard]] bool within_bounds(const List& list, const Link& link) const;
    [[nodiscard]] Repair plan_repair(Node node);
    void find_gaps(Gap block, std::span<Link> pieces, Repair& repair) const;
    void settle(Repair& repair, std::span<const Sum> sums);
    void merge_certain_pairs();
    void join_lists(Node node);

    Forest& forest_;
    Executor& executor_;
    std::vector<std::uint32_t> list_of_;  ///< By node. A merged cluster takes the list of one part.
    std::vector<List> lists_;
    std::vector<Node> open_;     ///< Roots that are not known to be out of certain links.
    std::vector<Node> waiting_;  ///< Those of them that must look for their nearest again.
    std::vector<Repair> repairs_;
};

}  // namespace pathmine
