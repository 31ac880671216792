#pragma once

#include <cstddef>
#include <cstdint>

#include "parallel/transport.hpp"

namespace pathmine {

struct Resources {
    std::size_t threads;
    std::uint64_t memory_bytes;
    bool limited;  ///< Slurm set the memory aside for this job.
};

/// This rank's share of the cores and memory that the ranks on its machine may use. Collective.
[[nodiscard]] Resources fair_share(Transport& transport);

/// Explains a launcher's binding, if it leaves one core for several threads or for an allocation of several.
void warn_if_pinned(std::size_t threads);

}  // namespace pathmine
