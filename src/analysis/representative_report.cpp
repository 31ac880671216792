#include "analysis/representative_report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "analysis/stripes.hpp"
#include "pathmine/table/table_builder.hpp"

namespace pathmine {
namespace {

constexpr std::size_t most_drawn = 10;
constexpr std::size_t slice_count = 20;

void add_representatives(const Sequences& sequences, std::span<const SequenceGroup> groups,
                         std::span<const Representatives> found, Results& results) {
    Table table{"representatives",
                {{"cluster", Role::other, Integers{}},
                 {"rank", Role::other, Integers{}},
                 {"id", Role::patient, Texts{}},
                 {"assigned", Role::patient, Reals{}},
                 {"covered", Role::patient, Reals{}},
                 {"mean_distance", Role::patient, Reals{}},
                 {"sequence", Role::patient, Texts{}}}};
    Table coverage{"coverage",
                   {{"cluster", Role::other, Integers{}},
                    {"representatives", Role::other, Integers{}},
                    {"coverage", Role::derived, Reals{}, "count", "total"},
                    {"quality", Role::derived, Reals{}},
                    {"count", Role::count, Reals{}},
                    {"total", Role::count, Reals{}}}};
    const std::vector<const std::string*> ids = least_ids(sequences);
    Stripes stripes(sequences);
    for (std::size_t g = 0; g < groups.size(); ++g) {
        const double total = group_weight(sequences, groups[g].members);
        double covered = 0;
        std::size_t rank = 0;
        for (const Representative& one : found[g].chosen) {
            covered += one.covered;
            add_row(table, g + 1, ++rank, *ids[one.item], one.assigned, one.covered, one.mean_distance,
                    spell_text(sequences, one.item));
            if (rank > most_drawn || g >= most_panels) continue;
            stripes.add(groups[g].name, sequences.distinct[one.item], one.assigned,
                        fmt::format("{:.0f}%", 100 * one.assigned / total));
        }
        add_row(coverage, g + 1, rank, covered / total, found[g].quality, covered, total);
    }
    results.tables.push_back(std::move(table));
    results.tables.push_back(std::move(coverage));
    results.tables.push_back(std::move(stripes).table("representative_plot"));
}

void add_slices(const Sequences& sequences, std::span<const SequenceGroup> groups,
                std::span<const std::vector<Slice>> slices, Results& results) {
    Stripes stripes(sequences);
    for (std::size_t g = 0; g < slices.size(); ++g) {
        for (const Slice& slice : slices[g])
            stripes.add(groups[g].name, sequences.distinct[slice.medoid], 1,
                        fmt::format("{:.3g}", slice.mean_distance));
    }
    results.tables.push_back(std::move(stripes).table("relative_frequency"));
}

}  // namespace

Results represent_groups(const Sequences& sequences, std::span<const SequenceGroup> groups, Tiles& tiles,
                         const Weights& weights, const RepresentativeOptions& options) {
    const Phase phase = tiles.executor().phase("representatives");
    std::vector<std::vector<Item>> members;
    std::vector<std::vector<Slice>> slices;
    for (const SequenceGroup& group : groups) {
        members.push_back(group.members);
        if (slices.size() < most_panels)
            slices.push_back(slice_medoids(tiles.distances(), weights, group.members, slice_count, tiles.executor()));
    }
    const std::vector<Representatives> found = find_representatives(tiles, weights, members, options);
    if (!tiles.executor().is_coordinator()) return {};

    constexpr std::array criteria = {"neighbourhood density", "frequency", "centrality"};
    Results results{.title = {},
                    .methods = {fmt::format(
                        "Each cluster's representative sequences were ranked by {}, and taken until {:g}% of its "
                        "patients lay within {:g}% of the largest distance from one, or {} had been taken.",
                        criteria.at(static_cast<std::size_t>(options.criterion)), 100 * options.coverage,
                        100 * options.radius, options.most)}};
    add_representatives(sequences, groups, found, results);
    add_slices(sequences, groups, slices, results);

    Chart chosen = state_chart(sequences, "representative_plot", Mark::stripes, "stripe", groups.size());
    chosen.title = "Representative sequences";
    chosen.caption =
        "Up to ten for each cluster, each as thick as the share of the cluster to which it is the nearest.";
    chosen.y_title = "Share of patients";
    chosen.size = "size";
    Chart relative = state_chart(sequences, "relative_frequency", Mark::stripes, "stripe", groups.size());
    relative.title = "Relative frequency plot";
    relative.caption = "The index plot in twenty equal slices. Each shows its medoid, and its mean distance to that.";
    relative.y_title = "Mean distance to the medoid";
    chosen.label = relative.label = "label";
    results.sections.push_back({"Representative sequences",
                                {chosen,
                                 TableView{"coverage",
                                           "How well they represent each cluster",
                                           "coverage: the share of patients within the radius of a representative.",
                                           {"cluster", "representatives", "coverage", "quality"}},
                                 relative}});
    return results;
}

}  // namespace pathmine
