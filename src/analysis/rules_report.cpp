#include "analysis/rules_report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <ranges>

#include "pathmine/core/text.hpp"
#include "pathmine/table/sharing.hpp"
#include "pathmine/table/table_builder.hpp"

namespace pathmine {
namespace {

constexpr std::size_t most_plotted_rules = 3000;
constexpr std::size_t listed_itemsets = 15;
constexpr std::size_t most_shared_itemsets = 10'000;

std::string readable(ItemsetId id, const Itemsets& itemsets, const CodeBook& book) {
    std::string text;
    for (const Code code : itemsets.codes_of(id)) (text += text.empty() ? "" : " + ") += book.readable()[code];
    return text;
}

Table itemsets_table(const Itemsets& itemsets, std::span<const ItemsetKind> kinds, ItemsetKind wanted, Texts texts,
                     std::string name) {
    Integers sizes;
    Integers counts;
    sizes.reserve(texts.size());
    counts.reserve(texts.size());
    std::size_t at = 0;
    for (const ItemsetLevel& level : itemsets.levels) {
        for (std::size_t i = 0; i < level.itemsets(); ++i, ++at) {
            if (kinds[at] < wanted) continue;
            if (sizes.size() != at) texts[sizes.size()] = std::move(texts[at]);
            sizes.push_back(static_cast<std::int64_t>(level.size));
            counts.push_back(level.counts[i]);
        }
    }
    texts.resize(sizes.size());
    Table table{std::move(name)};
    table.columns.push_back({"items", Role::label, std::move(texts)});
    table.columns.push_back({"size", Role::other, std::move(sizes)});
    table.columns.push_back({"count", Role::count, std::move(counts)});
    return table;
}

/// Nobody can check millions of rows for release, so only the commonest are shared.
Table shared_itemsets(const Table& all, std::size_t patients) {
    const auto& counts = std::get<Integers>(all.column("count").values);
    std::vector<std::size_t> rows(std::min(counts.size(), most_shared_itemsets));
    std::ranges::partial_sort_copy(
        std::views::iota(std::size_t{0}, counts.size()), rows,
        [&](std::size_t a, std::size_t b) { return std::pair(-counts[a], a) < std::pair(-counts[b], b); });
    Table table{
        "shared_" + all.name,
        {{"items", Role::label, Texts{}}, {"size", Role::other, Integers{}}, {"count", Role::count, Integers{}}},
        false};
    for (const std::size_t row : rows)
        add_row(table, all.columns[0].text(row), std::get<Integers>(all.columns[1].values)[row], counts[row]);
    share(table, {.patients = "count",
                  .plain = {"size"},
                  .labels = {"items"},
                  .counts = {{"count", "", "patients"}},
                  .extra = {patient_column("patients", patients)},
                  .file = all.name});
    return table;
}

Table commonest_itemsets(const Itemsets& itemsets, const CodeBook& book, std::string name) {
    std::vector<ItemsetId> best;
    for (const ItemsetLevel& level : itemsets.levels) {
        for (std::uint32_t i = 0; i < level.itemsets() && (level.size > 1 || itemsets.levels.size() == 1); ++i) {
            if (best.size() == listed_itemsets && level.counts[i] <= itemsets.count(best.back())) continue;
            const auto place = std::ranges::upper_bound(best, level.counts[i], std::greater{},
                                                        [&](ItemsetId id) { return itemsets.count(id); });
            best.insert(place, {static_cast<std::uint32_t>(level.size), i});
            best.resize(std::min(best.size(), listed_itemsets));
        }
    }
    Table table{std::move(name),
                {{"codes", Role::label, Texts{}},
                 {"count", Role::count, Integers{}},
                 {"patients", Role::count, Integers{}},
                 {"support", Role::derived, Reals{}, "count", "patients"}},
                false};
    for (const ItemsetId id : best) {
        add_row(table, readable(id, itemsets, book), itemsets.count(id), itemsets.patients,
                itemsets.count(id) / static_cast<double>(itemsets.patients));
    }
    share(table, {.patients = "count", .labels = {"codes"}, .counts = {{"count", "", "patients"}, {"patients"}}});
    return table;
}

/// Builds a table of rules a column at a time.
class RuleColumns {
public:
    RuleColumns(std::span<const Rule> rules, std::string name, double fdr)
        : table{std::move(name)}, rules_(rules), fdr_(fdr) {
        add<Integers>("id", Role::other, [&](const Rule& rule) { return &rule - rules.data() + 1; });
    }

