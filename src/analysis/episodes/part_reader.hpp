#pragma once

#include <cstdint>
#include <string>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "pathmine/analysis/episode_input.hpp"

namespace pathmine::episodes {

/// What one part of the input held, besides its readings.
struct PartTally {
    std::string id_column;
    std::vector<std::string> variables;
    std::uint64_t elapsed_times = 0;
    std::uint64_t timestamps = 0;
    std::uint64_t kept = 0;
    std::uint64_t outside = 0;
    std::uint64_t incomplete = 0;  ///< Rows without a time or a variable.
    std::uint64_t missing = 0;     ///< Values that are empty or markers.

    auto fields() {
        return std::tie(id_column, variables, elapsed_times, timestamps, kept, outside, incomplete, missing);
    }
};

struct PartRequest {
    const EpisodeInput& input;
    const std::vector<std::string>& variables;
    EpisodeWindow window;
    const std::unordered_map<std::string, double>&
        admissions;  ///< Seconds since 1970, if they have a file of their own.
};

[[nodiscard]] PartTally read_part(const TablePart& source, const PartRequest& request, EpisodePart& part);

/// The column of a second table that holds the episodes' ids: the one named as in the readings, or else the first.
[[nodiscard]] inline std::size_t id_column_of(const TableReader& reader, const std::string& name) {
    return name.empty() ? 0 : reader.find_column(name).value_or(0);
}

}  // namespace pathmine::episodes
