#pragma once

#include "pathmine/analysis/measure_settings.hpp"
#include "pathmine/analysis/sequence_input.hpp"
#include "pathmine/mapper/mapper.hpp"

namespace pathmine {

enum class Scale : std::uint8_t { z, none };

/// How to build a Mapper graph, whatever it is of.
struct MapperSettings {
    std::string filter;                      ///< One or two, with a comma; empty for the first principal axis.
    std::optional<std::uint64_t> intervals;  ///< 10, or 5 for under 200 rules.
    MapperOptions options;
    Scale scale = Scale::z;
    std::optional<double> bandwidth;
    std::uint64_t neighbours = 10;
};
void declare(Settings& settings, MapperSettings& mapper);

struct MapperCommandSettings {
    SequenceInput input;
    MeasureSettings measure;
    bool of_sequences = false;  ///< Any setting of the measure turns it on.
    MapperSettings mapper;
};
void declare(Settings& settings, MapperCommandSettings& command);

[[nodiscard]] Results run_mapper(const MapperCommandSettings& settings, Context& context);

}  // namespace pathmine
