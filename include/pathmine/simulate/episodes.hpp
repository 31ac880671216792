#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace pathmine {

struct StayOptions {
    std::uint64_t clusters = 5;
    std::uint64_t variables = 13;
    std::uint64_t hours = 24;
    double observed = 0.38;  ///< The share of an episode's hours and variables that have a reading.
    std::uint64_t seed = 1;
};

struct SimulatedStay {
    struct Reading {
        std::uint32_t minute;
        std::uint32_t variable;
        double value;
    };
    std::vector<Reading> readings;  ///< By hour.
    std::size_t cluster;            ///< From 0. Later clusters are rarer, and more of them die.
    std::string diagnosis;
    bool died;
};

/// Intensive-care stays from planted clusters, each with its own smooth curve and noise for each variable.
class StaySimulator {
public:
    explicit StaySimulator(const StayOptions& options);

    [[nodiscard]] const std::vector<std::string>& variables() const { return names_; }
    /// Depends on the options and the number alone.
    [[nodiscard]] SimulatedStay stay(std::uint64_t number) const;

private:
    StayOptions options_;
    std::vector<std::string> names_;
    std::vector<double> weights_;
    std::vector<double> rates_;   ///< How often each variable is measured.
    std::vector<double> curves_;  ///< By cluster, variable and hour, in standard deviations.
    std::vector<double> noises_;  ///< By cluster and variable.
};

}  // namespace pathmine
