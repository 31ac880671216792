// Candidates are judged a tile's width at a time. Each block of items stays with one rank, which knows its nearest
// medoids and adds its part of every candidate's cost; every rank then makes the same swap from the exact sums.
#include "pathmine/cluster/medoids.hpp"

#include <algorithm>
#include <numeric>

#include "cluster/products.hpp"
#include "cluster/swap_kernel.hpp"
#include "pathmine/core/random.hpp"

namespace pathmine {
namespace {

std::vector<Item> items_of_block(std::size_t block, std::size_t items) {
    return item_range(block * Tile::side, std::min(Tile::side, items - block * Tile::side));
}

/// The place of each item among the medoids. With none, all are as far as can be.
std::vector<Served> serve(const Dissimilarity& distances, std::span<const Item> medoids, std::span<const Item> items,
                          Tile& tile) {
    distances.fill(medoids, items, tile);
    std::vector<Served> served(items.size());
    for (std::uint32_t i = 0; i < items.size(); ++i) {
        Served own{i, 0, 0, distances.bound(), distances.bound()};
        for (std::uint32_t m = 0; m < medoids.size(); ++m) {
            const Distance distance = tile[m][i];
            own.second = std::min(own.second, std::max(own.nearest, distance));
            own.medoid = distance < own.nearest || medoids[m] == items[i] ? m : own.medoid;
            own.nearest = std::min(own.nearest, distance);
        }
        served[i] = own;
    }
    return served;
}

/// One start on its way down.
struct Descent {
    Medoids medoids;
    bool moved = true;                             ///< Since `served` was filled.
    std::vector<std::vector<Served>> served = {};  ///< By block of this rank.
    std::vector<Item> hopeful = {};                ///< Candidates still to judge, rising.
    std::size_t quiet_turns = 0;
    std::size_t same_as = SIZE_MAX;  ///< A start that it has met, and that goes on for both.

    /// What a checkpoint keeps.
    auto fields() { return std::tie(medoids.items, medoids.total, quiet_turns, same_as); }

    /// The rows of `add_swap_costs`, and the present total.
    [[nodiscard]] std::size_t sums() const { return (medoids.items.size() + 2) * Tile::side; }
};

class Judge {
public:
    Judge(const Dissimilarity& distances, const Weights& weights, Executor& executor)
        : distances_(distances), weights_(weights), executor_(executor), threads_(executor.threads()) {}

    /// The sums of each descent for up to `Tile::side` candidates, valid until the next call. Brings totals up to date.
    std::vector<std::span<const std::uint64_t>> operator()(std::span<Descent* const> descents,
                                                           std::span<const Item> candidates) {
        const std::size_t blocks = divide_up(distances_.size(), Tile::side);
        std::vector<std::size_t> starts = {0};
        for (Descent* descent : descents) {
            descent->served.resize(divide_up(blocks, executor_.ranks()));
            starts.push_back(starts.back() + descent->sums());
        }
        for (Thread& thread : threads_) thread.sums.assign(starts.back(), 0);
        executor_.for_each({"Medoids", blocks, Placement::owner}, [&](std::size_t block, std::size_t thread) {
            add_block(block, descents, candidates, threads_[thread]);
        });
        std::vector<std::uint64_t>& sums = threads_.front().sums;
        for (const Thread& thread : std::span(threads_).subspan(1))
            std::ranges::transform(sums, thread.sums, sums.begin(), std::plus{});
        sum_in_parts(executor_, sums);

        std::vector<std::span<const std::uint64_t>> parts;
        for (Descent* descent : descents) {
            parts.push_back(std::span(sums).subspan(starts[parts.size()], descent->sums()));
            if (std::exchange(descent->moved, false)) descent->medoids.total = parts.back().back();
        }
        return parts;
    }

private:
    struct Thread {
        Tile tile;
        Tile medoid_tile;
        std::vector<std::uint64_t> sums;
    };

    /// Returns the block's part of the total.
    std::uint64_t refresh(std::vector<Served>& grouped, std::span<const Item> medoids, std::span<const Item> items,
                          Tile& tile) const {
        const std::vector<Served> served = serve(distances_, medoids, items, tile);
        std::vector<std::uint32_t> next(medoids.size() + 2);
        for (const Served& item : served) ++next[item.medoid + 1];
        std::partial_sum(next.begin(), next.end(), next.begin());
        grouped.resize(served.size());
        std::uint64_t total = 0;
        for (Served item : served) {
            item.weight = weights_.units[items[item.row]];
            total += std::uint64_t{item.weight} * item.nearest;
            grouped[next[item.medoid]++] = item;
        }
        return total;
    }

