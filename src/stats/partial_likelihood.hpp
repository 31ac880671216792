#pragma once

#include <span>
#include <vector>

#include "stats/newton.hpp"
#include "stats/risk_sets.hpp"

namespace pathmine {

/// Efron's correction takes d tied events one by one: at the k-th, from 0, the share f = k / d of each has left the
/// risk set, whose total risk is then r. These are sums over k, times the events' mean weight.
struct EfronSums {
    double hazard = 0;      ///< 1 / r
    double hazard_f = 0;    ///< f / r
    double squared = 0;     ///< 1 / r^2
    double mean_f = 0;      ///< f / r^2, divided by `squared`
    double variance_f = 0;  ///< (f - mean_f)^2 / r^2
};

/// Cox's partial likelihood at one set of coefficients. Its information is a weighted cross product over the patients
/// less one over the event times, so no matrix is updated row by row.
class PartialLikelihood {
public:
    /// `columns` are in the order of the risk sets' rows.
    PartialLikelihood(const RiskSets& sets, Predictors columns);

    void move_to(std::span<const double> coefficients);

    /// `emphasis` multiplies each event time's part of the score and information; empty: 1.
    [[nodiscard]] Derivatives derivatives(std::span<const double> emphasis = {});
    /// For each column, each row's part of that score.
    [[nodiscard]] std::vector<std::vector<double>> score_residuals(std::span<const double> emphasis = {});

private:
    struct Exposure {
        double observed;
        double hazard;  ///< Cumulative.
    };

    void accumulate_hazard(std::span<const double> emphasis);
    void subtract_means(std::span<const double> emphasis, SquareMatrix& information);
    /// For some event times, the sum of risk times `values` over each risk set, and over its events alone. `running`
    /// carries the former from the event time before them.
    void sum_risk_sets(std::span<const EventTime> times, const double* values, double& running, double* all,
                       double* events);

    const RiskSets& sets_;
    Predictors columns_;
    double value_ = 0;
    std::vector<double> event_totals_;  ///< Of each column.
    std::vector<double> risk_;          ///< By row, with its weight.
    std::vector<EfronSums> efron_;      ///< By event time.
    std::vector<Exposure> exposure_;    ///< By slot.
    std::vector<double> prefix_;
};

}  // namespace pathmine
