#include "pathmine/stats/auc.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

namespace pathmine {
namespace {

/// The curve in numbers of rows, which add exactly, in place of rates.
std::vector<RocPoint> count_positives(std::span<const double> scores, std::span<const double> outcomes) {
    std::vector<std::pair<double, double>> rows(scores.size());
    for (std::size_t i = 0; i < rows.size(); ++i) rows[i] = {scores[i], outcomes[i]};
    std::ranges::sort(rows, std::greater{});
    std::vector<RocPoint> points = {{HUGE_VAL, 0, 0}};
    for (const auto& [score, outcome] : rows) {
        if (points.size() == 1 || score != points.back().threshold) points.push_back(points.back());
        points.back().threshold = score;
        points.back().false_positive_rate += 1 - outcome;
        points.back().true_positive_rate += outcome;
    }
    if (points.back().false_positive_rate == 0 || points.back().true_positive_rate == 0) points.clear();
    return points;
}

}  // namespace

std::vector<RocPoint> roc_curve(std::span<const double> scores, std::span<const double> outcomes) {
    std::vector<RocPoint> points = count_positives(scores, outcomes);
    for (RocPoint& point : points) {
        point.false_positive_rate /= points.back().false_positive_rate;
        point.true_positive_rate /= points.back().true_positive_rate;
    }
    return points;
}

double auc(std::span<const double> scores, std::span<const double> outcomes) {
    const std::vector<RocPoint> points = count_positives(scores, outcomes);
    if (points.empty()) return NAN;
    double area = 0;
    for (std::size_t i = 1; i < points.size(); ++i) {
        area += (points[i].false_positive_rate - points[i - 1].false_positive_rate) *
                (points[i].true_positive_rate + points[i - 1].true_positive_rate) / 2;
    }
    return area / (points.back().false_positive_rate * points.back().true_positive_rate);
}

}  // namespace pathmine
