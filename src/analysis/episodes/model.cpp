#include "analysis/episodes/model.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace pathmine::episodes {
namespace {

void add_mixture(SavedModel& saved, const std::string& prefix, const Mixture& mixture) {
    saved.add(prefix + "weights", mixture.weights);
    saved.add(prefix + "means", mixture.means);
    saved.add(prefix + "variances", mixture.variances);
}

Mixture read_mixture(const SavedModel& saved, const std::string& prefix, const EpisodeScale& scale) {
    const Reals& weights = saved.numbers(prefix + "weights", {}, {0, 1});
    if (std::ranges::none_of(weights, [](double weight) { return weight > 0; })) saved.fail(prefix + "weights");
    return {weights, saved.numbers(prefix + "means", scale.cells() * weights.size(), {-1e9, 1e9}),
            saved.numbers(prefix + "variances", scale.variables() * weights.size(), {1e-12, 1e18})};
}

std::string ensemble_prefix(std::size_t fit) {
    return fmt::format("ensemble_{}_", fit + 1);
}

EpisodeScale read_scale(const SavedModel& saved, std::size_t variables) {
    const double hours = saved.number("hours", {.least = 1e-3});
    EpisodeScale scale{{hours, saved.number("bin_hours", {.least = hours / (max_episode_bins + 1)})}};
    const Reals& lows = saved.numbers("lowest", variables);
    const Reals& highs = saved.numbers("highest", variables);
    for (std::size_t v = 0; v < variables; ++v) scale.ranges.push_back({lows[v], highs[v]});
    scale.means = saved.numbers("population_means", scale.cells());
    scale.sds = saved.numbers("population_sds", variables, {.least = 0});
    return scale;
}

}  // namespace

SavedModel to_saved(const Model& model) {
    SavedModel saved{model_kind, model_version};
    const ReadingColumns& columns = model.input.columns;
    saved.add("columns", Texts{model.input.id, columns.time, columns.variable, columns.value, columns.admission});
    saved.add("missing", Texts{columns.missing});
    saved.add("variables", model.variables);
    saved.add("hours", Reals{model.scale.window.hours});
    saved.add("bin_hours", Reals{model.scale.window.bin_hours});
    Reals lows;
    Reals highs;
    for (const PlausibleRange& range : model.scale.ranges) {
        lows.push_back(range.low);
        highs.push_back(range.high);
    }
    saved.add("lowest", lows);
    saved.add("highest", highs);
    saved.add("population_means", model.scale.means);
    saved.add("population_sds", model.scale.sds);
    add_mixture(saved, "", model.mixture);
    if (model.risk) {
        saved.add("rates", model.risk->rates);
        saved.add("feature_means", model.risk->feature_means);
        saved.add("feature_sds", model.risk->feature_sds);
        saved.add("common_coefficients", model.risk->common);
        saved.add("cluster_coefficients", model.risk->by_cluster);
    }
    for (std::size_t fit = 0; fit < model.ensemble.size(); ++fit)
        add_mixture(saved, ensemble_prefix(fit), model.ensemble[fit]);
    return saved;
}

Model from_saved(const SavedModel& saved) {
    const Texts& names = saved.texts("columns", 5);
    Model model{{{}, names[0], {names[1], names[2], names[3], names[4], {}, saved.text("missing")}},
                saved.texts("variables")};
    if (model.variables.empty()) saved.fail("variables");
    model.scale = read_scale(saved, model.variables.size());
    model.mixture = read_mixture(saved, "", model.scale);
    if (saved.has("rates")) {
        const std::size_t features = 2 * model.variables.size();
        model.risk = {saved.numbers("rates", model.mixture.k(), {0, 1}), saved.numbers("feature_means", features),
                      saved.numbers("feature_sds", features, {.least = 0}),
                      saved.numbers("common_coefficients", features + 1),
                      saved.numbers("cluster_coefficients", (features + 1) * model.mixture.k())};
    }
    while (saved.has(ensemble_prefix(model.ensemble.size()) + "weights"))
        model.ensemble.push_back(read_mixture(saved, ensemble_prefix(model.ensemble.size()), model.scale));
    return model;
}

}  // namespace pathmine::episodes
