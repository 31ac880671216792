#pragma once

#include <cmath>
#include <cstdint>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "pathmine/table/results.hpp"

namespace pathmine {

/// Each patient's person and cluster, by person.
using Partition = std::vector<std::pair<std::uint32_t, std::uint32_t>>;

/// What one choice of settings gave.
struct VariantOutcome {
    std::string settings;
    Partition partition = {};
    std::size_t k = 0;
    double asw = NAN;
    Table cox = {};                    ///< With the further columns of its `Sharing`.
    std::string problem = {};          ///< Why it could not be run, if so.
    std::string shared_settings = {};  ///< Without the values that may be codes, levels or paths.
};

/// The clusters, in the two partitions, of the people who are in both.
[[nodiscard]] std::pair<std::vector<std::uint32_t>, std::vector<std::uint32_t>> in_both(const Partition& first,
                                                                                        const Partition& second);

/// The first is the main analysis.
[[nodiscard]] Results report_sensitivity(std::span<const VariantOutcome> variants);

}  // namespace pathmine
