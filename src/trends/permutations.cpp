#include "trends/permutations.hpp"

#include <hwy/aligned_allocator.h>
#include <xxhash.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>
#include <utility>

#include "pathmine/core/checked.hpp"
#include "pathmine/core/random.hpp"
#include "trends/share_kernel.hpp"
#include "trends/spline_model.hpp"

namespace pathmine::trends {
namespace {

constexpr std::size_t orders_per_batch = 64;
constexpr std::size_t least_tasks = 512;
constexpr std::size_t chunk_bytes = 4U << 20U;
constexpr std::size_t most_chunk_areas = 1024;
/// Well above the kernel's rounding error, so that a tie in exact arithmetic is always counted.
constexpr double tie_tolerance = 4e-6;

/// Neighbours in the canonical order with the same number of observed periods, and so the same degrees of freedom.
struct Pool {
    std::size_t first;
    std::size_t end;
    std::size_t periods;
    std::size_t passes;
    std::uint64_t orders;
    bool exhaustive;  ///< Every ordering is used once.
};

/// Some areas of a pool, under some of the batches of orders.
struct Task {
    std::size_t pool;
    std::size_t first;
    std::size_t end;
    std::uint64_t first_batch;
    std::uint64_t end_batch;
};

struct Problem {
    const Series& series;
    std::span<const std::size_t> areas;
    std::span<const Statistic> statistics;
    const ChangeOptions& options;
    std::vector<Pool> pools;

    /// The least bin that counts as reaching an area's statistic.
    [[nodiscard]] std::int32_t threshold(std::size_t place) const {
        return static_cast<std::int32_t>(std::max(0.0, statistics[place].share - tie_tolerance) * share_bins);
    }
};

std::vector<Pool> find_pools(const Series& series, std::span<const std::size_t> areas, const ChangeOptions& options) {
    std::vector<Pool> pools;
    for (std::size_t first = 0; first < areas.size(); first = pools.back().end) {
        const std::size_t periods = series.observed(areas[first]);
        const auto end =
            std::ranges::partition_point(areas, [&](auto area) { return series.observed(area) <= periods; });
        std::uint64_t all = 1;
        for (std::size_t i = 2; i <= periods && all <= options.permutations; ++i) all *= i;
        const std::size_t basis = options.basis == 0 ? default_basis(periods) : options.basis;
        pools.push_back({first, static_cast<std::size_t>(end - areas.begin()), periods,
                         divide_up(basis, columns_per_pass), std::min(all, options.permutations),
                         all <= options.permutations});
    }
    return pools;
}

/// The split ignores the workers, so that any number of them can resume it.
std::vector<Task> plan_tasks(const std::vector<Pool>& pools) {
    std::vector<Task> chunks;
    for (std::size_t p = 0; p < pools.size(); ++p) {
        const Pool& pool = pools[p];
        const std::size_t area_bytes = sizeof(float) * pool.periods * (1 + pool.passes * columns_per_pass);
        const std::size_t size = std::min(round_up(divide_up(chunk_bytes, area_bytes), 16), most_chunk_areas);
        for (std::size_t first = pool.first; first < pool.end; first += size)
            chunks.push_back({p, first, std::min(first + size, pool.end), 0, divide_up(pool.orders, orders_per_batch)});
    }
    std::vector<Task> tasks;
    for (const Task& chunk : chunks) {
        const std::uint64_t wanted = std::max(divide_up(least_tasks, chunks.size()), divide_up(chunk.end_batch, 256));
        const std::uint64_t slices = std::min(wanted, chunk.end_batch);
        for (std::uint64_t s = 0; s < slices; ++s) {
            tasks.push_back(
                {chunk.pool, chunk.first, chunk.end, s * chunk.end_batch / slices, (s + 1) * chunk.end_batch / slices});
        }
    }
    return tasks;
}

/// Fisher and Yates's shuffle, with several swaps from each random word. The bias stays below 2^-24.
void shuffle(std::span<std::uint32_t> order, RandomStream& random) {
    for (std::uint64_t left = order.size(); left > 1;) {
        std::uint64_t word = random.bits();
        for (std::uint64_t used = left; left > 1 && used < (1ULL << 40U); used *= --left) {
            const __uint128_t product = static_cast<__uint128_t>(word) * left;
            std::swap(order[left - 1], order[static_cast<std::size_t>(product >> 64U)]);
            word = static_cast<std::uint64_t>(product);
        }
    }
}

/// One batch in the kernel's layout. Its orders depend on the seed, the batch and the length alone.
void make_orders(const Pool& pool, std::uint64_t batch, std::uint64_t seed, std::size_t lanes,
                 std::vector<std::uint32_t>& orders) {
    orders.resize(orders_per_batch * pool.periods);
    RandomStream random(seed, batch + 1, pool.periods);
    std::vector<std::uint32_t> order(pool.periods);
    for (std::size_t o = 0; o < orders_per_batch; ++o) {
        std::iota(order.begin(), order.end(), 0U);
        if (pool.exhaustive) {
            std::uint64_t digits = batch * orders_per_batch + o;
            for (std::size_t left = order.size(); left > 1; digits /= left--)
                std::swap(order[left - 1], order[digits % left]);
        } else {
            shuffle(order, random);
        }
        std::uint32_t* to = &orders[o / orders_per_pass * orders_per_pass * pool.periods + o % orders_per_pass];
        for (std::size_t t = 0; t < order.size(); ++t) to[t * orders_per_pass] = order[t] * lanes;
    }
}

/// Applies the reflection that takes the whitened intercept to a constant. Lengths and angles stay, and what was
/// orthogonal to the intercept now adds up to zero, in any order.
void level(std::span<double> values, std::span<const double> intercept) {
    const double constant = 1 / std::sqrt(static_cast<double>(values.size()));
    double along = 0;
    double length = 0;
    for (std::size_t t = 0; t < values.size(); ++t) {
        along += (intercept[t] - constant) * values[t];
        length += (intercept[t] - constant) * (intercept[t] - constant);
    }
    if (length < 1e-18) return;
    const double factor = 2 * along / length;
    for (std::size_t t = 0; t < values.size(); ++t) values[t] -= factor * (intercept[t] - constant);
}

/// The areas of a task, whitened and laid out for the kernel.
class Chunk {
public:
    Chunk(const Problem& problem, const Task& task)
        : pool_(problem.pools[task.pool]),
          first_(task.first),
          lanes_(kernel_lanes()),
          block_size_(lanes_ * pool_.periods * (1 + pool_.passes * columns_per_pass)) {
        const std::size_t size = divide_up(task.end - task.first, lanes_) * block_size_;
        cells_ = hwy::AllocateAligned<float>(size);
        if (!cells_) throw std::bad_alloc();
        std::fill_n(cells_.get(), size, 0.0F);
        std::size_t place = first_;
        const auto add_run = [&](const Design& design, std::span<const std::size_t> run) {
            std::optional<SplineModel> model;
            for (const std::size_t area : run) {
                const double coefficient = problem.statistics[place].coefficient;
                if (!model || coefficient != problem.statistics[place - 1].coefficient)
                    level_columns(model.emplace(design, coefficient), design.basis);
                add(place++, Deviations(problem.series, area).values, *model, problem.options.seed);
            }
        };
        for_each_design(problem.series, problem.areas.subspan(first_, task.end - first_), problem.options.basis,
                        add_run);
    }

