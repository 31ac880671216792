#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace pathmine::trends {

/// A changing set of unit vectors, which finds those that correlate with another above a threshold.
class CentreIndex {
public:
    struct Match {
        double correlation;
        std::size_t key;
    };

    explicit CentreIndex(std::size_t periods) : periods_(periods) {}

    /// Keys are small whole numbers.
    void insert(std::size_t key, std::span<const double> direction);
    void erase(std::size_t key);
    /// Every match above `threshold` but `key` itself, with its correlation in single precision.
    void find(std::size_t key, double threshold, std::vector<Match>& matches) const;

private:
    [[nodiscard]] std::size_t cell(std::size_t slot, std::size_t period) const;

    std::size_t periods_;
    std::vector<float> cells_;  ///< By block of slots, period, then slot.
    std::vector<std::size_t> key_of_;
    std::vector<std::size_t> slot_of_;
};

}  // namespace pathmine::trends
