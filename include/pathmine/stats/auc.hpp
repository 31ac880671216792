#pragma once

#include <span>
#include <vector>

namespace pathmine {

struct RocPoint {
    double threshold;  ///< Rows with at least this score are called positive.
    double false_positive_rate;
    double true_positive_rate;
};

/// The ROC curve from (0, 0) to (1, 1), with a point for each distinct score. An outcome is 1 or 0, or a share between
/// them; no score is NaN. Empty unless both outcomes occur. The order of the rows does not matter.
[[nodiscard]] std::vector<RocPoint> roc_curve(std::span<const double> scores, std::span<const double> outcomes);

/// The area under that curve, which is the Mann-Whitney statistic with mid-ranks for ties; NaN if it is empty.
[[nodiscard]] double auc(std::span<const double> scores, std::span<const double> outcomes);

}  // namespace pathmine