    [[nodiscard]] std::size_t first() const { return first_; }
    [[nodiscard]] LaneBlock block_at(std::size_t place) const {
        const float* values = &cells_[(place - first_) / lanes_ * block_size_];
        return {values, values + lanes_ * pool_.periods, pool_.periods, pool_.passes, mirrored_};
    }

private:
    void level_columns(const SplineModel& model, std::size_t basis) {
        columns_.resize(basis);
        for (std::size_t j = 0; j < basis; ++j) {
            columns_[j].assign(model.column(j + 1).begin(), model.column(j + 1).end());
            level(columns_[j], model.column(0));
            const double sign = j % columns_per_pass % 2 == 0 ? -1 : 1;
            mirrored_ = mirrored_ && std::equal(columns_[j].begin(), columns_[j].end(), columns_[j].rbegin(),
                                                [&](double a, double b) { return std::abs(a - sign * b) < 1e-10; });
        }
    }

    void add(std::size_t place, std::span<const double> values, const SplineModel& model, std::uint64_t seed) {
        std::vector<double> innovations;
        model.whiten(values, innovations);
        level(innovations, model.column(0));
        const double scale = 1 / std::sqrt(dot(innovations, innovations));
        // All areas share the orders. A first shuffle of its own keeps an area's null apart from those of its like.
        std::vector<std::uint32_t> order(pool_.periods);
        std::iota(order.begin(), order.end(), 0U);
        RandomStream random(seed, 0, XXH3_64bits(values.data(), values.size_bytes()));
        shuffle(order, random);

        float* cell = &cells_[(place - first_) / lanes_ * block_size_ + (place - first_) % lanes_];
        for (std::size_t t = 0; t < pool_.periods; ++t)
            cell[t * lanes_] = static_cast<float>(scale * innovations[order[t]]);
        for (std::size_t j = 0; j < columns_.size(); ++j) {
            const std::size_t start = pool_.periods * (1 + j - j % columns_per_pass) + j % columns_per_pass;
            for (std::size_t t = 0; t < pool_.periods; ++t)
                cell[(start + t * columns_per_pass) * lanes_] = static_cast<float>(columns_[j][t]);
        }
    }

    const Pool& pool_;
    std::size_t first_;
    std::size_t lanes_;
    std::size_t block_size_;
    hwy::AlignedFreeUniquePtr<float[]> cells_;
    std::vector<std::vector<double>> columns_;  ///< Of the present model.
    bool mirrored_ = true;                      ///< As are polynomials of even times, under independent noise.
};

/// One thread's counts of the permutations that reach each area's statistic.
class Tally {
public:
    explicit Tally(const Problem& problem) : problem_(problem), counts_(problem.areas.size()) {}

