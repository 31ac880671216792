#include "output/palette.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <optional>

#include "pathmine/table/sharing.hpp"

namespace pathmine::output {
namespace {

// Okabe and Ito's colours, with some of Paul Tol's. Yellow comes late, as thin lines of it are hard to see.
constexpr std::array<Rgb, 10> first_colours{accent,   0xE69F00, 0x009E73, 0xCC79A7, 0x56B4E9,
                                            0xD55E00, 0x332288, 0xF0E442, 0x882255, 0x99DDCC};
constexpr std::size_t most_colours = 1000;

std::array<double, 3> channels(Rgb colour) {
    return {double(colour >> 16U), double(colour >> 8U & 0xFFU), double(colour & 0xFFU)};
}

// Lightness, yellow against blue, and red against green. The last is weighted down, so that colours are chosen to
// differ in what readers with red-green colour blindness also see.
std::array<double, 3> appearance(Rgb colour) {
    const auto [red, green, blue] = channels(colour);
    return {0.3 * red + 0.6 * green + 0.1 * blue, 0.45 * (0.35 * red + 0.65 * green - blue), 0.22 * (red - green)};
}

double squared_distance(const std::array<double, 3>& a, const std::array<double, 3>& b) {
    return (a[0] - b[0]) * (a[0] - b[0]) + (a[1] - b[1]) * (a[1] - b[1]) + (a[2] - b[2]) * (a[2] - b[2]);
}

struct Candidate {
    Rgb colour;
    std::array<double, 3> look;
    double nearest = std::numeric_limits<double>::infinity();
};

// A grid without greys, which are reserved, and without the darkest, palest and most garish colours.
std::vector<Candidate> candidates() {
    constexpr Rgb steps = 13;
    const auto channel = [](Rgb step) { return 24 + 18 * (step % steps); };
    std::vector<Candidate> all;
    for (Rgb i = 0; i < steps * steps * steps; ++i) {
        const Rgb colour = channel(i / steps / steps) << 16U | channel(i / steps) << 8U | channel(i);
        const auto [least, most] = std::ranges::minmax(channels(colour));
        const auto look = appearance(colour);
        if (most - least >= 50 && most - least <= 170 && look[0] > 50 && look[0] < 222) all.push_back({colour, look});
    }
    return all;
}

// Each further colour is the one least like any so far.
std::vector<Rgb> distinct_colours(std::size_t count) {
    std::vector<Rgb> colours(first_colours.begin(), first_colours.end());
    if (count <= colours.size()) return colours;
    std::vector<Candidate> pool = candidates();
    for (std::size_t seen = 0; colours.size() < count; ++seen) {
        const auto look = appearance(colours[seen]);
        for (Candidate& one : pool) one.nearest = std::min(one.nearest, squared_distance(one.look, look));
        if (seen + 1 == colours.size()) colours.push_back(std::ranges::max(pool, {}, &Candidate::nearest).colour);
    }
    return colours;
}

std::optional<Rgb> reserved_colour(const std::string& level) {
    if (level == "All episodes") return 0x595959;
    if (level == "missing") return 0xD9D9D9;
    if (level == "unobserved") return 0x969696;
    if (level == "dead") return 0x111111;
    if (level == withheld_label) return 0xF0F2F4;
    return std::nullopt;
}

}  // namespace

std::vector<Rgb> level_colours(std::span<const std::string> levels) {
    const std::vector<Rgb> palette = distinct_colours(std::min(levels.size(), most_colours));
    std::vector<Rgb> colours;
    std::size_t next = 0;
    for (const std::string& level : levels) {
        const std::optional<Rgb> reserved = reserved_colour(level);
        colours.push_back(reserved ? *reserved : palette[next++ % palette.size()]);
    }
    return colours;
}

Rgb gradient(double share, bool diverging) {
    constexpr std::array<Rgb, 5> rising{0xF7FAE3, 0xB5DFC0, 0x4FB0C4, 0x2468AA, 0x14265F};
    constexpr std::array<Rgb, 5> opposed{0x1B5A9C, 0x84B8D9, 0xF5F5F2, 0xF0A07C, 0xA82A28};
    const auto& stops = diverging ? opposed : rising;
    const double place = std::clamp(share, 0.0, 1.0) * 4;
    const std::size_t stop = std::min<std::size_t>(static_cast<std::size_t>(place), 3);
    const auto from = channels(stops.at(stop));
    const auto to = channels(stops.at(stop + 1));
    Rgb colour = 0;
    for (std::size_t i = 0; i < 3; ++i) {
        colour = colour << 8U | static_cast<Rgb>(std::lround(std::lerp(from.at(i), to.at(i), place - double(stop))));
    }
    return colour;
}

Rgb text_colour_on(Rgb background) {
    return appearance(background)[0] > 130 ? ink : white;
}

}  // namespace pathmine::output
