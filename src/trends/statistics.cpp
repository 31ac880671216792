#include "trends/statistics.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "pathmine/core/checked.hpp"
#include "pathmine/stats/distributions.hpp"
#include "trends/noise_prior.hpp"
#include "trends/spline_model.hpp"

namespace pathmine::trends {
namespace {

constexpr std::size_t areas_per_task = 64;
/// These fix the common coefficient to about 0.005, and more would only cost time.
constexpr std::size_t most_prior_areas = 8192;
constexpr double least_tail = 1e-280;

// Fits are smooth in the coefficient, so they are made at every fourth grid point and interpolated.
constexpr std::size_t node_stride = 4;
constexpr std::size_t nodes = grid_size / node_stride + 1;

/// The cubic through the four nodes around a grid point.
template <class Value>
double interpolate(std::size_t point, const Value& at_node) {
    const std::size_t first = std::clamp<std::size_t>(point / node_stride, 1, nodes - 3) - 1;
    const double x = static_cast<double>(point - first * node_stride) / node_stride;
    return (x - 2) * (x - 3) * (3 * x * at_node(first + 1) - (x - 1) * at_node(first)) / 6 +
           x * (x - 1) * ((x - 2) * at_node(first + 3) - 3 * (x - 3) * at_node(first + 2)) / 6;
}

double f_of(const Fit& fit, const Design& design) {
    if (fit.is_exact()) return std::numeric_limits<double>::infinity();
    return fit.explained / fit.residual * design.residual_df() / static_cast<double>(design.basis);
}

/// One area's fits at all nodes.
struct Profile {
    std::array<double, nodes> log_likelihood{};
    std::array<double, nodes> f{};

    [[nodiscard]] bool is_exact() const { return std::isinf(std::ranges::max(f)); }

