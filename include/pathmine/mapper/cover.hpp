#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace pathmine {

enum class Cover : std::uint8_t {
    fitted,    ///< Equal intervals that end where the range ends, as in Python Mapper.
    centred,   ///< Equal intervals around the centres of an even split, which overhang the range, as in KeplerMapper.
    balanced,  ///< As `fitted`, on ranks, so that intervals hold about as many rows. Equal values stay together.
};

struct CoverOptions {
    Cover kind = Cover::fitted;
    std::uint64_t intervals = 10;
    double overlap = 0.5;  ///< The share of its length that an interval has in common with the next; below 1.
};

/// Both ends are included.
struct Interval {
    double lower;
    double upper;

    bool operator==(const Interval&) const = default;
};

/// Distinct intervals, in rising order, that leave out no value. A constant filter has one.
[[nodiscard]] std::vector<Interval> make_cover(std::span<const double> filter, std::span<const std::uint32_t> rows,
                                               const CoverOptions& options);

}  // namespace pathmine
