#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace pathmine {

enum class EventKind : std::uint8_t { censored, outcome, competing };

/// The values at the given rows.
template <class Value>
[[nodiscard]] std::vector<Value> pick(const std::vector<Value>& values, std::span<const std::uint32_t> rows) {
    std::vector<Value> picked(rows.size());
    for (std::size_t i = 0; i < rows.size(); ++i) picked[i] = values[rows[i]];
    return picked;
}

/// Patients by rising time. Sums run in this order, so fix the order of ties if the last bit must be reproducible.
struct FollowUp {
    std::vector<double> time;
    std::vector<EventKind> event;
    std::vector<double> weight;  ///< Positive; 1 in unweighted data.
    /// Sampling weights get sandwich variances. Otherwise a weight is whole, and stands for so many identical rows.
    bool sampling = false;

    [[nodiscard]] std::size_t size() const { return time.size(); }
    /// `rows` must rise.
    [[nodiscard]] FollowUp subset(std::span<const std::uint32_t> rows) const {
        return {pick(time, rows), pick(event, rows), pick(weight, rows), sampling};
    }
};

}  // namespace pathmine
