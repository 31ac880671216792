#include "pathmine/stats/cox.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "stats/kernels.hpp"
#include "stats/partial_likelihood.hpp"

namespace pathmine {
namespace {

using Columns = std::vector<std::vector<double>>;

SquareMatrix cross_products(const Columns& columns) {
    SquareMatrix sums(columns.size());
    if (!columns.empty())
        add_cross_products({columns.begin(), columns.end()}, std::vector<double>(columns.front().size(), 1), sums);
    return sums;
}

Fit maximise_partial(PartialLikelihood& likelihood, std::span<const double> reach) {
    const auto evaluate = [&](std::span<const double> coefficients) {
        likelihood.move_to(coefficients);
        return likelihood.derivatives();
    };
    return maximise(evaluate, std::vector<double>(reach.size()), reach);
}

/// Each event time's progress, centred over the events.
std::vector<double> centred_progress(const RiskSets& sets) {
    double sum = 0;
    double weight = 0;
    for (const EventTime& time : sets.times) {
        sum += time.weight * time.progress;
        weight += time.weight;
    }
    std::vector<double> centred(sets.times.size());
    for (std::size_t t = 0; t < centred.size(); ++t) centred[t] = sets.times[t].progress - sum / weight;
    return centred;
}

/// The variance of the time-weighted score from the patients' residuals, less what fitting the model explains.
SquareMatrix robust_variance(PartialLikelihood& likelihood, const Fit& fit, std::span<const double> emphasis,
                             const SquareMatrix& mixed) {
    const Columns plain = likelihood.score_residuals();
    Columns timed = likelihood.score_residuals(emphasis);
    std::vector<double> row(plain.size());
    std::vector<double> explained(plain.front().size());
    for (std::size_t j = 0; j < timed.size(); ++j) {
        for (std::size_t k = 0; k < row.size(); ++k) row[k] = mixed(j, k);
        combine({plain.begin(), plain.end()}, multiply(fit.covariance, row), explained);
        std::ranges::transform(timed[j], explained, timed[j].begin(), std::minus{});
    }
    return cross_products(timed);
}

/// `fit` has the model-based covariance.
std::vector<ChiSquaredTest> test_proportionality(PartialLikelihood& likelihood, const Fit& fit,
                                                 std::vector<double> emphasis, std::span<const ColumnSet> terms,
                                                 bool robust) {
    const Derivatives mixed = likelihood.derivatives(emphasis);
    SquareMatrix variance = robust ? robust_variance(likelihood, fit, emphasis, mixed.information) : SquareMatrix();
    for (double& value : emphasis) value *= value;
    Derivatives timed = likelihood.derivatives(emphasis);
    const SquareMatrix explained = sandwich(mixed.information, fit.covariance);
    for (std::size_t j = 0; j < explained.size(); ++j) {
        for (std::size_t k = 0; k < explained.size(); ++k) timed.information(j, k) -= explained(j, k);
    }
    if (!robust) variance = timed.information;

    std::vector<ChiSquaredTest> tests;
    ColumnSet all;
    for (ColumnSet term : terms) {
        // A column that varies at one event time only has no trend to test.
        std::erase_if(term, [&](std::size_t j) {
            return fit.status[j] != Estimability::finite || !(timed.information(j, j) > 1e-9 * timed.magnitude[j]);
        });
        tests.push_back(test_zero(mixed.score, variance, term));
        all.insert(all.end(), term.begin(), term.end());
    }
    tests.push_back(test_zero(mixed.score, variance, all));
    return tests;
}

}  // namespace

struct CoxData::State {
    RiskSets sets;
    bool sampling;
    Columns columns = {};  ///< Centred in each stratum.
    std::vector<double> reach = {};

    [[nodiscard]] Predictors all() const { return {columns.begin(), columns.end()}; }

    void make_robust(Fit& fit, PartialLikelihood& likelihood) const {
        if (sampling) fit.covariance = sandwich(fit.covariance, cross_products(likelihood.score_residuals()));
    }
};

CoxData::CoxData(const FollowUp& patients, std::span<const std::uint32_t> stratum)
    : state_(std::make_unique<State>(State{RiskSets(patients, stratum), patients.sampling})) {}

CoxData::~CoxData() = default;

void CoxData::add_column(std::span<const double> values) {
    const RiskSets& sets = state_->sets;
    std::vector<double>& column = state_->columns.emplace_back(sets.rows());
    double& reach = state_->reach.emplace_back();
    std::size_t begin = 0;
    for (const std::size_t end : sets.stratum_ends) {
        const double origin = values[sets.patient[begin]];  // So that a constant becomes exactly zero.
        double sum = 0;
        for (std::size_t i = begin; i < end; ++i) sum += column[i] = values[sets.patient[i]] - origin;
        const double mean = sum / static_cast<double>(end - begin);
        double largest = reach;
        for (std::size_t i = begin; i < end; ++i) largest = std::max(largest, std::abs(column[i] -= mean));
        reach = largest;
        begin = end;
    }
}

Fit CoxData::fit(const ColumnSet& columns) const {
    Predictors chosen;
    std::vector<double> reach;
    for (const std::size_t column : columns) {
        chosen.emplace_back(state_->columns[column]);
        reach.push_back(state_->reach[column]);
    }
    PartialLikelihood likelihood(state_->sets, std::move(chosen));
    Fit fit = maximise_partial(likelihood, reach);
    if (state_->sampling) likelihood.move_to(fit.coefficients);
    state_->make_robust(fit, likelihood);
    return fit;
}

CoxModel CoxData::fit_and_check(std::span<const ColumnSet> terms) const {
    const RiskSets& sets = state_->sets;
    CoxModel model;
    {
        PartialLikelihood likelihood(sets, state_->all());
        model.fit = maximise_partial(likelihood, state_->reach);
        likelihood.move_to(model.fit.coefficients);
        model.proportionality =
            test_proportionality(likelihood, model.fit, centred_progress(sets), terms, state_->sampling);
        state_->make_robust(model.fit, likelihood);
    }
    std::vector<double> score(sets.rows());
    combine(state_->all(), model.fit.coefficients, score);
    model.concordance = concordance(sets, score);
    return model;
}

ChiSquaredTest CoxData::robust_score_test() const {
    ColumnSet all(state_->columns.size());
    std::iota(all.begin(), all.end(), 0);
    PartialLikelihood likelihood(state_->sets, state_->all());
    likelihood.move_to(std::vector<double>(all.size()));
    return test_zero(likelihood.derivatives().score, cross_products(likelihood.score_residuals()), all);
}

}  // namespace pathmine
