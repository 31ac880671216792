#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace pathmine {

class Stopwatch {
public:
    [[nodiscard]] double seconds() const {
        return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
    }

private:
    std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

/// What one named step of a run cost the coordinator. Steps of one name add up.
struct PhaseRecord {
    std::string name;
    double seconds = 0;
    std::uint64_t peak_bytes = 0;    ///< The process's peak resident memory when the step ended.
    double coordinator_seconds = 0;  ///< In steps that only the coordinator runs, which more ranks cannot shorten.
    double serial_seconds = 0;       ///< The part of that which more threads cannot shorten either.
    std::uint64_t bytes_sent = 0;    ///< A collective call counts once, whatever the number of ranks.
    std::uint64_t bytes_received = 0;
    std::uint64_t messages = 0;
};

/// Adds what was spent in its lifetime to the record of its name, less what the phases inside it spent.
class Phase {
public:
    /// `meter` gives the totals since any fixed moment.
    Phase(std::vector<PhaseRecord>& records, std::string name, std::function<PhaseRecord()> meter);
    ~Phase();
    Phase(const Phase&) = delete;
    Phase& operator=(const Phase&) = delete;

private:
    [[nodiscard]] PhaseRecord unrecorded() const;

    std::vector<PhaseRecord>& records_;
    std::size_t index_;
    std::function<PhaseRecord()> meter_;
    PhaseRecord unrecorded_before_;
};

/// This process's resident memory: now, and at its highest.
[[nodiscard]] std::uint64_t resident_bytes();
[[nodiscard]] std::uint64_t peak_resident_bytes();

}  // namespace pathmine
