#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "pathmine/data/baskets.hpp"
#include "pathmine/parallel/executor.hpp"
#include "rules/kernels.hpp"

namespace pathmine::rules {

/// A rank's baskets, reduced to their frequent items in rising order, which puts the rarest first.
class Shard {
public:
    /// `frequent` lists the codes that become the items. `code_counts` is of this rank; `strata` is by basket, or
    /// empty.
    Shard(BasketList list, std::span<const std::uint32_t> code_counts, std::span<const Code> frequent,
          std::vector<std::uint32_t> strata, Executor& executor);

    [[nodiscard]] std::size_t size() const { return sizes_.size(); }
    [[nodiscard]] std::size_t items() const { return items_; }
    [[nodiscard]] std::size_t entries() const { return list_.codes.size(); }
    [[nodiscard]] std::span<const std::uint32_t> operator[](std::size_t basket) const {
        return {list_.codes.data() + list_.starts[basket], sizes_[basket]};
    }
    /// Calls `visit(basket)` for each of these scattered baskets, and fetches the later ones meanwhile.
    template <class Visit>
    void for_each_of(std::span<const std::uint32_t> baskets, const Visit& visit) const {
        constexpr std::size_t lead = 8;
        for (std::size_t i = 0; i < baskets.size(); ++i) {
            if (i + 2 * lead < baskets.size()) {
                __builtin_prefetch(&list_.starts[baskets[i + 2 * lead]]);
                __builtin_prefetch(&sizes_[baskets[i + 2 * lead]]);
                __builtin_prefetch(list_.codes.data() + list_.starts[baskets[i + lead]]);
            }
            visit(baskets[i]);
        }
    }
    [[nodiscard]] std::span<const std::uint32_t> strata() const { return strata_; }

    /// The 64 commonest items, from this one on, are also kept as a word for each basket.
    [[nodiscard]] std::size_t first_common() const { return items_ - std::min(items_, word_bits); }
    [[nodiscard]] Word common(std::size_t basket) const { return common_[basket]; }

    /// Lists the baskets that hold each wanted item, stratum by stratum. Later calls do nothing.
    void index(const std::vector<bool>& wanted);
    [[nodiscard]] std::span<const std::uint32_t> holders(std::size_t item) const { return holders_[item]; }
    /// Of this rank.
    [[nodiscard]] std::uint32_t count(std::size_t item) const { return counts_[item]; }

private:
    BasketList list_;
    std::size_t items_;
    std::vector<std::uint32_t> sizes_;
    std::vector<std::uint32_t> strata_;
    std::vector<Word> common_;
    std::vector<std::uint32_t> counts_;
    BasketList holders_;
};

/// Calls `work(first, end, thread)` on this rank's threads, for runs of `step` that cover `count` things.
template <class Work>
void for_runs(Executor& executor, std::size_t count, std::size_t step, const Work& work) {
    executor.for_each_here((count + step - 1) / step, [&](std::size_t task, std::size_t thread) {
        work(task * step, std::min(count, (task + 1) * step), thread);
    });
}

}  // namespace pathmine::rules
