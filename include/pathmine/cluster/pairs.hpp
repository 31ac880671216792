#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>

#include "pathmine/cluster/dissimilarity.hpp"
#include "pathmine/parallel/executor.hpp"

namespace pathmine {

/// The narrowest ordinary numbers that hold a measure's distances: unsigned integers, or else 32-bit floats.
struct PairFormat {
    bool whole;
    std::size_t bytes;
};
[[nodiscard]] PairFormat pair_format(const Dissimilarity& distances);

/// The memory that `stream_pairs` takes on the coordinator.
[[nodiscard]] std::uint64_t stream_pairs_bytes(const Dissimilarity& distances, std::size_t rows, Executor& executor);

/// Passes the distances between all rows to `sink`, on the coordinator, in the order of R's dist and SciPy's pdist.
/// They come in stripes of rows, so the matrix is never whole in memory. With `sunk`, which transfers what the sink
/// holds, the job is resumable. Collective.
void stream_pairs(const Dissimilarity& distances, std::span<const Item> item_of_row, Executor& executor,
                  const std::function<void(std::span<const std::byte>)>& sink, const Transfer& sunk = {});

}  // namespace pathmine