    template <class Values, class Get>
    void add(std::string name, Role role, const Get& get) {
        Values values;
        values.reserve(rules_.size());
        for (const Rule& rule : rules_) values.emplace_back(std::invoke(get, rule));
        table.columns.push_back({std::move(name), role, std::move(values)});
    }

    void add_figures() {
        add<Integers>("count", Role::count, [](const Rule& rule) { return rule.table.both; });
        add_share("support", &Rule::support, "patients");
        add_share("confidence", &Rule::confidence, "lhs_count");
        add_real("lift", &Rule::lift);
        add_real("lift_lower", [](const Rule& rule) { return rule.lift() / rule.lift_margin(); });
        add_real("lift_upper", [](const Rule& rule) { return rule.lift() * rule.lift_margin(); });
        add_real("leverage", &Rule::leverage);
        add_real("conviction", &Rule::conviction);
        add_real("odds_ratio", [](const Rule& rule) { return odds_ratio(rule.table); });
        add_real("p", &Rule::p);
        add_real("q", &Rule::q);
        add_real("adjusted_lift", &Rule::adjusted_lift);
        add_real("adjusted_p", &Rule::adjusted_p);
        add_real("adjusted_q", &Rule::adjusted_q);
        add<Texts>("flagged", Role::derived, [&](const Rule& rule) { return rule.adjusted_q <= fdr_ ? "yes" : "no"; });
        add<Texts>("redundant", Role::derived, [](const Rule& rule) { return rule.redundant ? "yes" : "no"; });
        add<Integers>("lhs_count", Role::count, [](const Rule& rule) { return rule.table.x; });
        add<Integers>("rhs_count", Role::count, [](const Rule& rule) { return rule.table.y; });
        add<Integers>("patients", Role::count, [](const Rule& rule) { return rule.table.total; });
    }

    Table table;

private:
    template <class Get>
    void add_real(std::string name, const Get& get) {
        add<Reals>(std::move(name), Role::derived, get);
    }

    void add_share(std::string name, double (Rule::*get)() const, std::string whole) {
        add_real(std::move(name), get);
        table.columns.back().numerator = "count";
        table.columns.back().denominator = std::move(whole);
    }

