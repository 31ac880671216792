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

}  // namespace pathmine
