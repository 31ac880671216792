#include "analysis/mapper_subject.hpp"

#include <algorithm>
#include <array>

#include "pathmine/cluster/points.hpp"
#include "pathmine/cluster/tiles.hpp"
#include "pathmine/core/errors.hpp"
#include "pathmine/core/text.hpp"
#include "pathmine/mapper/filters.hpp"
#include "pathmine/output/run_folder.hpp"
#include "pathmine/table/sharing.hpp"

namespace pathmine {
namespace {

enum class Lens : std::uint8_t { measure, axis, eccentricity, density, neighbour };

struct Filter {
    Lens lens;
    std::size_t index = 0;  ///< Of the measure or the axis.
};

Filter parse_filter(const std::string& name, const Texts& measures) {
    const std::string word = lower_case(name);
    auto found = std::ranges::find(measures, name);
    if (found == measures.end()) found = std::ranges::find(measures, word, lower_case);
    if (found != measures.end()) return {Lens::measure, static_cast<std::size_t>(found - measures.begin())};
    if (word == "pca" || word == "pca1" || word == "mds" || word == "mds1") return {Lens::axis, 0};
    if (word == "pca2" || word == "mds2") return {Lens::axis, 1};
    if (word == "eccentricity") return {Lens::eccentricity};
    if (word == "density") return {Lens::density};
    if (word == "knn") return {Lens::neighbour};
    throw InputError(
        "--filter \"{}\" is unknown. Name a column, or pca, pca2, mds, mds2, eccentricity, density or knn.", name);
}

std::vector<Filter> parse_filters(const MapperSettings& settings, const Texts& measures) {
    if (settings.filter.empty()) return {{Lens::axis}};
    if (std::ranges::count(measures, settings.filter) > 0) return {parse_filter(settings.filter, measures)};
    std::vector<Filter> filters;
    for (const std::string& name : split(settings.filter, ',')) filters.push_back(parse_filter(name, measures));
    if (filters.size() > 2) throw InputError("--filter takes one or two filters. Leave out the others.");
    return filters;
}

/// Each filter's values, and the words for them.
std::pair<std::vector<Reals>, std::string> compute_filters(std::span<const Filter> filters, const Cloud& cloud,
                                                           const MapperSubject& subject, const MapperSettings& settings,
                                                           Executor& executor) {
    const Phase phase = executor.phase("filter");
    std::size_t axis_count = 0;
    for (const Filter& filter : filters)
        axis_count = std::max(axis_count, filter.lens == Lens::axis ? filter.index + 1 : 0);
    std::vector<Reals> axes;
    if (axis_count > 0) axes = executor.remember("axes", [&] { return principal_axes(cloud, axis_count, executor); });
    std::vector<Reals> values;
    std::string words;
    const auto add = [&](Reals filter, const std::string& name) {
        words += (values.empty() ? "" : " and ") + name;
        values.push_back(std::move(filter));
    };
    for (const auto [lens, index] : filters) {
        if (lens == Lens::measure) {
            add(subject.measures.column(index), subject.measure_names[index]);
        } else if (lens == Lens::axis) {
            add(axes[index],
                fmt::format("the {} {}", index == 0 ? "first" : "second",
                            cloud.points != nullptr ? "principal component" : "axis of classical scaling"));
        } else if (lens == Lens::eccentricity) {
            add(eccentricity(cloud, executor), "eccentricity (the mean distance to all)");
        } else if (lens == Lens::density) {
            const double bandwidth = settings.bandwidth ? *settings.bandwidth : usual_bandwidth(cloud);
            add(density(cloud, bandwidth, executor), fmt::format("a Gaussian density of bandwidth {:.3g}", bandwidth));
        } else {
            add(neighbour_distance(cloud, settings.neighbours, executor),
                fmt::format("the distance to neighbour {}", settings.neighbours));
        }
    }
    return {std::move(values), std::move(words)};
}

Estimate estimate(std::span<const Filter> filters, const Cloud& cloud, const CoverOptions& cover, Executor& executor) {
    const MapperCost cost = estimate_mapper(cloud, filters.size(), cover, executor);
    double sweeps = 0;
    for (const Filter& filter : filters) {
        if (filter.lens == Lens::axis && cloud.points == nullptr) sweeps += 15;
        if (filter.lens != Lens::axis && filter.lens != Lens::measure) sweeps += filter.lens == Lens::density ? 5 : 1;
    }
    const auto items = static_cast<double>(cloud.rows.size());
    const double sweep = items * items * (Tiles(cloud.distances, executor).seconds_per_pair() + 5e-10);
    return {cost.seconds + sweeps * sweep / static_cast<double>(executor.workers()), cost.bytes};
}

std::string method_sentence(const std::string& filters, const MapperOptions& options) {
    constexpr std::array covers = {"equal intervals fitted to the range", "equal intervals centred on an even split",
                                   "intervals of equal count"};
    const CutOptions& cut = options.cut;
    std::string rule = fmt::format("at a distance of {}", cut.distance);
    if (cut.rule == Cut::gap) rule = fmt::format("at the first gap of {:.4g}% of the cell's diameter", 100 * cut.gap);
    if (cut.rule == Cut::histogram) rule = fmt::format("at the first empty one of {} bins of merge heights", cut.bins);
    return fmt::format(
        "The Mapper graph was filtered by {}, with {} {} and {:.4g}% overlap; each cell was clustered by single "
        "linkage, cut {}{}.",
        filters, options.cover.intervals, covers.at(static_cast<std::size_t>(options.cover.kind)),
        100 * options.cover.overlap, rule, cut.from_zero && cut.rule != Cut::distance ? ", counted from zero" : "");
}

void declare_cut(Settings& settings, CutOptions& cut) {
    const auto set = [&cut](const std::string& text) {
        const std::string word = lower_case(text);
        cut.rule = word == "gap" ? Cut::gap : word == "histogram" ? Cut::histogram : Cut::distance;
        if (cut.rule != Cut::distance) return;
        if (word.find_first_of("0123456789") == std::string::npos)
            throw InputError("give gap, histogram or a distance.");
        cut.distance = parse_real(text, {.least = 0});
    };
    const auto get = [&cut]() -> std::string {
        return cut.rule == Cut::distance ? fmt::format("{}", cut.distance) : cut.rule == Cut::gap ? "gap" : "histogram";
    };
    settings.add(
        {.name = "cut", .help = "Where to cut each cell's tree: gap, histogram or a distance", .set = set, .get = get});
    settings.add("gap", cut.gap, "For --cut gap: the least gap, as a share of the cell's diameter", {1e-6, 1});
    settings.add("bins", cut.bins, "For --cut histogram: the number of bins", {2, 1e6});
    settings.add("gap-from-zero", cut.from_zero,
                 "Count the stretch below the first merge as a gap, as Python Mapper does");
}

}  // namespace

void declare(Settings& settings, MapperSettings& mapper) {
    settings.add("filter", mapper.filter,
                 "One or two of: a column, pca (default), pca2, mds, mds2, eccentricity, density, knn");
    settings.add("intervals", mapper.intervals, "Along each filter (default: 10, or 5 for under 200 rules)", {1, 1000});
    settings.add("overlap", mapper.options.cover.overlap, "Share of an interval that the next one covers too",
                 {0, 0.95});
    settings.add_choice("cover", mapper.options.cover.kind, {"fitted", "centred", "balanced"},
                        "How intervals are laid; centred is KeplerMapper's");
    declare_cut(settings, mapper.options.cut);
    settings.add_choice("scale", mapper.scale, {"z", "none"}, "Scaling of the columns before distances are taken");
    settings.add("bandwidth", mapper.bandwidth, "Of the density filter (default: a quarter of the mean distance)",
                 {1e-100, 1e100});
    settings.add("neighbours", mapper.neighbours, "The k of the knn filter", {1, 10'000});
}

void check_filters(const MapperSettings& settings, const Texts& measures) {
    (void)parse_filters(settings, measures);
}

Results map_cloud(const Cloud& cloud, const MapperSubject& subject, const MapperSettings& settings,
                  const Placing& placing, Context& context) {
    Executor& executor = context.executor;
    const std::vector<Filter> filters = parse_filters(settings, subject.measure_names);
    MapperOptions options = settings.options;
    options.cover.intervals = settings.intervals.value_or(!subject.of_patients && subject.leaf.size() < 200 ? 5 : 10);
    if (context.run.dry_run) return dry_run_results(estimate(filters, cloud, options.cover, executor), context);

    const auto filtered = compute_filters(filters, cloud, subject, settings, executor);
    const MapperResult mapper = build_mapper(cloud, filtered.first, options, executor);
    const Phase phase = executor.phase("summarise graph");
    Results results;
    executor.on_coordinator([&] {
        results = report_mapper(mapper, subject, filtered.first, placing);
        results.methods = {subject.distance, method_sentence(filtered.second, options)};
        share_methods(results);
        if (context.folder == nullptr) return;
        write_graphml(results.table(placing.prefix + "nodes"), results.table(placing.prefix + "edges"),
                      context.folder->file(placing.folder / (placing.prefix + "mapper.graphml")));
    });
    return results;
}

Results map_points(Coordinates points, const MapperSubject& subject, const MapperSettings& settings,
                   const Placing& placing, Context& context) {
    const std::vector<std::uint32_t> rows = count_rows(subject.leaf, points.size());
    if (settings.scale == Scale::z) standardise(points, rows);
    const PointDistances distances(points.values, points.dimensions);
    return map_cloud({distances, rows, &points}, subject, settings, placing, context);
}

}  // namespace pathmine
