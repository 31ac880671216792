#include "analysis/compare_report.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "analysis/sequence_charts.hpp"
#include "pathmine/table/sharing.hpp"
#include "pathmine/table/table_builder.hpp"

namespace pathmine {
namespace {

constexpr std::size_t most_drawn_terms = 6;

Table test_table(std::string name, std::initializer_list<const char*> more) {
    Table table{std::move(name), {{"term", Role::other, Texts{}}}};
    for (const char* column : {"pseudo_f", "pseudo_r2", "p"}) table.columns.push_back({column, Role::other, Reals{}});
    table.columns.push_back({"df", Role::other, Integers{}});
    for (const char* column : more) table.columns.push_back({column, Role::other, Reals{}});
    return table;
}

void add_tests(std::span<const Covariate> covariates, const DiscrepancyResult& found, std::size_t patients,
               Results& results, Section& section) {
    Table alone = test_table("discrepancy", {"pseudo_fbf", "fbf_p", "bartlett", "bartlett_p", "levene", "levene_p"});
    for (const TermTest& test : found.alone) {
        const Covariate& covariate = covariates[alone.rows()];
        add_row(alone, covariate.name, test.f.value, test.r2, test.f.p, test.df, test.brown_forsythe.value,
                test.brown_forsythe.p, test.bartlett.value, test.bartlett.p, test.levene.value, test.levene.p);
        results.summary.push_back(
            fmt::format("{} ({}) explains {:.2f}% of the discrepancy: pseudo-F {:.2f}, p = {:.3g}.", covariate.name,
                        covariate.is_quantity() ? "a quantity" : fmt::format("{} levels", covariate.levels.size()),
                        100 * test.r2, test.f.value, test.f.p));
    }
    share_cohort_figures(alone, patients);
    results.tables.push_back(std::move(alone));
    section.items.emplace_back(
        TableView{"discrepancy",
                  "Each covariate alone",
                  "pseudo_r2: the share of the discrepancy explained. A small p can also come from groups that differ "
                  "only in how varied their pathways are, which levene_p tests.",
                  {"term", "df", "pseudo_f", "pseudo_r2", "p", "levene", "levene_p"},
                  covariates.size(),
                  Audience::both});
    if (found.adjusted.empty()) return;
    Table adjusted = test_table("discrepancy_adjusted", {});
    for (const TermTest& test : found.adjusted) {
        const std::size_t t = adjusted.rows();
        add_row(adjusted, t < covariates.size() ? covariates[t].name : "whole model", test.f.value, test.r2, test.f.p,
                test.df);
    }
    share_cohort_figures(adjusted, patients);
    results.tables.push_back(std::move(adjusted));
    section.items.emplace_back(TableView{"discrepancy_adjusted",
                                         "Each covariate given the others",
                                         "What the model loses without the term. A term with df 0 is determined by "
                                         "the others.",
                                         {"term", "df", "pseudo_f", "pseudo_r2", "p"},
                                         covariates.size() + 1,
                                         Audience::both});
}

/// A quantity is plotted by its quarters.
std::vector<PatientGroup> quartile_groups(const Covariate& covariate) {
    std::vector<double> sorted = covariate.values;
    std::erase_if(sorted, [](double value) { return std::isnan(value); });
    std::ranges::sort(sorted);
    std::vector<double> borders;
    std::vector<PatientGroup> groups;
    for (std::size_t quarter = 1; quarter <= 4; ++quarter) {
        borders.push_back(sorted[divide_up(quarter * sorted.size(), 4) - 1]);
        groups.push_back({fmt::format("Quarter {}", quarter), {}});
    }
    groups.push_back({"missing", {}});
    for (std::uint32_t row = 0; row < covariate.values.size(); ++row) {
        const double value = covariate.values[row];
        groups[std::isnan(value) ? 4 : std::ranges::lower_bound(borders, value) - borders.begin()].rows.push_back(row);
    }
    std::erase_if(groups, [](const PatientGroup& group) { return group.rows.empty(); });
    return groups;
}

std::vector<PatientGroup> groups_by(const Covariate& covariate) {
    if (covariate.is_quantity()) return quartile_groups(covariate);
    std::vector<PatientGroup> groups;
    for (const std::string& level : covariate.levels) groups.push_back({level, {}});
    for (std::uint32_t row = 0; row < covariate.values.size(); ++row)
        groups[static_cast<std::size_t>(covariate.values[row])].rows.push_back(row);
    return groups;
}

/// What the patients of a node, other than the root, have in common with each other but not with its sibling.
std::string condition(const Split& split, bool left, const Covariate& covariate, std::span<const std::uint32_t> rows) {
    if (!covariate.is_quantity()) {
        Texts levels(covariate.levels.size());
        for (const std::uint32_t row : rows) {
            const auto level = static_cast<std::size_t>(covariate.values[row]);
            levels[level] = covariate.levels[level];
        }
        std::erase(levels, "");
        return fmt::format("{} = {}", covariate.name, fmt::join(levels, " or "));
    }
    if (std::isinf(split.threshold)) return covariate.name + (left ? " missing" : " known");
    const bool gaps = std::ranges::any_of(rows, [&](std::uint32_t row) { return std::isnan(covariate.values[row]); });
    return fmt::format("{} {} {}{}", covariate.name, left ? "<=" : ">", split.threshold, gaps ? " or missing" : "");
}

/// The fewest patients of a node in anything that its condition names: a level, or a missing value.
std::int64_t fewest_named(const Covariate& covariate, std::span<const std::uint32_t> rows) {
    Integers counts(covariate.is_quantity() ? 2 : covariate.levels.size());
    for (const std::uint32_t row : rows) {
        const double value = covariate.values[row];
        ++counts[covariate.is_quantity() ? std::size_t{std::isnan(value)} : static_cast<std::size_t>(value)];
    }
    return least_present(counts);
}

/// Splits are drawn in even steps, which leaves room for their conditions.
void add_picture(std::span<const TreeNode> nodes, const Texts& conditions, Results& results, Section& section) {
    Table table{"tree_picture",
                {{"left", Role::other, Integers{}},
                 {"right", Role::other, Integers{}},
                 {"height", Role::other, Reals{}},
                 {"rule", Role::label, Texts{}},
                 {"patients", Role::count, Integers{}}},
                false};
    std::vector<double> heights(nodes.size());
    double explained = 0;
    for (std::size_t n = nodes.size(); n-- > 0;) {
        if (const std::optional<Split>& split = nodes[n].split) {
            heights[n] = 1 + std::max(heights[split->left], heights[split->right]);
            explained += split->r2 * nodes[n].share * nodes[n].discrepancy / nodes[0].discrepancy;
        }
    }
    for (std::size_t n = 0; n < nodes.size(); ++n) {
        const std::optional<Split>& split = nodes[n].split;
        add_row(table, split ? narrow<int>(split->left) : -1, split ? narrow<int>(split->right) : -1, heights[n],
                n == 0 ? "" : fmt::format("{}: {}", n + 1, conditions[n]), nodes[n].rows.size());
    }
    results.tables.push_back(std::move(table));
    results.summary.push_back(fmt::format("The regression tree has {} leaves, and explains {:.2f}% of the discrepancy.",
                                          nodes.size() / 2 + 1, 100 * explained));
    section.items.emplace_back(
        Chart{.name = "regression_tree",
              .title = "Regression tree",
              .caption = "Each node has its number and last condition; the table has whole rules.",
              .mark = Mark::dendrogram,
              .table = "tree_picture",
              .y = "height",
              .group = "rule",
              .lower = "left",
              .upper = "right",
              .label = "rule",
              .y_title = "Levels of splits"});
}

}  // namespace

void report_discrepancy(const Sequences& sequences, std::span<const Covariate> covariates,
                        const DiscrepancyResult& found, Results& results) {
    Section section{"Differences between groups"};
    add_tests(covariates, found, sequences.patients(), results, section);
    Table levels{"levels",
                 {{"term", Role::other, Texts{}},
                  {"level", Role::label, Texts{}},
                  {"patients", Role::count, Integers{}},
                  {"discrepancy", Role::derived, Reals{}}}};
    Section plots{"Pathways by group"};
    for (std::size_t t = 0; t < covariates.size(); ++t) {
        const std::vector<PatientGroup> groups = groups_by(covariates[t]);
        for (std::size_t g = 0; g < found.alone[t].discrepancies.size(); ++g)
            add_row(levels, covariates[t].name, groups[g].name, groups[g].rows.size(), found.alone[t].discrepancies[g]);
        if (groups.size() > most_panels || plots.items.size() == most_drawn_terms) continue;
        plots.items.emplace_back(add_distribution(sequences, groups, fmt::format("distribution_by_term_{}", t + 1),
                                                  "State distribution by " + covariates[t].name, results));
    }
    if (levels.rows() > 0) {
        section.items.emplace_back(TableView{"levels",
                                             "How varied each group is",
                                             "The discrepancy is half the mean distance between two of its patients.",
                                             {},
                                             25,
                                             Audience::both});
    }
    share(levels, {.patients = "patients",
                   .plain = {"term"},
                   .labels = {"level"},
                   .counts = {{"patients"}},
                   .statistics = {{{"discrepancy"}}},
                   .parts = {{"patients", {"term"}}}});
    results.tables.push_back(std::move(levels));
    results.sections.push_back(std::move(section));
    if (!plots.items.empty()) results.sections.push_back(std::move(plots));
}

void report_regression_tree(const Sequences& sequences, std::span<const Covariate> covariates,
                            std::span<const TreeNode> nodes, Results& results) {
    Table table{"regression_tree",
                {{"node", Role::other, Integers{}},
                 {"parent", Role::other, Integers{}},
                 {"rule", Role::label, Texts{}},
                 {"patients", Role::count, Integers{}},
                 {"discrepancy", Role::derived, Reals{}},
                 {"split", Role::other, Texts{}},
                 {"pseudo_r2", Role::other, Reals{}},
                 {"p", Role::other, Reals{}},
                 {"medoid", Role::patient, Texts{}}}};
    Texts conditions(nodes.size());
    Texts rules(nodes.size());
    std::vector<PatientGroup> leaves;
    std::vector<PatientGroup> numbered_leaves;  // A rule can name a rare level.
    Integers named(nodes.size(), std::ssize(sequences.leaf));
    Integers leaf_of(sequences.patients());
    for (std::size_t n = 0; n < nodes.size(); ++n) {
        const TreeNode& node = nodes[n];
        const std::optional<Split>& split = node.split;
        add_row(table, n + 1, n == 0 ? 0 : node.parent + 1, n == 0 ? "all" : rules[n], node.rows.size(),
                node.discrepancy, split ? covariates[split->covariate].name : "", split ? split->r2 : NAN,
                split ? split->p : NAN, spell_text(sequences, node.medoid));
        for (const std::uint32_t row : node.rows) leaf_of[row] = static_cast<std::int64_t>(n + 1);
        if (!split) {
            leaves.push_back({fmt::format("{}: {}", n + 1, rules[n]), node.rows});
            numbered_leaves.push_back({fmt::format("Node {}", n + 1), node.rows});
            continue;
        }
        for (const std::size_t child : {split->left, split->right}) {
            conditions[child] =
                condition(*split, child == split->left, covariates[split->covariate], nodes[child].rows);
            rules[child] = rules[n] + (n == 0 ? "" : "; ") + conditions[child];
            // A threshold is some patient's value, so it needs enough patients on both sides.
            named[child] = std::min({named[n], fewest_named(covariates[split->covariate], nodes[child].rows),
                                     std::ssize(node.rows) - std::ssize(nodes[child].rows)});
        }
    }
    share(table, {.patients = "patients",
                  .plain = {"node", "parent", "split"},
                  .labels = {"rule"},
                  .named_by = "named",
                  .keep_unnamed = true,
                  .counts = {{"patients"}},
                  .statistics = {{{"discrepancy", "pseudo_r2", "p"}}},
                  .parts = {{"patients", {"parent"}}},
                  .extra = {patient_column("named", named)}});
    results.tables.push_back(std::move(table));
    results.tables.push_back({"leaves", {{"id", Role::patient, sequences.ids}, {"node", Role::patient, leaf_of}}});

    Section section{"Regression tree"};
    if (nodes.size() == 1) {
        results.summary.emplace_back("No split of the regression tree is significant, once the search is allowed for.");
        section.items.emplace_back(Paragraph{results.summary.back(), false, true});
    } else {
        add_picture(nodes, conditions, results, section);
        section.items.emplace_back(TableView{"regression_tree",
                                             "Nodes",
                                             "pseudo_r2 and p are of the node's own split; p allows for the search.",
                                             {"node", "rule", "patients", "discrepancy", "split", "pseudo_r2", "p"},
                                             nodes.size(),
                                             Audience::both});
    }
    if (nodes.size() > 1 && leaves.size() <= most_panels) {
        section.items.emplace_back(add_distribution(sequences, leaves, "distribution_by_leaf",
                                                    "State distribution in each leaf", results, Audience::full));
        section.items.emplace_back(add_distribution(sequences, numbered_leaves, "distribution_by_node",
                                                    "State distribution in each leaf", results, Audience::shared));
    }
    results.sections.push_back(std::move(section));
}

}  // namespace pathmine
