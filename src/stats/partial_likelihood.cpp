#include "stats/partial_likelihood.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <utility>

#include "stats/kernels.hpp"

namespace pathmine {
namespace {

using Block = std::array<double, block_rows>;

double emphasis_at(std::span<const double> emphasis, std::size_t time) {
    return emphasis.empty() ? 1 : emphasis[time];
}

/// A weighted sum of logarithms, which takes one logarithm for a run of unweighted terms.
class LogSum {
public:
    void add(double weight, double value) {
        if (weight != 1) {
            sum_ += weight * std::log(value);
        } else if (product_ *= value; !(product_ > 1e-100 && product_ < 1e100)) {
            sum_ += std::log(std::exchange(product_, 1));
        }
    }
    [[nodiscard]] double total() const { return sum_ + std::log(product_); }

private:
    double sum_ = 0;
    double product_ = 1;
};

/// Calls `add(k, count)` so that, for a function that is smooth up to `pole`, the sum of count * function(k) is its sum
/// over k = 0 ... terms - 1, to 13 digits. A run that is short against its distance from the pole takes Gauss's
/// three-point rule for sums, so a billion tied events take about three thousand calls.
template <class Add>
void sum_smoothly(double terms, double pole, const Add& add) {
    for (double k = 0; k < terms;) {
        const double run = std::min(terms - k, std::floor((pole - k) / 64));
        if (!(run > 3)) {
            add(k++, 1);
            continue;
        }
        const double middle = k + (run - 1) / 2;
        const double squared_offset = (3 * run * run - 7) / 20;
        const double outer = run * (run * run - 1) / (24 * squared_offset);
        add(middle - std::sqrt(squared_offset), outer);
        add(middle, run - 2 * outer);
        add(middle + std::sqrt(squared_offset), outer);
        k += run;
    }
}

EfronSums efron_sums(const EventTime& time, double all, double events, LogSum& logs) {
    if (time.ties == 1) {
        logs.add(time.weight, all);
        const double inverse = 1 / all;
        return {.hazard = time.weight * inverse, .squared = time.weight * inverse * inverse};
    }
    EfronSums sums;
    const double mean_weight = time.weight / time.ties;
    sum_smoothly(time.ties, time.ties * all / events, [&](double k, double count) {
        const double f = k / time.ties;
        const double risk = all - f * events;
        const double hazard = count * mean_weight / risk;
        const double squared = hazard / risk;
        logs.add(count * mean_weight, risk);
        sums.hazard += hazard;
        sums.hazard_f += hazard * f;
        sums.squared += squared;
        sums.mean_f += squared * f;
        sums.variance_f += squared * f * f;
    });
    sums.mean_f /= sums.squared;
    sums.variance_f -= sums.mean_f * sums.mean_f * sums.squared;
    return sums;
}

/// Calls `work(first, count)` for each block.
template <class Work>
void in_blocks(std::size_t size, const Work& work) {
    for (std::size_t first = 0; first < size; first += block_rows) work(first, std::min(block_rows, size - first));
}

}  // namespace

PartialLikelihood::PartialLikelihood(const RiskSets& sets, Predictors columns)
    : sets_(sets),
      columns_(std::move(columns)),
      event_totals_(columns_.size()),
      risk_(sets.rows()),
      efron_(sets.times.size()),
      exposure_(2 * sets.times.size()) {
    for (std::size_t i = 0; i < risk_.size(); ++i) risk_[i] = sets.weight[i] * (sets.slot[i] % 2);
    add_products(columns_, risk_, event_totals_);
}

void PartialLikelihood::sum_risk_sets(std::span<const EventTime> times, const double* values, double& running,
                                      double* all, double* events) {
    // A loop for each event time would mispredict its few rows, so whole stretches of a stratum are summed at once.
    for (std::size_t first = 0, end = 1; first < times.size(); first = end++) {
        while (end < times.size() && !times[end].opens_stratum) ++end;
        const std::size_t begin = times[first].begin;
        const std::size_t rows = times[end - 1].end - begin;
        if (prefix_.size() <= rows) prefix_.resize(rows + 1);
        double sum = prefix_[0] = times[first].opens_stratum ? 0 : running;
        for (std::size_t i = 0; i < rows; ++i)
            prefix_[i + 1] = sum += values == nullptr ? risk_[begin + i] : risk_[begin + i] * values[begin + i];
        running = sum;
        for (std::size_t t = first; t < end; ++t) {
            all[t] = prefix_[times[t].end - begin];
            events[t] = all[t] - prefix_[times[t].first_event - begin];
        }
    }
}

void PartialLikelihood::move_to(std::span<const double> coefficients) {
    in_blocks(risk_.size(), [&](std::size_t first, std::size_t count) {
        const std::span<double> risk(&risk_[first], count);
        combine(slice(columns_, first, count), coefficients, risk);
        exponentiate(risk);
        for (std::size_t i = 0; i < count; ++i) risk[i] *= sets_.weight[first + i];
    });
    LogSum logs;
    double running = 0;
    in_blocks(efron_.size(), [&](std::size_t first, std::size_t count) {
        Block all;
        Block events;
        sum_risk_sets({&sets_.times[first], count}, nullptr, running, all.data(), events.data());
        for (std::size_t t = 0; t < count; ++t)
            efron_[first + t] = efron_sums(sets_.times[first + t], all[t], events[t], logs);
    });
    value_ = std::inner_product(coefficients.begin(), coefficients.end(), event_totals_.begin(), -logs.total());
}

void PartialLikelihood::accumulate_hazard(std::span<const double> emphasis) {
    double hazard = 0;
    for (std::size_t t = efron_.size(); t-- > 0;) {
        const double g = emphasis_at(emphasis, t);
        hazard += g * efron_[t].hazard;
        exposure_[2 * t] = {0, hazard};
        exposure_[2 * t + 1] = {g, hazard - g * efron_[t].hazard_f};
        if (sets_.times[t].opens_stratum) hazard = 0;
    }
}

void PartialLikelihood::subtract_means(std::span<const double> emphasis, SquareMatrix& information) {
    std::vector<double> running(columns_.size());
    std::vector<Block> all(columns_.size());
    std::vector<Block> events(columns_.size());
    in_blocks(efron_.size(), [&](std::size_t first, std::size_t count) {
        Block all_weights;
        Block event_weights;
        bool tied = false;
        for (std::size_t t = 0; t < count; ++t) {
            all_weights[t] = -emphasis_at(emphasis, first + t) * efron_[first + t].squared;
            event_weights[t] = -emphasis_at(emphasis, first + t) * efron_[first + t].variance_f;
            tied |= sets_.times[first + t].ties > 1;
        }
        for (std::size_t c = 0; c < columns_.size(); ++c) {
            sum_risk_sets({&sets_.times[first], count}, columns_[c].data(), running[c], all[c].data(),
                          events[c].data());
            for (std::size_t t = 0; tied && t < count; ++t) all[c][t] -= efron_[first + t].mean_f * events[c][t];
        }
        add_cross_products({all.begin(), all.end()}, {all_weights.data(), count}, information);
        if (tied) add_cross_products({events.begin(), events.end()}, {event_weights.data(), count}, information);
    });
}

Derivatives PartialLikelihood::derivatives(std::span<const double> emphasis) {
    Derivatives sums(columns_.size());
    sums.value = value_;
    accumulate_hazard(emphasis);
    in_blocks(risk_.size(), [&](std::size_t first, std::size_t count) {
        Block expected;
        Block residual;
        for (std::size_t i = 0; i < count; ++i) {
            const Exposure& exposure = exposure_[sets_.slot[first + i]];
            expected[i] = risk_[first + i] * exposure.hazard;
            residual[i] = sets_.weight[first + i] * exposure.observed - expected[i];
        }
        const Predictors block = slice(columns_, first, count);
        add_products(block, {residual.data(), count}, sums.score);
        add_cross_products(block, {expected.data(), count}, sums.information);
    });
    for (std::size_t c = 0; c < columns_.size(); ++c) sums.magnitude[c] = sums.information(c, c);
    subtract_means(emphasis, sums.information);
    return sums;
}

std::vector<std::vector<double>> PartialLikelihood::score_residuals(std::span<const double> emphasis) {
    accumulate_hazard(emphasis);
    std::vector<std::vector<double>> residuals;
    std::vector<double> all(efron_.size());
    std::vector<double> events(efron_.size());
    std::vector<Exposure> means(exposure_.size());  // As `exposure_`, with each part times its risk set's mean.
    for (const std::span<const double> x : columns_) {
        double running = 0;
        sum_risk_sets(sets_.times, x.data(), running, all.data(), events.data());
        double hazard = 0;
        for (std::size_t t = efron_.size(); t-- > 0;) {
            const EfronSums& sums = efron_[t];
            const double g = emphasis_at(emphasis, t);
            const double step = sums.squared * (all[t] - sums.mean_f * events[t]);
            hazard += g * step;
            means[2 * t] = {0, hazard};
            means[2 * t + 1] = {g * (sums.hazard * all[t] - sums.hazard_f * events[t]) / sets_.times[t].weight,
                                hazard - g * (sums.mean_f * step - sums.variance_f * events[t])};
            if (sets_.times[t].opens_stratum) hazard = 0;
        }
        std::vector<double>& residual = residuals.emplace_back(x.size());
        for (std::size_t i = 0; i < x.size(); ++i) {
            const Exposure& own = exposure_[sets_.slot[i]];
            const Exposure& mean = means[sets_.slot[i]];
            residual[i] =
                sets_.weight[i] * (own.observed * x[i] - mean.observed) - risk_[i] * (own.hazard * x[i] - mean.hazard);
        }
    }
    return residuals;
}

}  // namespace pathmine
