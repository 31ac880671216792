#include "pathmine/sequences/indicators.hpp"

#include <cmath>

namespace pathmine {
namespace {

// The count of distinct subsequences can double with each spell, so it is rescaled before it overflows.
double log2_subsequences(const std::vector<Spell>& spells, std::size_t states) {
    std::vector<double> before_last(states);  // The count before each state's latest spell.
    double count = 1;
    double exponent = 0;
    for (const Spell& spell : spells) {
        const double repeated = before_last[spell.state];
        before_last[spell.state] = count;
        count = 2 * count - repeated;
        if (count < 0x1p500) continue;
        count *= 0x1p-500;
        for (double& earlier : before_last) earlier *= 0x1p-500;
        exponent += 500;
    }
    return std::log2(count) + exponent;
}

}  // namespace

std::vector<Spell> spells_of(Sequence sequence) {
    std::vector<Spell> spells;
    spells.reserve(sequence.size());
    for (const State state : sequence) {
        if (spells.empty() || spells.back().state != state) spells.push_back({state, 0});
        ++spells.back().duration;
    }
    return spells;
}

Indicators indicators_of(Sequence sequence, std::size_t states) {
    const std::vector<Spell> spells = spells_of(sequence);
    const auto length = static_cast<double>(sequence.size());
    const auto count = static_cast<double>(spells.size());
    const double mean = length / count;
    double variance = 0;
    std::vector<std::uint32_t> time(states);
    for (const Spell& spell : spells) {
        variance += (spell.duration - mean) * (spell.duration - mean) / count;
        time[spell.state] += spell.duration;
    }

    Indicators result{};
    for (const std::uint32_t periods : time) {
        if (periods == 0) continue;
        ++result.visited;
        if (periods < length) result.entropy -= periods / length * std::log(periods / length) / std::log(states);
    }
    const double largest_variance = (count - 1) * (mean - 1) * (mean - 1);
    result.turbulence = log2_subsequences(spells, states) + std::log2((largest_variance + 1) / (variance + 1));
    result.transitions = static_cast<std::uint32_t>(spells.size() - 1);
    result.complexity = result.transitions == 0 ? 0 : std::sqrt(result.entropy * (count - 1) / (length - 1));
    return result;
}

}  // namespace pathmine