    void add_block(std::size_t block, std::span<Descent* const> descents, std::span<const Item> candidates,
                   Thread& thread) const {
        const std::vector<Item> items = items_of_block(block, distances_.size());
        std::uint64_t units = 0;
        for (const Item item : items) units += weights_.units[item];
        distances_.fill(items, candidates, thread.tile);
        std::uint64_t* sums = thread.sums.data();
        for (Descent* descent : descents) {
            std::vector<Served>& served = descent->served[block / executor_.ranks()];
            if (descent->moved)
                sums[descent->sums() - 1] += refresh(served, descent->medoids.items, items, thread.medoid_tile);
            add_swap_costs(thread.tile, served, units * distances_.bound() <= UINT32_MAX, sums);
            sums += descent->sums();
        }
    }

    const Dissimilarity& distances_;
    const Weights& weights_;
    Executor& executor_;
    std::vector<Thread> threads_;
};

/// Makes the best swap with a hopeful candidate, and keeps as hopeful the others that would have helped.
void swap_best(Descent& descent, std::span<const Item> candidates, std::span<const std::uint64_t> sums) {
    std::vector<Item>& medoids = descent.medoids.items;
    std::uint64_t least = descent.medoids.total;
    std::pair<std::size_t, Item> best;
    std::erase_if(descent.hopeful, [&](Item candidate) {
        const std::size_t c = std::ranges::lower_bound(candidates, candidate) - candidates.begin();
        bool helps = false;
        for (std::size_t m = 0; m < medoids.size(); ++m) {
            const std::uint64_t total = sums[c] + sums[(m + 1) * Tile::side + c];
            helps = helps || total < descent.medoids.total;
            if (total < least) best = {m, candidate};
            least = std::min(least, total);
        }
        return !helps;
    });
    if (descent.hopeful.empty()) return;
    std::erase(descent.hopeful, best.second);
    medoids[best.first] = best.second;
    std::ranges::sort(medoids);
    descent.medoids.total = least;
    descent.moved = true;
    descent.quiet_turns = 0;
}

void take_turn(std::vector<Descent*> descents, std::vector<Item> candidates, Judge& judge) {
    for (Descent* descent : descents) {
        descent->hopeful = candidates;
        ++descent->quiet_turns;
    }
    while (!descents.empty()) {
        const auto sums = judge(descents, candidates);
        std::vector<Item> wanted;
        for (std::size_t d = 0; d < descents.size(); ++d) {
            swap_best(*descents[d], candidates, sums[d]);
            wanted.insert(wanted.end(), descents[d]->hopeful.begin(), descents[d]->hopeful.end());
        }
        std::erase_if(descents, [](const Descent* descent) { return descent->hopeful.empty(); });
        std::ranges::sort(wanted);
        candidates.assign(wanted.begin(), std::ranges::unique(wanted).begin());
    }
}

/// Starts that have met go the same way from here on, so all but one may rest. That one has been there longest.
void join_equals(std::vector<Descent*> descents, const Descent* first) {
    std::ranges::stable_sort(descents, [](const Descent* a, const Descent* b) {
        return std::tie(a->medoids.items, b->quiet_turns) < std::tie(b->medoids.items, a->quiet_turns);
    });
    for (std::size_t d = 1; d < descents.size(); ++d) {
        if (descents[d]->medoids.items == descents[d - 1]->medoids.items)
            descents[d]->same_as = descents[d - 1] - first;
    }
}

/// BUILD between two batches of candidates. What a candidate gains can only fall as medoids are added, so its last gain
/// is a bound, and most need no new look.
struct Building {
    Descent descent;
    std::vector<std::uint64_t> gains;
    std::vector<Item> rest;  ///< By falling gain, as it was before the search for this medoid.
    std::size_t judged = 0;  ///< Of those.
    Item best = 0;

    auto fields() { return std::tie(descent, gains, rest, judged, best); }

    [[nodiscard]] bool better(Item a, Item b) const { return std::pair(gains[b], a) < std::pair(gains[a], b); }

