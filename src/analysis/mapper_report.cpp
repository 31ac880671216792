#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "analysis/mapper_subject.hpp"
#include "pathmine/core/text.hpp"
#include "pathmine/data/baskets.hpp"
#include "pathmine/mapper/layout.hpp"
#include "pathmine/table/sharing.hpp"
#include "pathmine/table/table_builder.hpp"

namespace pathmine {
namespace {

constexpr std::size_t most_drawn_nodes = 1000;
constexpr std::size_t most_colourings = 6;
constexpr std::size_t most_hovered_members = 12;

/// A to Z, then AA.
std::string letters(std::size_t number) {
    const std::string last(1, static_cast<char>('A' + number % 26));
    return number < 26 ? last : letters(number / 26 - 1) + last;
}

class MapperReport {
public:
    MapperReport(const MapperResult& mapper, const MapperSubject& subject, std::span<const Reals> filters,
                 const Placing& placing)
        : mapper_(mapper),
          graph_(mapper.graph),
          subject_(subject),
          filters_(filters),
          placing_(placing),
          count_role_(subject.of_patients ? Role::count : Role::other) {
        std::vector<BasketEntry> entries;
        for (std::uint32_t row = 0; row < subject.leaf.size(); ++row) entries.push_back({subject.leaf[row], row});
        rows_of_ = group_entries(entries, subject.measures.size());
        for (std::size_t m = 0; subject.of_patients && m < std::min(subject.measure_names.size(), most_colourings); ++m)
            behind_measures_.push_back(behind_mean(std::views::iota(std::size_t{0}, subject.measures.size()), m));
    }

    [[nodiscard]] Results results() const {
        Results results{.title = "Mapper graph"};
        results.summary = {fmt::format("Mapper: {} {} in {} nodes, with {} edges and {} components.",
                                       format_count(subject_.leaf.size()), subject_.noun,
                                       format_count(graph_.nodes.size()), format_count(graph_.edges.size()),
                                       format_count(graph_.components.size()))};

        results.tables.push_back(nodes());
        results.tables.push_back(drawing(results.tables.front()));
        for (const auto table : {&MapperReport::edges, &MapperReport::members, &MapperReport::components,
                                 &MapperReport::cover, &MapperReport::sensitivity})
            results.tables.push_back((this->*table)());
        results.sections = {section()};
        return results;
    }

private:
    [[nodiscard]] std::string named(const std::string& name) const { return placing_.prefix + name; }

    [[nodiscard]] std::vector<std::uint32_t> rows_in(std::span<const Item> items) const {
        std::vector<std::uint32_t> rows;
        for (const Item item : items) rows.insert(rows.end(), rows_of_[item].begin(), rows_of_[item].end());
        return rows;
    }

    /// A column of the mean of `value(item)` over the rows of each set.
    template <class Value>
    [[nodiscard]] static Column means(std::string name, std::span<const std::span<const Item>> sets,
                                      const BasketList& rows_of, const Value& value) {
        Reals values;
        for (const std::span<const Item> items : sets) {
            double sum = 0;
            double rows = 0;
            for (const Item item : items) {
                sum += static_cast<double>(rows_of[item].size()) * value(item);
                rows += static_cast<double>(rows_of[item].size());
            }
            values.push_back(sum / rows);
        }
        return {std::move(name), Role::derived, std::move(values)};
    }

    void add_measures(Table& table, std::span<const std::span<const Item>> sets) const {
        for (std::size_t m = 0; m < subject_.measure_names.size(); ++m) {
            table.columns.push_back(means("mean_" + subject_.measure_names[m], sets, rows_of_,
                                          [&](Item item) { return subject_.measures[item][m]; }));
        }
        if (!subject_.typical) return;
        Texts typical;
        for (const std::span<const Item> items : sets) typical.push_back(subject_.typical(rows_in(items)));
        table.columns.push_back({"typical", Role::label, std::move(typical)});
    }

    /// For a table with a row for each set. Means of rules are not shared: they would show the counts of rare ones.
    [[nodiscard]] Sharing set_sharing(ColumnNames plain, std::span<const std::span<const Item>> sets) const {
        Sharing sharing{.patients = "size", .plain = std::move(plain), .counts = {{"size"}}};
        for (std::size_t m = 0; m < behind_measures_.size(); ++m) {
            Integers behind;
            for (const std::span<const Item> items : sets) behind.push_back(behind_mean(items, m));
            sharing.extra.push_back(patient_column(fmt::format("behind{}", m), std::move(behind)));
            sharing.statistics.push_back(
                {{"mean_" + subject_.measure_names[m]}, sharing.extra.back().name, behind_measures_[m]});
        }
        return sharing;
    }

    template <class Items>
    [[nodiscard]] std::int64_t behind_mean(const Items& items, std::size_t measure) const {
        Reals values;
        for (const std::size_t item : items)
            values.insert(values.end(), rows_of_[item].size(), subject_.measures[item][measure]);
        return patients_behind_mean(values);
    }

