#include "pathmine/simulate/sequences.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "pathmine/core/random.hpp"

namespace pathmine {
namespace {

struct Group {
    std::string_view name;
    std::array<double, 6> levels;  ///< By sixth of the window, as a share of the highest level.
};

constexpr std::array<Group, 5> groups = {{{"stopped", {0.67, 0.33, 0, 0, 0, 0}},
                                          {"low", {0.33, 0.33, 0.33, 0.33, 0.33, 0.33}},
                                          {"rising", {0, 0, 0.33, 0.67, 0.67, 0.67}},
                                          {"intensive", {0.67, 1, 1, 1, 1, 1}},
                                          {"rare", {1, 0, 1, 0, 1, 0}}}};
constexpr std::array<double, 4> group_shares = {0.32, 0.26, 0.2, 0.22};
constexpr double never_treated = 0.18;

// The weekly chance to leave a level: the lowest, the two in the middle, and the highest.
constexpr std::array<double, 4> leaving_own_level = {0.04, 0.14, 0.11, 0.10};
constexpr double leaving_other_level = 0.3;

}  // namespace

Pathway simulate_pathway(std::uint64_t patient, const PathwayOptions& options) {
    RandomStream random(options.seed, 0, patient);
    Pathway pathway{"never", std::vector<State>(options.periods)};
    const bool rare = random.uniform() < options.rare_share;
    if (!rare && random.uniform() < never_treated) return pathway;
    const Group& group = rare ? groups.back() : groups[random.choose(group_shares)];
    pathway.group = group.name;

    const auto top = static_cast<long>(options.states - 1);
    long level = std::lround(group.levels[0] * static_cast<double>(top));
    for (std::size_t t = 0; t < options.periods; ++t) {
        const long aim =
            std::lround(group.levels[t * group.levels.size() / options.periods] * static_cast<double>(top));
        const double leaving = level == aim ? leaving_own_level[(3 * level + top / 2) / top] : leaving_other_level;
        if (rare && level != aim && random.uniform() < 0.6) {
            level = aim;
        } else if (random.uniform() < leaving) {
            const long towards = aim > level ? 1 : -1;
            const long direction = random.uniform() < (level == aim ? 0.5 : 0.85) ? towards : -towards;
            const long stride = 1 + static_cast<long>(random.uniform() < 0.1 ? random.below(top) : 0);
            const bool blocked = level + direction < 0 || level + direction > top;
            level = std::clamp(level + (blocked ? -direction : direction) * stride, 0L, top);
        }
        pathway.states[t] = static_cast<State>(level);
    }
    return pathway;
}

}  // namespace pathmine