    std::span<const Rule> rules_;
    double fdr_;
};

void derive_lift(Table& rules, const Results& /*earlier*/) {
    const auto at = [&](const char* column, std::size_t row) { return rules.column(column).number(row); };
    Reals lifts;
    for (std::size_t row = 0; row < rules.rows(); ++row)
        lifts.push_back(at("confidence", row) * at("patients", row) / at("rhs_count", row));
    rules.columns.insert(std::ranges::find(rules.columns, "confidence", &Column::name) + 1,
                         {"lift", Role::derived, std::move(lifts)});
}

void share_rules(Table& table, std::span<const Rule> rules, std::string file) {
    Integers nearest_side;  // Those who have one side alone can be few too.
    for (const Rule& rule : rules) {
        const auto both = static_cast<std::int64_t>(rule.table.both);
        nearest_side.push_back(both + least_present({static_cast<std::int64_t>(rule.table.x) - both,
                                                     static_cast<std::int64_t>(rule.table.y) - both}));
    }
    share(table, {.patients = "count",
                  .labels = {"lhs", "rhs", "rule"},
                  .counts = {{"count", "", "nearest_side"},
                             {"lhs_count", "", "patients"},
                             {"rhs_count", "", "patients"},
                             {"patients"}},
                  .statistics = {{{"adjusted_lift", "adjusted_p", "adjusted_q", "flagged"}}},
                  .extra = {patient_column("nearest_side", std::move(nearest_side))},
                  .derive = derive_lift,
                  .file = std::move(file)});
}

void add_rule_tables(const Patterns& patterns, const CodeBook& book, const Texts& texts, double fdr,
                     const std::string& prefix, Results& results) {
    const std::span<const Rule> rules = patterns.rules.rules;
    const Texts names = book.escaped_names();
    std::vector<std::size_t> level_starts = {0};
    for (const ItemsetLevel& level : patterns.itemsets.levels)
        level_starts.push_back(level_starts.back() + level.itemsets());
    const auto in_words = [&](const Rule& rule) { return rule_text(rule, patterns.itemsets, book); };

    const auto add_sides = [&](RuleColumns& columns) {
        columns.add<Texts>("lhs", Role::label,
                           [&](const Rule& rule) { return texts[level_starts[rule.lhs.size - 1] + rule.lhs.index]; });
        columns.add<Texts>("rhs", Role::label, [&](const Rule& rule) { return names[rule.rhs]; });
    };

    RuleColumns all(rules, prefix + "rules", fdr);
    add_sides(all);
    all.add_figures();
    if (!book.labels.empty()) all.add<Texts>("rule", Role::label, in_words);
    results.tables.push_back(std::move(all.table));

    const std::span<const Rule> leading = rules.first(std::min(rules.size(), most_plotted_rules));
    RuleColumns shown(leading, prefix + "shown_rules", fdr);
    add_sides(shown);
    shown.add<Texts>("rule", Role::label, in_words);
    shown.add_figures();
    shown.table.saved = false;
    share_rules(shown.table, leading, prefix + "rules");
    results.tables.push_back(std::move(shown.table));
}

Section section_on_rules(std::size_t rules, bool has_labels, const Placing& placing) {
    const std::string table = placing.prefix + "shown_rules";
    Section section{"Rules"};
    Texts columns = has_labels ? Texts{"id", "rule"} : Texts{"id", "lhs", "rhs"};
    columns.insert(columns.end(), {"count", "support", "confidence", "lift", "adjusted_lift", "adjusted_q", "flagged"});
    TableView view{
        placing.prefix + "rules", "Leading rules",
        placing.brief ? ""
                      : "Patients with many codes have more of every pair, which alone raises the plain lift. The "
                        "adjusted lift compares patients with equally many codes, and only it decides what is flagged. "
                        "A flag shows association, not cause.",
        columns, placing.brief ? 10U : 25U};
    section.items.emplace_back(view);
    view.table = placing.prefix + "shown_rules";
    section.items.emplace_back(shared_only(view));
    if (rules > most_plotted_rules) {
        section.items.emplace_back(
            Paragraph{fmt::format("Figures, and the results for sharing, are of the first {} rules.",
                                  format_count(most_plotted_rules)),
                      false, true});
    }
    if (placing.brief) return section;

    Chart scatter{.name = placing.prefix + "rules",
                  .title = "Support and confidence of the rules",
                  .caption = "Hover over a point to see its rule.",
                  .mark = Mark::point,
                  .table = table,
                  .x = "support",
                  .y = "confidence",
                  .colour = "adjusted_lift",
                  .label = "rule",
                  .x_title = "Support",
                  .y_title = "Confidence",
                  .colour_title = "Adjusted lift",
                  .log_x = true,
                  .audience = Audience::both};
    section.items.emplace_back(scatter);
    scatter.name = placing.prefix + "adjustment";
    scatter.title = "Lift before and after adjustment";
    scatter.caption = "Near the line, the strata explain the whole association.";
    std::tie(scatter.x, scatter.y, scatter.colour) = std::tuple("lift", "adjusted_lift", "flagged");
    std::tie(scatter.x_title, scatter.y_title, scatter.colour_title) = std::tuple("Lift", "Adjusted lift", "Flagged");
    scatter.levels = {"no", "yes"};
    scatter.log_x = false;
    scatter.rule_y = 1;
    section.items.emplace_back(std::move(scatter));
    return section;
}

std::string rules_line(const RuleSet& set, double fdr) {
    if (set.rules.empty()) return "No rule passes. A lower --min-support or --min-confidence gives more.";
    const auto flagged = [&](double Rule::*rate) {
        return format_count(std::ranges::count_if(
            set.rules, [&](double q) { return q <= fdr; }, rate));
    };
    return fmt::format(
        "{} rules; {} are flagged at a false discovery rate of {} among {} candidates, in {} strata ({} without "
        "adjustment).",
        format_count(set.rules.size()), flagged(&Rule::adjusted_q), fdr, format_count(set.tests),
        format_count(set.strata), flagged(&Rule::q));
}

Results summarise(const Patterns& patterns, const CodeBook& book, const RulesSettings& settings,
                  const Placing& placing) {
    const Itemsets& itemsets = patterns.itemsets;
    const std::vector<ItemsetKind> kinds = classify(itemsets);
    const auto maximal = std::ranges::count(kinds, ItemsetKind::maximal);
    Results results{.title = settings.itemsets_only ? "Frequent itemsets" : "Association rules"};
    results.summary.push_back(
        fmt::format("{} itemsets of up to {} codes occur in at least {} patients; {} are closed and {} maximal.",
                    format_count(kinds.size()), itemsets.levels.size(), format_count(itemsets.min_count),
                    format_count(maximal + std::ranges::count(kinds, ItemsetKind::closed)), format_count(maximal)));
    Texts texts = spell_itemsets(itemsets, book.escaped_names(), "+");
    const std::size_t rules = patterns.rules.rules.size();
    if (!settings.itemsets_only) {
        results.summary.push_back(rules_line(patterns.rules, settings.fdr));
        add_rule_tables(patterns, book, texts, settings.fdr, placing.prefix, results);
    }
    results.tables.push_back(
        itemsets_table(itemsets, kinds, settings.itemsets, std::move(texts), placing.prefix + "itemsets"));
    results.tables.push_back(shared_itemsets(results.tables.back(), itemsets.patients));
    if (rules > 0) results.sections.push_back(section_on_rules(rules, !book.labels.empty(), placing));
    if (!kinds.empty() && !placing.brief) {
        const std::string name = placing.prefix + "commonest_itemsets";
        results.tables.push_back(commonest_itemsets(itemsets, book, name));
        results.sections.push_back(
            {"Itemsets", {shared(TableView{name, "The commonest combinations", "", {"codes", "count", "support"}})}});
        if (kinds.size() > most_shared_itemsets) {
            results.sections.back().items.emplace_back(
                Paragraph{fmt::format("The results for sharing list at most the {} commonest itemsets.",
                                      format_count(most_shared_itemsets)),
                          false, true});
        }
    }
    return results;
}

}  // namespace

std::string rule_text(const Rule& rule, const Itemsets& itemsets, const CodeBook& book) {
    return readable(rule.lhs, itemsets, book) + " → " + book.readable()[rule.rhs];
}

Results report_patterns(const Patterns& patterns, const CodeBook& book, const RulesSettings& settings,
                        const Placing& placing, Context& context) {
    const Phase phase = context.executor.phase("summarise rules");
    // The graph comes first, so that its working memory is free again before the tables are made.
    Results graph;
    if (!patterns.rules.rules.empty() && !settings.no_mapper)
        graph = map_rules(patterns, book, settings.mapper, placing, context);
    Results results;
    context.executor.on_coordinator([&] { results = summarise(patterns, book, settings, placing); });
    results.append(std::move(graph));
    return results;
}

}  // namespace pathmine