    /// Flat for an exact fit, which leaves no noise to learn from.
    [[nodiscard]] Grid likelihood() const {
        std::array<double, grid_size> logs{};
        if (!is_exact()) {
            for (std::size_t g = 0; g < grid_size; ++g)
                logs[g] = interpolate(g, [&](std::size_t node) { return log_likelihood[node]; });
        }
        const double best = std::ranges::max(logs);
        Grid grid{};
        for (std::size_t g = 0; g < grid_size; ++g) {
            if (logs[g] > best - 45) grid[g] = static_cast<float>(std::exp(logs[g] - best));
        }
        return grid;
    }
};

std::vector<Profile> profile(const Series& series, std::span<const std::size_t> areas, const Design& design) {
    std::vector<Deviations> deviations;
    for (const std::size_t area : areas) deviations.emplace_back(series, area);
    std::vector<Profile> profiles(areas.size());
    std::vector<double> residuals;
    for (std::size_t node = 0; node < nodes; ++node) {
        const SplineModel model(design, std::tanh(z_at(static_cast<double>(node * node_stride))));
        for (std::size_t i = 0; i < areas.size(); ++i) {
            const Fit fit = model.fit(deviations[i].values, residuals);
            profiles[i].log_likelihood[node] = model.log_likelihood(fit);
            profiles[i].f[node] = f_of(fit, design);
        }
    }
    return profiles;
}

double log_tail(double f, const Design& design) {
    return std::log(std::max(f_tail(f, static_cast<double>(design.basis), design.residual_df()), least_tail));
}

/// The F with this tail, by the secant method from a nearby value.
double f_with_tail(double tail, double start, const Design& design) {
    const auto miss = [&](double log_f) { return log_tail(std::exp(log_f), design) - std::log(tail); };
    double before = std::log(start);
    double missed_before = miss(before);
    double now = before + (missed_before > 0 ? 0.05 : -0.05);
    for (int step = 0; step < 100 && std::abs(now - before) > 1e-7; ++step) {
        const double missed = miss(now);
        const double slope = std::min((missed - missed_before) / (now - before), -1e-12);
        missed_before = missed;
        before = std::exchange(now, now - std::clamp(missed / slope, -1.0, 1.0));
    }
    return std::exp(now);
}

Statistic moderate(const Profile& fits, const NoisePrior& prior, const Design& design) {
    const Grid posterior = prior.posterior(fits.likelihood());
    double z = 0;
    for (std::size_t g = 0; g < grid_size; ++g) z += posterior[g] * z_at(static_cast<double>(g));
    if (fits.is_exact()) return {std::numeric_limits<double>::infinity(), 1, std::tanh(z)};

    std::array<std::optional<double>, nodes> log_tails;
    const auto tail_at = [&](std::size_t node) {
        if (!log_tails[node]) log_tails[node] = log_tail(fits.f[node], design);
        return *log_tails[node];
    };
    double tail = 0;
    double f = 0;
    for (std::size_t g = 0; g < grid_size; ++g) {
        if (posterior[g] < 1e-10) continue;
        tail += posterior[g] * std::exp(std::min(0.0, interpolate(g, tail_at)));
        f += posterior[g] * std::max(0.0, interpolate(g, [&](std::size_t node) { return fits.f[node]; }));
    }
    // At either extreme the tail no longer tells values apart, and the mean of F ranks them.
    if (tail > 1e-250 && tail < 1 - 1e-5 && f > 0) f = f_with_tail(tail, f, design);
    return {f, f / (f + design.residual_df() / static_cast<double>(design.basis)), std::tanh(z)};
}

/// Collects what `compute(design, run, results)` appends for each run of areas with one design.
template <class Result, class Compute>
std::vector<Result> map_designs(const Series& series, std::span<const std::size_t> areas, std::size_t basis,
                                Executor& executor, const Compute& compute) {
    const Job job{"Fitting splines", divide_up(areas.size(), areas_per_task), Placement::owner, true};
    std::vector<Result> all;
    for (const std::vector<Result>& part : executor.map(job, [&](std::size_t task) {
             const auto rest = areas.subspan(task * areas_per_task);
             std::vector<Result> results;
             for_each_design(series, rest.first(std::min(areas_per_task, rest.size())), basis,
                             [&](const Design& design, auto run) { compute(design, run, results); });
             return results;
         }))
        all.insert(all.end(), part.begin(), part.end());
    return all;
}

NoisePrior learn_prior(const Series& series, std::span<const std::size_t> areas, std::size_t basis,
                       Executor& executor) {
    std::vector<std::size_t> sample(std::min(areas.size(), most_prior_areas));
    for (std::size_t i = 0; i < sample.size(); ++i) sample[i] = areas[i * areas.size() / sample.size()];
    return NoisePrior(
        map_designs<Grid>(series, sample, basis, executor, [&](const Design& design, auto run, auto& out) {
            for (const Profile& fits : profile(series, run, design)) out.push_back(fits.likelihood());
        }));
}

}  // namespace

Statistics compute_statistics(const Series& series, std::span<const std::size_t> areas, const ChangeOptions& options,
                              Executor& executor) {
    if (options.noise == Noise::independent) {
        const auto plain = [&](const Design& design, auto run, std::vector<Statistic>& out) {
            const SplineModel model(design, 0);
            std::vector<double> residuals;
            for (const std::size_t area : run) {
                const Fit fit = model.fit(Deviations(series, area).values, residuals);
                out.push_back({f_of(fit, design), fit.share(), 0});
            }
        };
        return {map_designs<Statistic>(series, areas, options.basis, executor, plain), {}};
    }
    const NoisePrior prior = learn_prior(series, areas, options.basis, executor);
    const auto moderated = [&](const Design& design, auto run, std::vector<Statistic>& out) {
        for (const Profile& fits : profile(series, run, design)) out.push_back(moderate(fits, prior, design));
    };
    return {map_designs<Statistic>(series, areas, options.basis, executor, moderated), prior.summary()};
}

}  // namespace pathmine::trends
