#include "cluster/planner.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "cluster/forest.hpp"

// The constants are rough costs on one core, from profiles of simulated pathways. They steer the choice between plans
// that give the same tree, so an error in them costs time and nothing else.
namespace pathmine {
namespace {

constexpr std::array<std::size_t, 9> neighbour_choices = {12, 16, 32, 48, 64, 96, 128, 192, 256};
constexpr double never = std::numeric_limits<double>::infinity();

double list_bytes(double clusters, std::size_t neighbours) {
    return clusters * (static_cast<double>(neighbours * sizeof(Link)) * 1.1 + 300);
}

double dense_bytes(const Workload& work, double clusters) {
    return clusters * (clusters * work.sum_bytes + 100);
}

/// The share of the clusters that a pass leaves.
double shrinkage(std::size_t neighbours) {
    return 0.56 * std::pow(32.0 / static_cast<double>(neighbours), 0.28);
}

class Model {
public:
    Model(const Workload& work, double kept_bytes)
        : work_(work),
          kept_bytes_(kept_bytes),
          kept_share_(kept_bytes / work.all_tiles_bytes),
          pairs_(work.items * work.items / 2 / work.workers) {}

    /// Passes with so many neighbours, for as long as one more is worth it, and then the dense finish.
    [[nodiscard]] Plan best_with(double clusters, std::size_t neighbours) const {
        Plan best{.seconds = never};
        const bool fresh = clusters == work_.items;
        double seconds = fresh ? pairs_ * kept_share_ * (work_.seconds_per_pair + 0.5e-9 * work_.cell_bytes) : 0;
        seconds += work_.later_sweeps * (sweep() + pairs_ * 0.5e-9);
        double bytes = work_.later_bytes;
        for (std::size_t passes = 0; clusters >= 1; ++passes) {
            const Plan plan{
                .neighbours = passes == 0 ? 0 : neighbours,
                .sweeps =
                    passes == 0 ? gather_by_sweep(clusters) < gather_by_blocks(clusters) : all_pairs() < near_pairs(1),
                .kept_bytes = static_cast<std::uint64_t>(kept_bytes_),
                .seconds = seconds + dense(clusters),
                .bytes = static_cast<std::uint64_t>(kept_bytes_ + std::max(bytes, dense_bytes(work_, clusters)))};
            if (price(plan) < price(best)) best = plan;
            seconds += pass(clusters, neighbours);
            bytes = std::max(bytes, list_bytes(clusters, neighbours));
            clusters *= shrinkage(neighbours);
        }
        return best;
    }

    [[nodiscard]] double price(const Plan& plan) const {
        const auto bytes = static_cast<double>(plan.bytes);
        if (bytes > work_.budget_bytes) return never;
        return plan.seconds * (work_.frugal ? 1 + bytes * work_.ranks / 8e9 : 1);
    }

private:
    [[nodiscard]] double sweep() const {
        return pairs_ * ((1 - kept_share_) * work_.seconds_per_pair + kept_share_ * 0.15e-9 * work_.cell_bytes);
    }

    /// The tiles of a pass, when the clusters are this share of the items. Sketches skip the most among many small
    /// ones.
    [[nodiscard]] double near_pairs(double share) const {
        const double reach = 0.38 * std::pow(20'000 / work_.items, 0.27) * std::pow(share, -0.45);
        const double folding = share == 1 ? 0.2e-9 : (0.5 + 3 * share) * 1e-9;
        return pairs_ * (work_.sketched ? std::min(1.0, reach) : 1) * (1.3 * work_.seconds_per_pair + folding);
    }

    [[nodiscard]] double all_pairs() const { return sweep() + pairs_ * 0.2e-9; }

    [[nodiscard]] double pass(double clusters, std::size_t neighbours) const {
        const double share = clusters / work_.items;
        const double links = clusters * static_cast<double>(neighbours);
        const double tiles = share == 1 ? std::min(all_pairs(), near_pairs(1)) : near_pairs(share);
        const double on_demand =
            std::min(0.3 * pairs_, links * 4 / (share * share) / work_.workers) * 2 * work_.seconds_per_pair;
        return tiles + on_demand + links * 450e-9 * work_.ranks / work_.workers;
    }

    [[nodiscard]] double gather_by_sweep(double clusters) const {
        return sweep() + pairs_ * (0.6 + std::min(1.5, clusters / 6000) + 2 * clusters / work_.items) * 1e-9;
    }

    [[nodiscard]] double gather_by_blocks(double clusters) const {
        return pairs_ * (1.3 * work_.seconds_per_pair + (0.3 + 3 * clusters / work_.items) * 1e-9);
    }

    [[nodiscard]] double dense(double clusters) const {
        return std::min(gather_by_sweep(clusters), gather_by_blocks(clusters)) +
               clusters * clusters * work_.sum_bytes * (1.7 + std::log2(work_.ranks)) * 1e-9;
    }

    const Workload& work_;
    double kept_bytes_;
    double kept_share_;
    double pairs_;  ///< Of one worker.
};

}  // namespace

std::uint64_t least_plan_bytes(const Workload& work) {
    const double tree = std::min(list_bytes(work.items, neighbour_choices.front()), dense_bytes(work, work.items));
    return static_cast<std::uint64_t>(std::max(tree, work.later_bytes)) + 1;
}

Plan next_plan(const Workload& work, std::size_t clusters, std::uint64_t kept_bytes) {
    const Model model(work, static_cast<double>(kept_bytes));
    Plan best{.neighbours = neighbour_choices.front(), .seconds = never};
    for (const std::size_t neighbours : neighbour_choices) {
        const Plan plan = model.best_with(static_cast<double>(clusters), neighbours);
        if (model.price(plan) < model.price(best)) best = plan;
    }
    return best;
}

Plan first_plan(const Workload& work) {
    const Model model(work, 0);
    const auto items = static_cast<std::size_t>(work.items);
    Plan best = next_plan(work, items, 0);
    const double most = std::clamp(work.budget_bytes, 0.0, work.all_tiles_bytes);
    for (int tenths = 1; tenths <= 10; ++tenths) {
        const Plan plan = next_plan(work, items, static_cast<std::uint64_t>(std::ceil(most * tenths / 10)));
        if (model.price(plan) < model.price(best)) best = plan;
    }
    return best;
}

}  // namespace pathmine
