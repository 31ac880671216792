#pragma once

#include <algorithm>
#include <utility>

#include "pathmine/cluster/dissimilarity.hpp"

namespace pathmine::mapper {

/// Joins things into groups, each named after its least member.
class Groups {
public:
    explicit Groups(std::size_t size) : leader_(item_range(0, size)) {}

    Item of(Item member) {
        while (leader_[member] != member) member = std::exchange(leader_[member], leader_[leader_[member]]);
        return member;
    }

    /// False if they were one group already.
    bool join(Item a, Item b) {
        const auto [least, most] = std::minmax({of(a), of(b)});
        leader_[most] = least;
        return least != most;
    }

private:
    std::vector<Item> leader_;
};

}  // namespace pathmine::mapper
