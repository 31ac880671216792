#pragma once

#include <fmt/format.h>

#include <cmath>
#include <limits>
#include <vector>

#include "pathmine/episodes/grid.hpp"
#include "pathmine/simulate/episodes.hpp"

namespace pathmine::test {

/// Episodes that keep their numbers, and variables named v0, v1, ...
inline Episodes episodes_of(std::vector<EpisodePart::Reading> readings, std::size_t count, std::size_t variables,
                            EpisodeWindow window, Executor& executor) {
    EpisodePart part{{}, std::vector<EpisodePart::Span>(count, {0, window.hours}), {}, std::move(readings)};
    for (std::size_t n = 0; n < count; ++n) part.ids.push_back(fmt::format("{:06}", n));
    for (std::size_t v = 0; v < variables; ++v) part.variables.push_back(fmt::format("v{}", v));
    return make_episodes({part}, {window, part.variables}, executor);
}

inline EpisodeGrid grid_of(const Episodes& episodes, Executor& executor) {
    return make_grid(episodes, EpisodeSubset(episodes.size(), 1), std::vector<StatedRange>(episodes.variables.size()),
                     executor);
}

struct PlantedStays {
    PlantedStays(std::uint32_t count, const StayOptions& stay_options) : options(stay_options) {
        const StaySimulator simulator(options);
        for (std::uint32_t n = 0; n < count; ++n) {
            const SimulatedStay stay = simulator.stay(n);
            for (const auto& [minute, variable, value] : stay.readings)
                readings.push_back({minute / 60.0, value, n, variable});
            clusters.push_back(stay.cluster);
            deaths.push_back(stay.died ? 1 : 0);
        }
    }

    [[nodiscard]] Episodes episodes(Executor& executor) const {
        return episodes_of(readings, clusters.size(), options.variables, {static_cast<double>(options.hours)},
                           executor);
    }

    StayOptions options;
    std::vector<EpisodePart::Reading> readings;
    std::vector<std::size_t> clusters;
    std::vector<double> deaths;
};

}  // namespace pathmine::test