    [[nodiscard]] Table nodes() const {
        Table table{named("nodes"),
                    {{"node", Role::other, Integers{}},
                     {"size", count_role_, Integers{}},
                     {"component", Role::other, Texts{}},
                     {"cell", Role::other, Integers{}}}};
        std::vector<std::span<const Item>> sets;
        for (const MapperNode& node : graph_.nodes) {
            sets.emplace_back(node.items);
            add_row(table, sets.size(), node.size, letters(node.component), node.cell + 1);
        }
        for (std::size_t f = 0; f < filters_.size(); ++f) {
            table.columns.push_back(
                means(fmt::format("filter{}", f + 1), sets, rows_of_, [&](Item item) { return filters_[f][item]; }));
        }
        add_measures(table, sets);
        share(table, set_sharing({"node", "component"}, sets));
        return table;
    }

    [[nodiscard]] Table edges() const {
        Table table{
            named("edges"),
            {{"from", Role::other, Integers{}}, {"to", Role::other, Integers{}}, {"shared", count_role_, Integers{}}}};
        for (const MapperEdge& edge : graph_.edges) add_row(table, edge.from + 1, edge.to + 1, edge.shared);
        share(table, {.patients = "shared", .plain = {"from", "to"}, .counts = {{"shared"}}});
        return table;
    }

    [[nodiscard]] Table members() const {
        std::vector<BasketEntry> entries;
        for (std::uint32_t node = 0; node < graph_.nodes.size(); ++node) {
            for (const std::uint32_t row : rows_in(graph_.nodes[node].items)) entries.push_back({row, node});
        }
        const BasketList nodes_of = group_entries(entries, subject_.ids.size());
        Table table{named("members"),
                    {{"node", Role::other, Integers{}},
                     {"id", subject_.of_patients ? Role::patient : Role::undeclared, Texts{}}}};
        for (std::size_t row = 0; row < nodes_of.size(); ++row) {
            for (const std::uint32_t node : nodes_of[row]) add_row(table, node + 1, subject_.ids[row]);
        }
        return table;
    }

    [[nodiscard]] Table components() const {
        Table table{named("components"),
                    {{"component", Role::other, Texts{}},
                     {"nodes", Role::other, Integers{}},
                     {"size", count_role_, Integers{}}}};
        std::vector<std::size_t> node_counts(graph_.components.size());
        for (const MapperNode& node : graph_.nodes) ++node_counts[node.component];
        const std::vector<std::span<const Item>> sets(graph_.components.begin(), graph_.components.end());
        for (std::size_t c = 0; c < sets.size(); ++c)
            add_row(table, letters(c), node_counts[c], rows_in(sets[c]).size());
        add_measures(table, sets);
        Sharing sharing = set_sharing({"component"}, sets);
        sharing.parts = {{"size"}};
        share(table, std::move(sharing));
        return table;
    }

    // The outer ends are single rows' values.
    [[nodiscard]] Table cover() const {
        Table table{named("cover"),
                    {{"filter", Role::other, Integers{}},
                     {"interval", Role::other, Integers{}},
                     {"lower", Role::patient, Reals{}},
                     {"upper", Role::patient, Reals{}}}};
        for (std::size_t f = 0; f < mapper_.covers.size(); ++f) {
            for (std::size_t i = 0; const auto [lower, upper] : mapper_.covers[f])
                add_row(table, f + 1, ++i, lower, upper);
        }
        return table;
    }

    [[nodiscard]] Table sensitivity() const {
        Table table{named("sensitivity"),
                    {{"cut", Role::other, Texts{}},
                     {"nodes", Role::other, Integers{}},
                     {"components", Role::other, Integers{}}}};
        for (const auto& [cut, node_count, component_count] : mapper_.sensitivity) {
            const std::string name = cut.rule == Cut::gap         ? fmt::format("gap {}", cut.gap)
                                     : cut.rule == Cut::histogram ? fmt::format("{} bins", cut.bins)
                                                                  : fmt::format("distance {}", cut.distance);
            add_row(table, name, node_count, component_count);
        }
        return table;
    }

    [[nodiscard]] std::string hover(std::size_t n) const {
        const MapperNode& node = graph_.nodes[n];
        std::string text = fmt::format("Node {}, component {}: {} {}", n + 1, letters(node.component),
                                       format_count(node.size), subject_.noun);
        std::vector<std::uint32_t> rows = rows_in(node.items);
        const std::size_t shown = std::min(rows.size(), most_hovered_members);
        std::ranges::partial_sort(rows, rows.begin() + static_cast<std::ptrdiff_t>(shown));
        for (const std::uint32_t row : std::span(rows).first(shown))
            (text += '\n') += subject_.caption ? subject_.caption(row) : subject_.ids[row];
        return shown == rows.size() ? text : fmt::format("{}\nand {} more", text, format_count(rows.size() - shown));
    }

