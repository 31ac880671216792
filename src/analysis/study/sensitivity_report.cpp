#include "analysis/study/sensitivity_report.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "pathmine/cluster/indices.hpp"
#include "pathmine/table/sharing.hpp"
#include "pathmine/table/table_builder.hpp"

namespace pathmine {
namespace {

constexpr std::size_t most_drawn_variants = 40;

double agreement_of(const VariantOutcome& first, const VariantOutcome& second) {
    const auto [one, other] = in_both(first.partition, second.partition);
    return adjusted_rand(one, other);
}

void add_variants(std::span<const VariantOutcome> variants, Results& results, Section& section) {
    Table table{"variants",
                {{"variant", Role::other, Integers{}},
                 {"settings", Role::other, Texts{}},
                 {"patients", Role::count, Integers{}},
                 {"k", Role::other, Integers{}},
                 {"asw", Role::other, Reals{}},
                 {"ari", Role::other, Reals{}},
                 {"problem", Role::patient, Texts{}}}};
    double least = NAN;
    double most = NAN;
    for (const VariantOutcome& variant : variants) {
        const std::size_t number = table.rows();
        const double ari = agreement_of(variants.front(), variant);
        add_row(table, number, variant.settings, variant.partition.size(), variant.k, variant.asw, ari,
                variant.problem);
        if (number > 0) least = std::fmin(least, ari);
        if (number > 0) most = std::fmax(most, ari);
        if (variant.problem.empty()) continue;
        results.summary.push_back(fmt::format("Variant {} could not be completed: {}", number, variant.problem));
        section.items.emplace_back(Paragraph{results.summary.back(), true});
    }
    Texts settings;
    for (const VariantOutcome& variant : variants) settings.push_back(variant.shared_settings);
    share(table, {.patients = "patients",
                  .plain = {"variant", "settings", "k"},
                  .counts = {{"patients"}},
                  .statistics = {{{"asw", "ari"}}},
                  .extra = {{"settings", Role::other, settings}}});
    results.tables.push_back(std::move(table));
    if (!std::isnan(least)) {
        results.summary.push_back(fmt::format(
            "Over {} variants, the clusters' agreement with the main analysis (adjusted Rand) runs from {:.2f} to "
            "{:.2f}.{}",
            variants.size() - 1, least, most, least < 0.65 ? " The typology depends on these choices." : ""));
        section.items.emplace_back(Paragraph{results.summary.back(), least < 0.65, true});
    }
    section.items.emplace_back(TableView{"variants",
                                         "Variants",
                                         "ari: the adjusted Rand index with the main analysis, among the patients in "
                                         "both; 1 is the same partition, and 0 is chance.",
                                         {"variant", "settings", "patients", "k", "asw", "ari"},
                                         variants.size(),
                                         Audience::both});
}

void add_agreement(std::span<const VariantOutcome> variants, Results& results, Section& section) {
    Table table{"agreement",
                {{"first", Role::other, Texts{}}, {"second", Role::other, Texts{}}, {"ari", Role::other, Reals{}}}};
    for (std::size_t a = 0; a < variants.size(); ++a) {
        for (std::size_t b = a; b < variants.size(); ++b)
            add_row(table, std::to_string(a), std::to_string(b), agreement_of(variants[a], variants[b]));
    }
    Integers sizes;
    for (const VariantOutcome& variant : variants) sizes.push_back(std::ssize(variant.partition));
    share_cohort_figures(table, static_cast<std::size_t>(least_present(sizes)));
    results.tables.push_back(std::move(table));
    if (variants.size() > most_drawn_variants) return;
    section.items.emplace_back(Chart{.name = "agreement",
                                     .title = "Agreement between the variants' clusters",
                                     .mark = Mark::heat,
                                     .table = "agreement",
                                     .x = "first",
                                     .y = "second",
                                     .colour = "ari",
                                     .x_title = "Variant",
                                     .y_title = "Variant",
                                     .colour_title = "Adjusted Rand",
                                     .audience = Audience::both});
}

Table hazard_table(std::span<const VariantOutcome> variants) {
    Table table{
        "hazard_ratios",
        {{"variant", Role::other, Integers{}}, {"term", Role::label, Texts{}}, {"reference", Role::label, Texts{}}}};
    for (const char* name : {"hr", "lower", "upper", "p"}) table.columns.push_back({name, Role::other, Reals{}});
    for (const char* name : {"patients", "events"}) table.columns.push_back({name, Role::count, Reals{}});
    Integers behind;
    for (std::size_t v = 0; v < variants.size(); ++v) {
        const Table& cox = variants[v].cox;
        for (std::size_t row = 0; row < cox.rows(); ++row) {
            if (cox.column("model").text(row) != "adjusted") continue;
            const auto at = [&](const char* name) { return cox.column(name).number(row); };
            add_row(table, v, cox.column("term").text(row), cox.column("reference").text(row), at("hr"), at("lower"),
                    at("upper"), at("p"), at("patients"), at("events"));
            behind.push_back(static_cast<std::int64_t>(at("behind_ratio")));
        }
    }
    share(table, {.patients = "behind",
                  .plain = {"variant"},
                  .labels = {"term", "reference"},
                  .statistics = {{{"hr", "lower", "upper", "p"}}},
                  .extra = {patient_column("behind", behind)}});
    return table;
}

/// For each term of the main analysis, over the variants that compare it with the same reference.
Table range_table(const Table& all) {
    Table table{"hazard_ranges", {{"term", Role::label, Texts{}}}};
    for (const char* name : {"hr", "least", "most"}) table.columns.push_back({name, Role::other, Reals{}});
    for (const char* name : {"variants", "above_1", "below_1"})
        table.columns.push_back({name, Role::other, Integers{}});
    for (const char* name : {"patients", "events"}) table.columns.push_back({name, Role::count, Reals{}});
    const auto at = [&](const char* name, std::size_t row) { return all.column(name).number(row); };
    const auto key = [&](std::size_t row) {
        return std::pair(all.column("term").text(row), all.column("reference").text(row));
    };
    const auto& behind_ratios = std::get<Integers>(all.sharing->extra.front().values);
    Integers behind;
    for (std::size_t main = 0; main < all.rows() && at("variant", main) == 0; ++main) {
        double least = NAN;
        double most = NAN;
        std::size_t fitted = 0;
        std::size_t above = 0;
        std::size_t below = 0;
        behind.push_back(behind_ratios[main]);
        for (std::size_t row = 0; row < all.rows(); ++row) {
            if (key(row) != key(main) || std::isnan(at("hr", row))) continue;
            least = std::fmin(least, at("hr", row));
            most = std::fmax(most, at("hr", row));
            ++fitted;
            behind.back() = std::min(behind.back(), behind_ratios[row]);
            above += at("lower", row) > 1 ? 1 : 0;
            below += at("upper", row) < 1 ? 1 : 0;
        }
        add_row(table, key(main).first, at("hr", main), least, most, fitted, above, below, at("patients", main),
                at("events", main));
    }
    share(table, {.patients = "behind",
                  .plain = {"variants", "above_1", "below_1"},
                  .labels = {"term"},
                  .statistics = {{{"hr", "least", "most"}}},
                  .extra = {patient_column("behind", behind)}});
    return table;
}

}  // namespace

std::pair<std::vector<std::uint32_t>, std::vector<std::uint32_t>> in_both(const Partition& first,
                                                                          const Partition& second) {
    std::pair<std::vector<std::uint32_t>, std::vector<std::uint32_t>> both;
    auto other = second.begin();
    for (const auto& [person, cluster] : first) {
        while (other != second.end() && other->first < person) ++other;
        if (other == second.end() || other->first != person) continue;
        both.first.push_back(cluster);
        both.second.push_back(other->second);
    }
    return both;
}

Results report_sensitivity(std::span<const VariantOutcome> variants) {
    Results results{.title = "Sensitivity",
                    .methods = {fmt::format("The analysis was repeated under {} other choices of settings. Partitions "
                                            "were compared by the adjusted Rand index, and each variant's clusters "
                                            "were matched to the main ones by their shared patients.",
                                            variants.size() - 1)}};
    share_methods(results);
    Section section{"Clusters"};
    add_variants(variants, results, section);
    add_agreement(variants, results, section);
    results.sections.push_back(std::move(section));
    Table hazards = hazard_table(variants);
    if (hazards.rows() == 0) return results;
    results.tables.push_back(range_table(hazards));
    results.tables.push_back(std::move(hazards));
    results.sections.push_back(
        {"Hazard ratios",
         {Chart{.name = "hazard_ranges",
                .title = "Range of each adjusted hazard ratio",
                .caption = "The point is the main analysis. The line is the range over the variants, and not a "
                           "confidence interval.",
                .mark = Mark::interval,
                .table = "hazard_ranges",
                .x = "hr",
                .y = "term",
                .lower = "least",
                .upper = "most",
                .x_title = "Hazard ratio, with its range",
                .log_x = true,
                .rule_x = 1,
                .audience = Audience::both},
          TableView{
              "hazard_ranges",
              "Ranges",
              "above_1, below_1: in how many variants, the main one included, the 95% limits lie on that side of 1.",
              {"term", "hr", "least", "most", "variants", "above_1", "below_1"},
              200,
              Audience::both}}});
    return results;
}

}  // namespace pathmine
