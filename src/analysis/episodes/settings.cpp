#include "analysis/episodes/settings.hpp"

#include <algorithm>

#include "pathmine/core/errors.hpp"
#include "pathmine/core/text.hpp"

namespace pathmine {
namespace {

std::vector<std::string> items_of(const std::string& list) {
    std::vector<std::string> items = split(list, ',');
    std::erase(items, "");
    return items;
}

std::string name_in(const std::string& item) {
    return std::string(trim(std::string_view(item).substr(0, item.rfind('='))));
}

/// "pH=6.5:8", where either end may be left out.
StatedRange parse_range(const std::string& item) {
    const std::size_t equals = item.rfind('=');
    const std::vector<std::string> ends = split(item.substr(equals + 1), ':');
    if (equals == std::string::npos || ends.size() != 2)
        throw InputError("\"{}\" is not a range. Write NAME=LOW:HIGH, as in pH=6.5:8.", item);
    StatedRange range;
    if (!ends[0].empty()) range.low = parse_real(ends[0]);
    if (!ends[1].empty()) range.high = parse_real(ends[1], {.least = range.low.value_or(Limits{}.least)});
    return range;
}

void require_variable(const std::string& name, const char* flag, const EpisodeSource& source) {
    if (std::ranges::count(source.found, name) > 0) return;
    const std::string meant = nearest_word(name, source.found);
    throw InputError("{} names \"{}\", but the input has no such variable. {}", flag, name,
                     meant.empty() ? "Check --variable, or remove the name." : "Did you mean \"" + meant + "\"?");
}

}  // namespace

void declare(Settings& settings, EpisodesSettings& episodes) {
    declare(settings, episodes.input);
    settings.add("variables", episodes.variables, "Variables to use, as a comma list (default: all)");
    settings.add("hours", episodes.window.hours, "Length of the window after admission", {0.001, 1e6});
    settings.add("bin-hours", episodes.window.bin_hours, "Width of a bin", {0.001, 1e6});
    settings.add({.name = "ranges",
                  .help = "Plausible ranges, as in pH=6.5:8,SysABP=20: (default: found from the readings)",
                  .set =
                      [&episodes](const std::string& text) {
                          std::ranges::for_each(items_of(text), parse_range);
                          episodes.ranges = text;
                      },
                  .get = [&episodes] { return episodes.ranges; }});
    settings.add("keep-wild", episodes.keep_wild, "Screen by --ranges alone");

    MixtureOptions& mixture = episodes.mixture;
    add_range(settings, "k", episodes.k, "Number of clusters, or a range to compare by held-out likelihood", {1, 500});
    settings.add("restarts", mixture.restarts, "Random starts of EM", {1, 1000});
    settings.add("iterations", mixture.iterations, "Most iterations of one start", {1, 1e5});
    settings.add("tolerance", mixture.tolerance, "Stop at this relative gain; 0 runs all iterations", {0, 1});
    settings.add("smoothing-hours", mixture.prior.smoothing_hours,
                 "Length scale of the mean curves (default: 3.16 for each 24 of the window)", {1e-3, 1e9});
    settings.add("mean-variance", mixture.prior.mean_variance,
                 "Prior variance of a cluster's mean, over the variable's", {1e-6, 1e6});
    settings.add("pseudo-readings", mixture.prior.pseudo_readings, "Weight of the prior on variances", {0, 1e9});
    settings.add("variance-floor", mixture.prior.variance_floor, "Least variance of a cluster, over the variable's",
                 {1e-6, 1});
    settings.add("tune", episodes.tune, "Search around those three priors for the best held-out likelihood");

    EpisodeOutcomeInput& outcomes = episodes.outcomes;
    settings.add("outcomes", outcomes.file, "Table with a row for each episode");
    settings.add("outcome", outcomes.outcome, "Its column to predict, of 0 and 1");
    settings.add("by", outcomes.by, "Its categorical columns to tabulate by cluster");
    settings.add("patient", outcomes.patient, "Its column of patients' ids; a patient's episodes share a fold");
    settings.add("folds", outcomes.folds, "Folds of the cross-validation", {2, 100});
    settings.add("similar", episodes.similar, "List so many of the most similar episodes for each", {0, 1000});
}

namespace episodes {

std::vector<std::string> chosen_variables(const EpisodesSettings& settings) {
    std::vector<std::string> names = items_of(settings.variables);
    for (const std::string& name : names) {
        if (std::ranges::count(names, name) > 1) throw InputError("--variables names \"{}\" twice. Remove one.", name);
    }
    return names;
}

std::vector<StatedRange> stated_ranges(const EpisodesSettings& settings, const EpisodeSource& source) {
    const std::vector<std::string>& variables = source.episodes.variables;
    for (const std::string& name : variables) require_variable(name, "--variables", source);
    for (const std::string& item : items_of(settings.input.columns.missing)) {
        if (item.find('=') != std::string::npos) require_variable(name_in(item), "--missing", source);
    }
    const StatedRange otherwise =
        settings.keep_wild ? StatedRange{PlausibleRange{}.low, PlausibleRange{}.high} : StatedRange{};
    std::vector<StatedRange> ranges(variables.size(), otherwise);
    for (const std::string& item : items_of(settings.ranges)) {
        require_variable(name_in(item), "--ranges", source);
        const std::size_t v = std::ranges::find(variables, name_in(item)) - variables.begin();
        if (v == variables.size()) continue;
        const StatedRange range = parse_range(item);
        if (range.low) ranges[v].low = range.low;
        if (range.high) ranges[v].high = range.high;
    }
    return ranges;
}

}  // namespace episodes
}  // namespace pathmine
