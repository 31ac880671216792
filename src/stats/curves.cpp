#include "pathmine/stats/curves.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "pathmine/stats/cox.hpp"
#include "pathmine/stats/distributions.hpp"
#include "stats/newton.hpp"

namespace pathmine {
namespace {

struct Mass {
    double weight = 0;
    double variance = 0;  ///< How often a squared influence counts.

    void add(const FollowUp& patients, std::size_t row) {
        const double w = patients.weight[row];
        weight += w;
        variance += patients.sampling ? w * w : w;
    }
};

/// The estimates of survival and incidence, with each patient's influence on them. All who are still at risk have the
/// same influence, and that of those who have left changes linearly, so three sums of products are enough.
class ProductLimit {
public:
    void step(Mass censored, Mass outcome, Mass competing, Mass remaining) {
        const double at_risk = remaining.weight + censored.weight + outcome.weight + competing.weight;
        const double hazard = outcome.weight / at_risk;
        const double spared = (remaining.weight + censored.weight) / at_risk;
        const double jump = survival / at_risk;

        left_ii_ += hazard * (2 * left_si_ + hazard * left_ss_);
        left_si_ = spared * (left_si_ + hazard * left_ss_);
        left_ss_ *= spared * spared;
        on_incidence_ += (on_survival_ - jump) * hazard;
        on_survival_ = on_survival_ * spared + jump * (1 - spared);
        leave(censored, on_survival_, on_incidence_);
        leave(outcome, on_survival_ - jump, on_incidence_ + jump);
        leave(competing, on_survival_ - jump, on_incidence_);
        remaining_ = remaining.variance;
        incidence += survival * hazard;
        survival *= spared;
    }

    [[nodiscard]] double survival_variance() const { return left_ss_ + remaining_ * on_survival_ * on_survival_; }
    [[nodiscard]] double incidence_variance() const { return left_ii_ + remaining_ * on_incidence_ * on_incidence_; }

    double survival = 1;
    double incidence = 0;

private:
    void leave(Mass mass, double on_survival, double on_incidence) {
        left_ss_ += mass.variance * on_survival * on_survival;
        left_si_ += mass.variance * on_survival * on_incidence;
        left_ii_ += mass.variance * on_incidence * on_incidence;
    }

    double on_survival_ = 0;
    double on_incidence_ = 0;
    double remaining_ = 0;
    double left_ss_ = 0;
    double left_si_ = 0;
    double left_ii_ = 0;
};

Curve estimate_curve(const FollowUp& patients, bool incidence) {
    std::vector<Mass> from(patients.size() + 1);  // Summed from the end, so that the last risk set is exact.
    for (std::size_t i = patients.size(); i-- > 0;) (from[i] = from[i + 1]).add(patients, i);
    Curve curve;
    ProductLimit limit;
    for (std::size_t first = 0, end = 0; first < patients.size(); first = end) {
        std::array<Mass, 3> leaving;
        for (; end < patients.size() && patients.time[end] == patients.time[first]; ++end)
            leaving[static_cast<std::size_t>(patients.event[end]) % (incidence ? 3 : 2)].add(patients, end);
        limit.step(leaving[0], leaving[1], leaving[2], from[end]);
        if (leaving[1].weight == 0) continue;
        const double estimate = incidence ? std::min(1.0, limit.incidence) : limit.survival;
        const double variance = std::max(0.0, incidence ? limit.incidence_variance() : limit.survival_variance());
        const double factor = estimate > 0 ? std::exp(z_95 * std::sqrt(variance) / estimate) : NAN;
        curve.push_back({patients.time[first], from[first].weight, leaving[1].weight, estimate, estimate / factor,
                         std::min(estimate * factor, 1.0)});
    }
    return curve;
}

ChiSquaredTest robust_log_rank(const FollowUp& patients, std::span<const std::uint32_t> group, std::size_t groups) {
    CoxData data(patients);
    std::vector<double> member(group.size());
    for (std::size_t g = 1; g < groups; ++g) {
        for (std::size_t i = 0; i < member.size(); ++i) member[i] = group[i] == g ? 1 : 0;
        data.add_column(member);
    }
    return data.robust_score_test();
}

}  // namespace

Curve kaplan_meier(const FollowUp& patients) {
    return estimate_curve(patients, false);
}

Curve cumulative_incidence(const FollowUp& patients) {
    return estimate_curve(patients, true);
}

ChiSquaredTest log_rank(const FollowUp& patients, std::span<const std::uint32_t> group, std::size_t groups) {
    if (patients.sampling) return robust_log_rank(patients, group, groups);
    std::vector<double> at_risk(groups);
    std::vector<double> excess(groups);  // Observed less expected.
    SquareMatrix covariance(groups);
    double total = 0;
    double events = 0;
    for (std::size_t i = patients.size(); i-- > 0;) {
        const double outcome = patients.event[i] == EventKind::outcome ? patients.weight[i] : 0;
        at_risk[group[i]] += patients.weight[i];
        total += patients.weight[i];
        excess[group[i]] += outcome;
        events += outcome;
        if (events == 0 || (i > 0 && patients.time[i - 1] == patients.time[i])) continue;
        const double spread = total > 1 ? events * (total - events) / ((total - 1) * total * total) : 0;
        for (std::size_t a = 0; a < groups; ++a) {
            excess[a] -= events * (at_risk[a] / total);
            for (std::size_t b = 0; b < groups; ++b)
                covariance(a, b) += spread * at_risk[a] * ((a == b ? total : 0) - at_risk[b]);
        }
        events = 0;
    }
    std::vector<std::size_t> all(groups);
    std::iota(all.begin(), all.end(), 0);
    return test_zero(excess, covariance, all);
}

}  // namespace pathmine
