#include "analysis/typology_report.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/sequence_charts.hpp"
#include "analysis/sequence_sharing.hpp"
#include "analysis/stripes.hpp"
#include "pathmine/core/text.hpp"
#include "pathmine/table/sharing.hpp"
#include "pathmine/table/table_builder.hpp"

namespace pathmine {
namespace {

std::string cluster_name(std::size_t cluster) {
    return fmt::format("Cluster {}", cluster + 1);
}

/// The nodes of the tree, from left to right, down to those below `first_opened`. The branch of lower mean state goes
/// left, so that plots shade smoothly.
std::vector<std::uint32_t> leaves_in_order(const Sequences& sequences, const Tree& tree, std::size_t first_opened) {
    const std::size_t items = tree.size() + 1;
    std::vector<double> mean(items);
    for (std::size_t i = 0; i < items; ++i) mean[i] = mean_state(sequences.distinct[i]);
    const auto size = [&](std::uint32_t node) { return node < items ? 1 : tree[node - items].size; };
    for (const Merge& merge : tree)
        mean.push_back((mean[merge.left] * size(merge.left) + mean[merge.right] * size(merge.right)) / merge.size);
    std::vector<std::uint32_t> order;
    for (std::vector<std::uint32_t> stack = {static_cast<std::uint32_t>(mean.size() - 1)}; !stack.empty();) {
        const std::uint32_t node = stack.back();
        stack.pop_back();
        if (node < first_opened) {
            order.push_back(node);
            continue;
        }
        const Merge& merge = tree[node - items];
        const bool swapped = mean[merge.right] < mean[merge.left];
        stack.insert(stack.end(), {swapped ? merge.left : merge.right, swapped ? merge.right : merge.left});
    }
    return order;
}

void add_dendrogram(const Sequences& sequences, const Typology& typology, Results& results, Section& section) {
    const Tree& tree = typology.tree;
    const std::size_t items = tree.size() + 1;
    const std::size_t first_opened = 2 * items - std::min(items, std::max<std::size_t>(30, typology.k));
    Table table{"dendrogram",
                {{"left", Role::other, Integers{}},
                 {"right", Role::other, Integers{}},
                 {"height", Role::other, Reals{}},
                 {"patients", Role::count, Integers{}},
                 {"cluster", Role::other, Texts{}}},
                false};
    std::vector<std::int64_t> patients(items);
    for (const std::uint32_t leaf : sequences.leaf) ++patients[leaf];
    for (const Merge& merge : tree) patients.push_back(patients[merge.left] + patients[merge.right]);
    std::vector<std::int64_t> row_of(patients.size());
    std::vector<std::int64_t> leftmost(patients.size());
    for (const std::uint32_t node : leaves_in_order(sequences, tree, first_opened)) {
        std::uint32_t item = node;
        while (item >= items) item = tree[item - items].left;
        leftmost[node] = row_of[node] = static_cast<std::int64_t>(table.rows());
        add_row(table, -1, -1, 0.0, patients[node], cluster_name(typology.cluster_of[item]));
    }
    for (std::size_t node = first_opened; node < patients.size(); ++node) {
        const Merge& merge = tree[node - items];
        const auto [left, right] =
            std::ranges::minmax({merge.left, merge.right}, {}, [&](std::uint32_t child) { return leftmost[child]; });
        leftmost[node] = leftmost[left];
        row_of[node] = static_cast<std::int64_t>(table.rows());
        add_row(table, row_of[left], row_of[right], merge.height, patients[node], std::string());
    }
    results.tables.push_back(std::move(table));

    Chart chart{.name = "dendrogram",
                .title = "Top of the tree",
                .caption = "Each leaf is a branch of so many patients. The line marks the cut.",
                .mark = Mark::dendrogram,
                .table = "dendrogram",
                .y = "height",
                .colour = "cluster",
                .lower = "left",
                .upper = "right",
                .label = "patients",
                .x_title = "Patients",
                .y_title = "Height"};
    for (std::size_t c = 0; c < typology.k; ++c) chart.levels.push_back(cluster_name(c));
    const std::size_t made = items - typology.k;
    if (typology.k > 1) chart.rule_y = (tree[made].height + (made == 0 ? 0 : tree[made - 1].height)) / 2;
    section.items.emplace_back(std::move(chart));
}

void add_indices(std::span<const PairIndices> all, Table& quality) {
    Table more{"indices"};
    for (const char* name : {"pbc", "hg", "hgsd", "hc", "chsq", "r2sq"})
        more.columns.push_back({name, Role::other, Reals{}});
    for (const PairIndices& own : all) add_row(more, own.pbc, own.hg, own.hgsd, own.hc, own.chsq, own.r2sq);
    quality.columns.insert(quality.columns.end(), more.columns.begin(), more.columns.end());
}

void add_quality(const Typology& typology, std::size_t patients, Results& results, Section& section) {
    Table quality{"quality",
                  {{"k", Role::other, Integers{}},
                   {"asw", Role::other, Reals{}},
                   {"r2", Role::other, Reals{}},
                   {"ch", Role::other, Reals{}},
                   {"asww", Role::other, Reals{}},
                   {"total_distance", Role::other, Reals{}}}};
    Table curve{"quality_curve",
                {{"k", Role::other, Integers{}}, {"index", Role::other, Texts{}}, {"value", Role::other, Reals{}}},
                false};
    for (const CutQuality& cut : typology.cuts) {
        add_row(quality, cut.k, cut.asw, cut.r2, cut.ch, cut.asww, cut.total_distance);
        add_row(curve, cut.k, std::string("Mean silhouette width"), cut.asw);
        add_row(curve, cut.k, std::string("Share of discrepancy explained (R²)"), cut.r2);
    }
    if (!typology.indices.empty()) add_indices(typology.indices, quality);
    share_cohort_figures(quality, patients);
    share_cohort_figures(curve, patients);
    results.tables.push_back(std::move(quality));
    results.tables.push_back(std::move(curve));
    if (typology.cuts.size() > 1) {
        section.items.emplace_back(Chart{.name = "quality",
                                         .title = "Quality by number of clusters",
                                         .caption = "The line marks the chosen number.",
                                         .table = "quality_curve",
                                         .x = "k",
                                         .y = "value",
                                         .colour = "index",
                                         .x_title = "Clusters",
                                         .y_title = "Quality",
                                         .rule_x = static_cast<double>(typology.k),
                                         .audience = Audience::both});
    }
    std::string caption =
        "asw: mean silhouette width; r2: share of the discrepancy explained; ch: Calinski-Harabasz pseudo-F; asww: "
        "asw for sampling weights; total_distance: to the medoids.";
    if (!typology.indices.empty()) {
        caption +=
            " pbc: point-biserial correlation; hg: Hubert's gamma; hgsd: Somers' D; hc: Hubert's C, where lower is "
            "better; chsq, r2sq: on squared distances.";
    }
    section.items.emplace_back(shared(TableView{"quality", "Quality of each number of clusters", caption}));
}

// The bands of Kaufman and Rousseeuw, with a margin: 0.26 is no better than 0.25.
std::string verdict(double asw) {
    if (asw < 0.3)
        return "The structure is weak or absent: these clusters divide a continuum, and are not distinct types of "
               "patient.";
    if (asw <= 0.5)
        return "The structure is weak: the clusters overlap, and another measure or method may draw other borders.";
    return asw <= 0.7 ? "The structure is reasonable." : "The structure is strong.";
}

void add_patient_tables(const Sequences& sequences, const Typology& typology, Results& results) {
    Table clusters{"clusters",
                   {{"id", Role::patient, Texts{}},
                    {"cluster", Role::patient, Integers{}},
                    {"leaf", Role::patient, Integers{}},
                    {"silhouette", Role::patient, Reals{}}}};
    for (std::size_t patient = 0; patient < sequences.patients(); ++patient) {
        const std::uint32_t leaf = sequences.leaf[patient];
        add_row(clusters, sequences.ids[patient], typology.cluster_of[leaf] + 1, leaf,
                typology.quality.silhouettes[leaf]);
    }
    Table tree{"tree",
               {{"left", Role::patient, Integers{}},
                {"right", Role::patient, Integers{}},
                {"height", Role::patient, Reals{}},
                {"size", Role::patient, Integers{}},
                {"weight", Role::patient, Reals{}}}};
    for (const Merge& merge : typology.tree)
        add_row(tree, merge.left, merge.right, merge.height, merge.size, merge.weight);
    Table medoids{
        "medoids",
        {{"cluster", Role::other, Integers{}}, {"id", Role::patient, Texts{}}, {"sequence", Role::label, Texts{}}}};
    const std::vector<const std::string*> ids = least_ids(sequences);
    const SequencePatients patients(sequences);
    Integers alike;
    for (const Item medoid : typology.quality.medoids) {
        add_row(medoids, medoids.rows() + 1, *ids[medoid], spell_text(sequences, medoid));
        alike.push_back(patients.with(medoid));
    }
    share(
        medoids,
        {.patients = "alike", .plain = {"cluster"}, .labels = {"sequence"}, .extra = {patient_column("alike", alike)}});
    results.tables.push_back(std::move(clusters));
    if (typology.follows_tree) results.tables.push_back(std::move(tree));
    results.tables.push_back(std::move(medoids));
}

Table size_table(const Sequences& sequences, const Typology& typology, std::span<const SequenceGroup> groups) {
    std::vector<std::int64_t> patients(typology.k);
    for (const std::uint32_t leaf : sequences.leaf) ++patients[typology.cluster_of[leaf]];
    const double total = group_weight(sequences, item_range(0, sequences.distinct.size()));
    Table table{"sizes",
                {{"cluster", Role::other, Integers{}},
                 {"patients", Role::count, Integers{}},
                 {"share", Role::derived, Reals{}, "weight", "total"},
                 {"asw", Role::other, Reals{}},
                 {"weight", Role::count, Reals{}},
                 {"total", Role::count, Reals{}}}};
    for (std::size_t c = 0; c < typology.k; ++c) {
        const double weight = group_weight(sequences, groups[c].members);
        double widths = 0;
        for (const std::uint32_t member : groups[c].members)
            widths += sequences.distinct_weights[member] * typology.quality.silhouettes[member];
        add_row(table, c + 1, patients[c], weight / total, widths / weight, weight, total);
    }
    share(table, {.patients = "patients",
                  .plain = {"cluster"},
                  .counts = {{"patients"}, {"weight", "patients"}, {"total", "patients"}},
                  .statistics = {{{"asw"}}},
                  .parts = {{"patients"}, {"weight", {}, "total"}}});
    return table;
}

}  // namespace

std::vector<SequenceGroup> cluster_groups(const Sequences& sequences, const Typology& typology) {
    std::vector<SequenceGroup> groups;
    for (std::size_t c = 0; c < typology.k; ++c) groups.push_back({cluster_name(c), {}});
    const std::vector<std::uint32_t> order = typology.tree.empty()
                                                 ? by_mean_state(sequences)
                                                 : leaves_in_order(sequences, typology.tree, sequences.distinct.size());
    for (const std::uint32_t leaf : order) {
        groups[typology.cluster_of[leaf]].members.push_back(leaf);
    }
    return groups;
}

Results report_typology(const Sequences& sequences, const Typology& typology, std::uint64_t min_cell) {
    const std::vector<SequenceGroup> groups = cluster_groups(sequences, typology);
    Results results{.title = "Clusters of state sequences"};
    add_patient_tables(sequences, typology, results);
    results.tables.push_back(size_table(sequences, typology, groups));
    const double asw = typology.quality.asw;
    results.summary.push_back(fmt::format("{} cluster{}, with a mean silhouette width of {:.2f}. {}", typology.k,
                                          typology.k > 1 ? "s" : "", asw, verdict(asw)));

    results.shared_summary.push_back({results.summary.back(), {sequences.patients()}});

    Section section{
        "Clusters",
        {Paragraph{fmt::format("The mean silhouette width is {:.2f}. {}", asw, verdict(asw)), asw <= 0.5, true},
         TableView{"sizes",
                   "Size of each cluster",
                   "asw: mean silhouette width of its patients.",
                   {"cluster", "patients", "share", "asw"},
                   25,
                   Audience::both},
         TableView{"medoids", "Most central patient of each cluster",
                   "A sequence is given as its states, each with its number of periods."},
         shared_only(TableView{
             "medoids", "Most central sequence of each cluster",
             "As its states, each with its number of periods; only where enough patients have that very sequence."})}};
    if (typology.follows_tree) add_dendrogram(sequences, typology, results, section);
    add_quality(typology, sequences.patients(), results, section);
    results.sections.push_back(std::move(section));
    const std::string title = groups.size() > most_panels
                                  ? fmt::format("Pathways of the {} largest clusters", most_panels)
                                  : "Pathways by cluster";
    add_sequence_charts(sequences, std::span(groups).first(std::min(groups.size(), most_panels)), title, "_by_cluster",
                        min_cell, results);
    return results;
}

}  // namespace pathmine
