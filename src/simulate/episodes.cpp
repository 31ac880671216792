#include "pathmine/simulate/episodes.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "pathmine/core/random.hpp"

namespace pathmine {
namespace {

struct Vital {
    const char* name;
    double mean;
    double sd;
};
constexpr std::array<Vital, 13> vitals = {{{"HR", 88, 12},
                                           {"RespRate", 20, 3},
                                           {"SysABP", 118, 15},
                                           {"DiasABP", 60, 8},
                                           {"Temp", 37, 0.6},
                                           {"Urine", 110, 18},
                                           {"CVP", 12, 2},
                                           {"EtCO2", 38, 5},
                                           {"PaO2", 130, 20},
                                           {"Glucose", 140, 20},
                                           {"pH", 7.38, 0.06},
                                           {"Na", 139, 4},
                                           {"K", 4.1, 0.5}}};
constexpr std::array diagnoses = {"cardiac", "respiratory", "sepsis", "trauma"};

}  // namespace

StaySimulator::StaySimulator(const StayOptions& options) : options_(options) {
    const auto variables = static_cast<double>(options.variables);
    for (std::size_t v = 0; v < options.variables; ++v) {
        const std::size_t round = v / vitals.size();
        names_.push_back(vitals[v % vitals.size()].name + (round == 0 ? "" : "_" + std::to_string(round + 1)));
        const double position = (variables - 1 - 2 * static_cast<double>(v)) / variables;
        rates_.push_back(options.observed + 0.9 * position * std::min(options.observed, 1 - options.observed));
    }
    for (std::size_t c = 0; c < options.clusters; ++c) {
        weights_.push_back(1 / (3 + static_cast<double>(c)));
        RandomStream random(options.seed, 1, c);
        for (std::size_t v = 0; v < options.variables; ++v) {
            const double level = 0.6 * random.normal();
            const double drift = 0.4 * random.normal();
            const double bend = 0.3 * random.normal();
            noises_.push_back(0.7 + 0.5 * random.uniform());
            for (std::size_t hour = 0; hour < options.hours; ++hour) {
                const double angle = std::numbers::pi * static_cast<double>(hour) / static_cast<double>(options.hours);
                curves_.push_back(level + drift * std::cos(angle) + bend * std::cos(2 * angle));
            }
        }
    }
}

SimulatedStay StaySimulator::stay(std::uint64_t number) const {
    RandomStream random(options_.seed, 0, number);
    const std::size_t cluster = random.choose(weights_);
    SimulatedStay stay{
        {}, cluster, diagnoses[(random.uniform() < 0.6 ? cluster : random.bits()) % diagnoses.size()], false};
    double peak = 0;  // Of the first variable's noise. It adds to the risk, for the logistic models to find.
    for (std::uint32_t hour = 0; hour < options_.hours; ++hour) {
        for (std::uint32_t v = 0; v < options_.variables; ++v) {
            if (random.uniform() >= rates_[v]) continue;
            const std::size_t series = cluster * options_.variables + v;
            const double noise = random.normal();
            if (v == 0) peak = std::max(peak, noise);
            const double z = curves_[series * options_.hours + hour] + noises_[series] * noise;
            const Vital& vital = vitals[v % vitals.size()];
            const auto minute = static_cast<std::uint32_t>(60 * std::uint64_t{hour} + random.below(60));
            stay.readings.push_back({minute, v, vital.mean + vital.sd * z});
        }
    }
    const double severity = (static_cast<double>(cluster) + 0.5) / static_cast<double>(options_.clusters);
    stay.died = random.uniform() < 1 / (1 + std::exp(6 - 3.5 * severity - 1.5 * peak));
    return stay;
}

}  // namespace pathmine