    [[nodiscard]] Table drawing(Table table) const {
        const std::size_t count = std::min(graph_.nodes.size(), most_drawn_nodes);
        table.name = named("drawing");
        table.saved = false;
        Sharing sharing = *table.sharing;
        for (auto* columns : {&table.columns, &sharing.extra}) {
            for (Column& column : *columns) std::visit([&](auto& values) { values.resize(count); }, column.values);
        }
        sharing.plain.emplace_back("part");
        sharing.statistics.push_back({{"x", "y"}});
        share(table, std::move(sharing));
        Table places{"",
                     {{"x", Role::other, Reals{}},
                      {"y", Role::other, Reals{}},
                      {"hover", Role::patient, Texts{}},
                      {"part", Role::other, Texts{}}}};
        for (std::size_t n = 0; const auto [x, y] : lay_out(mapper_, count)) {
            const std::size_t component = graph_.nodes[n].component;
            add_row(places, x, y, hover(n++), component < most_lettered ? letters(component) : "other");
        }
        std::ranges::move(places.columns, std::back_inserter(table.columns));
        return table;
    }

    [[nodiscard]] Chart chart(const std::string& name, const std::string& column, const std::string& title) const {
        return {.name = named("mapper_" + name),
                .title = fmt::format("Mapper graph of the {}, by {}", subject_.noun, title),
                .mark = Mark::graph,
                .table = named("drawing"),
                .x = "x",
                .y = "y",
                .colour = column,
                .group = "node",
                .size = "size",
                .label = "hover",
                .links = named("edges"),
                .colour_title = title,
                .audience = Audience::both};
    }

    [[nodiscard]] Section section() const {
        Section section{"Mapper graph"};
        Chart by_component = chart("components", "part", "component");
        for (std::size_t c = 0; c < std::min(graph_.components.size(), most_lettered + 1); ++c)
            by_component.levels.push_back(c < most_lettered ? letters(c) : "other");
        by_component.caption = fmt::format(
            "A node is a cluster of similar {0}, with an area that follows their number; hover to see them. A line "
            "joins nodes that share {0}. Only the connections mean anything, not the positions.{1}",
            subject_.noun,
            graph_.nodes.size() > most_drawn_nodes
                ? fmt::format(" Only the {} largest nodes are drawn.", format_count(most_drawn_nodes))
                : "");
        Chart for_sharing = shared_only(by_component);
        for_sharing.caption = fmt::format(
            "A node is a cluster of similar {0}, and a line joins nodes that share {0}. Nodes and lines with few {0} "
            "are left out, so a component may look broken.",
            subject_.noun);
        by_component.audience = Audience::full;
        TableView parts{.table = named("components"), .title = "Components", .max_rows = most_lettered};
        // A column for each state would only repeat the typical ones, and push them off the page.
        if (subject_.of_patients && subject_.typical) parts.columns = {"component", "nodes", "size", "typical"};
        section.items = {by_component, for_sharing, shared(parts)};
        if (placing_.brief) return section;
        for (std::size_t m = 0; m < std::min(subject_.measure_names.size(), most_colourings); ++m) {
            const std::string& name = subject_.measure_names[m];
            section.items.emplace_back(chart(fmt::format("measure{}", m + 1), "mean_" + name, "mean " + name));
        }
        section.items.emplace_back(TableView{
            named("sensitivity"), "The graph under other cuts",
            "The middle row is the graph above. Trust only the features that survive a change of the settings."});
        return section;
    }

    static constexpr std::size_t most_lettered = 9;

    const MapperResult& mapper_;
    const MapperGraph& graph_;
    const MapperSubject& subject_;
    std::span<const Reals> filters_;
    const Placing& placing_;
    Role count_role_;
    BasketList rows_of_;        ///< By item.
    Integers behind_measures_;  ///< For the measures that are shared, which may be named after a rare state.
};

}  // namespace

Results report_mapper(const MapperResult& mapper, const MapperSubject& subject,
                      std::span<const std::vector<double>> filters, const Placing& placing) {
    return MapperReport(mapper, subject, filters, placing).results();
}

std::string leading_shares(std::vector<std::pair<std::uint64_t, std::string_view>> amounts, std::uint64_t whole) {
    std::ranges::sort(amounts, {}, [](const auto& amount) { return std::pair(~amount.first, amount.second); });
    std::string text;
    for (const auto& [amount, name] : std::span(amounts).first(std::min<std::size_t>(amounts.size(), 3))) {
        if (amount == 0) break;
        text += fmt::format("{}{} {:.0f}%", text.empty() ? "" : "; ", name,
                            100 * static_cast<double>(amount) / static_cast<double>(whole));
    }
    return text;
}

}  // namespace pathmine
