#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "pathmine/data/baskets.hpp"

namespace pathmine {

struct BasketOptions {
    std::uint64_t codes = 1000;
    double mean_size = 11;      ///< Distinct codes for each patient, before the planted ones.
    double skew = 1;            ///< The code of rank r is drawn in proportion to r^-skew.
    std::uint64_t planted = 5;  ///< Pairs; at most a quarter of the codes.
    double strength = 0.6;      ///< The chance that a pair's first code brings its second.
    std::uint64_t seed = 1;
};

/// Patients differ in how many codes they have, and draw them independently. That alone links every two codes, so only
/// the planted pairs are true findings.
class BasketSimulator {
public:
    explicit BasketSimulator(const BasketOptions& options);

    /// In rising order, and never empty. It depends on the seed and `patient` alone.
    [[nodiscard]] std::vector<Code> basket(std::uint64_t patient) const;
    [[nodiscard]] const std::vector<std::array<Code, 2>>& planted() const { return planted_; }

private:
    BasketOptions options_;
    std::vector<double> cumulative_;
    std::vector<std::array<Code, 2>> planted_;
};

}  // namespace pathmine
