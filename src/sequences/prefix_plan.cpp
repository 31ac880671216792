#include "sequences/prefix_plan.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

namespace pathmine {
namespace {

std::uint32_t common_prefix(Sequence a, Sequence b) {
    static_assert(std::endian::native == std::endian::little);
    const std::size_t most = std::min(a.size(), b.size());
    std::uint32_t length = 0;
    for (std::uint64_t x = 0, y = 0; length + sizeof x <= most; length += sizeof x) {
        std::memcpy(&x, &a[length], sizeof x);
        std::memcpy(&y, &b[length], sizeof y);
        if (x != y) return length + std::countr_zero(x ^ y) / 8;
    }
    while (length < most && a[length] == b[length]) ++length;
    return length;
}

}  // namespace

PrefixPlan::PrefixPlan(const SequenceList& sequences, std::span<const Item> rows) {
    std::vector<std::uint64_t> order(rows.size());
    for (std::size_t r = 0; r < rows.size(); ++r) order[r] = std::uint64_t{rows[r]} << 32U | r;
    if (!std::ranges::is_sorted(order)) std::ranges::sort(order);

    // Backwards, so that each row knows the depths at which later rows will branch off it.
    steps.reserve(2 * rows.size());
    std::vector<std::uint32_t> wanted = {0};
    for (std::size_t i = order.size(); i-- > 0;) {
        const Sequence sequence = sequences[order[i] >> 32U];
        const std::uint32_t shared = i == 0 ? 0 : common_prefix(sequence, sequences[order[i - 1] >> 32U]);
        Step step{sequence.data(), 0, static_cast<std::uint32_t>(sequence.size()), 0,
                  static_cast<std::uint32_t>(order[i])};
        for (; wanted.back() > shared; wanted.pop_back()) {
            step.begin = wanted.back();
            steps.push_back(step);
            step.end = step.begin;
            step.row = no_row;
        }
        step.begin = shared;
        steps.push_back(step);
        if (wanted.back() < shared) wanted.push_back(shared);
    }
    std::ranges::reverse(steps);

    std::vector<std::uint32_t> saved = {0};
    for (Step& step : steps) {
        while (saved.back() > step.begin) saved.pop_back();
        step.slot = static_cast<std::uint32_t>(saved.size() - 1);
        if (step.row == no_row) saved.push_back(step.end);
        slots = std::max(slots, saved.size());
    }
}

}  // namespace pathmine
