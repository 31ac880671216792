#pragma once

#include <concepts>
#include <cstdint>
#include <stdexcept>
#include <utility>

namespace pathmine {

/// Converts between integer types, and throws where a cast would wrap.
template <std::integral To, std::integral From>
[[nodiscard]] constexpr To narrow(From value) {
    if (!std::in_range<To>(value)) throw std::overflow_error("a size does not fit its integer type");
    return static_cast<To>(value);
}

/// The number of unordered pairs among `n` items.
[[nodiscard]] constexpr std::uint64_t pair_count(std::uint64_t n) {
    return n % 2 == 0 ? n / 2 * (n - 1) : (n - 1) / 2 * n;
}

[[nodiscard]] constexpr std::uint64_t divide_up(std::uint64_t value, std::uint64_t divisor) {
    return (value + divisor - 1) / divisor;
}

[[nodiscard]] constexpr std::uint64_t round_up(std::uint64_t value, std::uint64_t multiple) {
    return divide_up(value, multiple) * multiple;
}

}  // namespace pathmine
