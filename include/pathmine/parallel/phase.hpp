#pragma once

#include <cstdint>
#include <string>

namespace pathmine {

/// What one named step of a run cost the coordinator. Steps of one name add up.
struct PhaseRecord {
    std::string name;
    double seconds = 0;
    std::uint64_t peak_bytes = 0;  ///< The process's peak resident memory when the step ended.
};

}  // namespace pathmine
