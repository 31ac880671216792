#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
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
    std::uint64_t peak_bytes = 0;  ///< The process's peak resident memory when the step ended.
};

/// Adds its lifetime to the record of its name, less the time of the phases inside it.
class Phase {
public:
    Phase(std::vector<PhaseRecord>& records, std::string name);
    ~Phase();
    Phase(const Phase&) = delete;
    Phase& operator=(const Phase&) = delete;

private:
    std::vector<PhaseRecord>& records_;
    std::size_t index_;
    double recorded_before_;
    Stopwatch watch_;
};

/// This process's resident memory: now, and at its highest.
[[nodiscard]] std::uint64_t resident_bytes();
[[nodiscard]] std::uint64_t peak_resident_bytes();

}  // namespace pathmine
