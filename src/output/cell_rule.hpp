#pragma once

#include <cstdint>
#include <map>
#include <span>

namespace pathmine::output {

/// How one run shows its counts. Equal counts look alike in all of its tables, so that comparing them adds nothing.
class CellRule {
public:
    explicit CellRule(std::uint64_t min_cell);

    [[nodiscard]] bool enough(double patients) const { return patients >= least_; }
    /// Neither none nor enough. An unknown number is small.
    [[nodiscard]] bool small(double count) const { return count != 0 && !enough(count); }
    /// A multiple of 5 that is not small.
    [[nodiscard]] double round(double count) const;

    /// Rounding alone can give a suppressed part away: 35 is at most 37, and 20 and 20 are at least 36, which leaves
    /// 1. Where that would happen, the whole is rounded the other way from now on.
    void guard(double whole, std::span<const double> parts);

private:
    [[nodiscard]] double nearest(double count) const;

    double least_;
    double least_shown_;
    std::map<double, double> moved_;
};

}  // namespace pathmine::output