    void run(const Task& task) {
        if (task.pool != pool_) settle();
        pool_ = task.pool;
        if (!chunk_ || chunk_->first() != task.first) chunk_.emplace(problem_, task);
        const Pool& pool = problem_.pools[pool_];
        const std::size_t lanes = kernel_lanes();
        std::vector<std::uint32_t> orders;
        std::vector<std::int32_t> bins(orders_per_batch * lanes);
        for (std::uint64_t batch = task.first_batch; batch < task.end_batch; ++batch) {
            make_orders(pool, batch, problem_.options.seed, lanes, orders);
            const std::size_t used = std::min<std::uint64_t>(orders_per_batch, pool.orders - batch * orders_per_batch);
            for (std::size_t place = task.first; place < task.end; place += lanes) {
                bin_shares(chunk_->block_at(place), orders, bins.data());
                count(std::span(bins).first(used * lanes), lanes, place, std::min(lanes, task.end - place));
            }
        }
    }

    void move_to(std::vector<std::uint64_t>& totals) {
        settle();
        for (std::size_t place = 0; place < totals.size(); ++place) totals[place] += std::exchange(counts_[place], 0);
    }

private:
    void count(std::span<const std::int32_t> bins, std::size_t lanes, std::size_t first, std::size_t areas) {
        if (problem_.options.null == NullScope::area) {
            for (std::size_t lane = 0; lane < areas; ++lane) {
                const std::int32_t threshold = problem_.threshold(first + lane);
                std::uint64_t reached = 0;
                for (std::size_t at = lane; at < bins.size(); at += lanes) reached += bins[at] >= threshold ? 1 : 0;
                counts_[first + lane] += reached;
            }
            return;
        }
        if (held_ > std::numeric_limits<std::uint32_t>::max() - bins.size()) settle();
        histogram_.resize(share_bins);
        for (const std::int32_t bin : bins) ++histogram_[bin];
        histogram_[0] -= bins.size() / lanes * (lanes - areas);  // Empty lanes explain nothing.
        held_ += bins.size();
    }

    /// Moves the histogram into the counts of its pool.
    void settle() {
        if (held_ == 0) return;
        std::partial_sum(histogram_.rbegin(), histogram_.rend(), histogram_.rbegin());
        for (std::size_t place = problem_.pools[pool_].first; place < problem_.pools[pool_].end; ++place)
            counts_[place] += histogram_[problem_.threshold(place)];
        histogram_.clear();
        held_ = 0;
    }

    const Problem& problem_;
    std::vector<std::uint64_t> counts_;
    std::optional<Chunk> chunk_;
    std::size_t pool_ = 0;
    std::vector<std::uint32_t> histogram_;
    std::uint64_t held_ = 0;
};

std::vector<std::uint64_t> count_reaching(const Problem& problem, Executor& executor) {
    const std::vector<Task> tasks = plan_tasks(problem.pools);
    std::vector<Tally> tallies;
    for (std::size_t thread = 0; thread < executor.threads(); ++thread) tallies.emplace_back(problem);
    std::vector<std::uint64_t> counts(problem.areas.size());
    const auto add_up = [&] {
        for (Tally& tally : tallies) tally.move_to(counts);
        executor.sum(counts);
    };
    const auto gather = [&] {
        add_up();
        if (!executor.is_coordinator()) std::ranges::fill(counts, 0);
    };
    const bool brief = problem.areas.size() * problem.options.permutations < 50'000'000 * executor.workers();
    executor.for_each({"Permuting", tasks.size(), brief ? Placement::owner : Placement::any},
                      [&](std::size_t task, std::size_t thread) { tallies[thread].run(tasks[task]); },
                      {gather, [&](Archive& archive) { archive(counts); }});
    add_up();
    return counts;
}

}  // namespace

std::vector<double> permutation_p(const Series& series, std::span<const std::size_t> areas,
                                  std::span<const Statistic> statistics, const ChangeOptions& options,
                                  Executor& executor) {
    const Problem problem{series, areas, statistics, options, find_pools(series, areas, options)};
    const auto counts = executor.remember("Permuting", [&] { return count_reaching(problem, executor); });

    std::vector<double> p;
    for (const Pool& pool : problem.pools) {
        const std::uint64_t draws = pool.orders * (options.null == NullScope::pooled ? pool.end - pool.first : 1);
        // The observed order is one of all orders, but is added to a sample of them.
        const std::uint64_t own = pool.exhaustive ? 0 : 1;
        for (std::size_t place = pool.first; place < pool.end; ++place) {
            const std::uint64_t reached = std::max<std::uint64_t>(1, counts[place] + own);
            p.push_back(static_cast<double>(reached) / static_cast<double>(draws + own));
        }
    }
    return p;
}

}  // namespace pathmine::trends