    void judge_batch(Judge& judge) {
        Descent* const only = &descent;
        if (judged == 0) best = rest.front();
        const auto candidates = std::span(rest).subspan(judged, std::min(Tile::side, rest.size() - judged));
        const auto sums = judge({&only, 1}, candidates).front();
        for (std::size_t c = 0; c < candidates.size(); ++c) {
            gains[candidates[c]] = descent.medoids.total - sums[c];
            if (better(candidates[c], best)) best = candidates[c];
        }
        judged += candidates.size();
        if (judged < rest.size() && better(rest[judged], best)) return;
        std::erase(rest, best);
        std::ranges::sort(rest, [&](Item a, Item b) { return better(a, b); });
        descent.medoids.items.push_back(best);
        descent.moved = true;
        judged = 0;
    }
};

}  // namespace

std::vector<Item> build_medoids(const Dissimilarity& distances, const Weights& weights, std::size_t k,
                                Executor& executor) {
    constexpr std::size_t batches_per_step = 16;  // Each step copies the state for a checkpoint.
    Judge judge(distances, weights, executor);
    Building state{{}, std::vector<std::uint64_t>(distances.size(), UINT64_MAX), item_range(0, distances.size())};
    const auto unfinished = [&] { return state.descent.medoids.items.size() < k; };
    executor.repeat("Build", state, [&] {
        for (std::size_t batch = 0; batch < batches_per_step && unfinished(); ++batch) state.judge_batch(judge);
        return unfinished();
    });
    return state.descent.medoids.items;
}

std::vector<Item> random_medoids(const Weights& weights, std::size_t k, std::uint64_t seed, std::uint64_t start) {
    RandomStream random(seed, start, k);
    std::vector<double> chances(weights.units.begin(), weights.units.end());
    std::vector<Item> medoids;
    while (medoids.size() < k) {
        medoids.push_back(static_cast<Item>(random.choose(chances)));
        chances[medoids.back()] = 0;
    }
    return medoids;
}

std::vector<Medoids> swap_medoids(const Dissimilarity& distances, const Weights& weights,
                                  std::span<const std::vector<Item>> starts, Executor& executor) {
    std::pair<std::size_t, std::vector<Descent>> state;
    std::size_t& turn = state.first;
    std::vector<Descent>& all = state.second;
    for (const std::vector<Item>& start : starts) {
        all.push_back({{start}});
        std::ranges::sort(all.back().medoids.items);
    }
    Judge judge(distances, weights, executor);
    const std::size_t turns = divide_up(distances.size(), Tile::side);
    executor.repeat("Swaps", state, [&] {
        std::vector<Descent*> active;
        for (Descent& descent : all) {
            if (descent.same_as == SIZE_MAX && descent.quiet_turns < turns) active.push_back(&descent);
        }
        // Neighbours in the canonical order are alike. Spaced out, each turn's candidates sample the whole cohort.
        std::vector<Item> candidates;
        for (std::size_t item = turn++ % turns; item < distances.size(); item += turns)
            candidates.push_back(static_cast<Item>(item));
        take_turn(active, std::move(candidates), judge);
        join_equals(active, all.data());
        return !active.empty();
    });
    std::vector<Medoids> results;
    for (const Descent& descent : all) {
        const Descent* end = &descent;
        while (end->same_as != SIZE_MAX) end = &all[end->same_as];
        results.push_back(end->medoids);
    }
    return results;
}

std::uint64_t swap_bytes(std::size_t items, std::size_t starts, std::size_t medoids, const Executor& executor) {
    const std::uint64_t sums = (medoids + 2 * starts) * Tile::side * sizeof(std::uint64_t);
    return starts * divide_up(items, executor.ranks()) * (sizeof(Served) + 1) +
           divide_up(executor.workers(), executor.ranks()) * (sums + (2U << 20U));
}

Nearest nearest_medoids(const Dissimilarity& distances, std::span<const Item> medoids, Executor& executor) {
    const Job job{"Nearest medoids", divide_up(distances.size(), Tile::side), Placement::owner, /*resumable=*/true};
    const auto blocks = executor.map(job, [&](std::size_t block) {
        thread_local Tile tile;
        Nearest part;
        for (const Served& item : serve(distances, medoids, items_of_block(block, distances.size()), tile)) {
            part.medoid.push_back(item.medoid);
            part.distance.push_back(item.nearest);
        }
        return part;
    });
    Nearest nearest;
    for (const Nearest& part : blocks) {
        nearest.medoid.insert(nearest.medoid.end(), part.medoid.begin(), part.medoid.end());
        nearest.distance.insert(nearest.distance.end(), part.distance.begin(), part.distance.end());
    }
    return nearest;
}

}  // namespace pathmine
