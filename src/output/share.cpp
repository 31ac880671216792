#include "pathmine/output/share.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "output/markup.hpp"
#include "output/plot.hpp"
#include "output/protect_table.hpp"

namespace pathmine {
namespace {

using output::CellRule;

bool has_column(const Table& table, const std::string& name) {
    return std::ranges::find(table.columns, name, &Column::name) != table.columns.end();
}

/// Empty if the line is withheld.
std::string line_text(const SharedLine& line, const CellRule& rule) {
    if (line.counts.empty()) return {};
    std::string text = line.text;
    for (const std::uint64_t whole : line.counts) {
        const auto count = static_cast<double>(whole);
        const std::size_t place = text.find("{}");
        if (place == std::string::npos ? !rule.enough(count) : rule.small(count)) return {};
        if (place != std::string::npos) text.replace(place, 2, output::fixed_number(rule.round(count), 0));
    }
    return text;
}

class PartProtector {
public:
    PartProtector(const Results& part, const CellRule& rule) : shown_{.title = part.title, .folder = part.folder} {
        for (const SharedLine& line : part.shared_summary) {
            if (std::string text = line_text(line, rule); !text.empty()) shown_.summary.push_back(std::move(text));
        }
        for (const std::string& sentence : part.methods) {
            if (std::ranges::count(part.shareable_methods, sentence) > 0) shown_.methods.push_back(sentence);
        }
        for (const Table& table : part.tables) {
            if (table.sharing) add_table(table, rule);
        }
        for (const Section& section : part.sections) add_section(section);
        drop_unused_levels();
    }

    Results results() && {
        for (Table& table : shown_.tables) table.saved = table.saved && table.rows() > 0;
        return std::move(shown_);
    }

private:
    void add_table(const Table& table, const CellRule& rule) {
        Table shown = output::protect_table(table, rule);
        if (table.sharing->derive) table.sharing->derive(shown, shown_);
        if (!table.sharing->file.empty()) {
            shown.name = table.sharing->file;
            shown.saved = true;
        }
        names_[table.name] = shown.name;
        shown_.tables.push_back(std::move(shown));
    }

    /// The protected table's name; empty if there is none.
    [[nodiscard]] std::string renamed(const std::string& table) const {
        const auto found = names_.find(table);
        return found == names_.end() ? "" : found->second;
    }

    /// Points an item at its protected table. False if it is not to be shown, or would be empty.
    template <class Item>
    bool admit_table(Item& item) const {
        item.table = renamed(item.table);
        if (item.audience == Audience::full || item.table.empty()) return false;
        item.audience = Audience::both;
        return shown_.table(item.table).rows() > 0;
    }

    static bool admit(const Paragraph& paragraph) { return paragraph.shareable; }

    bool admit(TableView& view) const {
        if (!admit_table(view)) return false;
        std::erase_if(view.columns, [&](const auto& name) { return !has_column(shown_.table(view.table), name); });
        return true;
    }

    bool admit(Chart& chart) const {
        if (!admit_table(chart)) return false;
        const Table& table = shown_.table(chart.table);
        chart.links = renamed(chart.links);
        chart.panel_sizes = renamed(chart.panel_sizes);
        if (!has_column(table, chart.label)) chart.label.clear();
        const auto is_blank = [&](const std::string& name) {
            if (!has_column(table, name)) return !name.empty();
            const auto* values = std::get_if<Reals>(&table.column(name).values);
            return values != nullptr && std::ranges::all_of(*values, [](double value) { return std::isnan(value); });
        };
        return !is_blank(chart.x) && !is_blank(chart.y) && !is_blank(chart.colour);
    }

    /// Its words go with its figures: if no table or chart has enough patients, neither has the text.
    void add_section(const Section& section) {
        Section shown{section.title};
        for (auto item : section.items) {
            if (std::visit([&](auto& some) { return this->admit(some); }, item)) shown.items.push_back(std::move(item));
        }
        if (!std::ranges::all_of(shown.items, [](const auto& item) { return std::holds_alternative<Paragraph>(item); }))
            shown_.sections.push_back(std::move(shown));
    }

    /// A legend's order lists rare labels too. Charts with the same order lose the same ones, and so keep one palette.
    void drop_unused_levels() {
        std::vector<Chart*> charts;
        for (Section& section : shown_.sections) {
            for (auto& item : section.items) {
                auto* chart = std::get_if<Chart>(&item);
                if (chart != nullptr && !chart->levels.empty()) charts.push_back(chart);
            }
        }
        std::map<Texts, std::set<std::string>> used;
        for (const Chart* chart : charts) {
            if (chart->colour.empty()) continue;
            const output::Levels levels(&shown_.table(chart->table).column(chart->colour));
            used[chart->levels].insert(levels.names().begin(), levels.names().end());
        }
        for (Chart* chart : charts) {
            const std::set<std::string>& named = used[chart->levels];
            std::erase_if(chart->levels, [&](const std::string& level) { return !named.contains(level); });
        }
    }

    Results shown_;
    std::map<std::string, std::string> names_;
};

std::string notice(std::uint64_t min_cell) {
    return fmt::format(
        "This is the version for sharing. Counts are rounded to multiples of 5, and shares and curves follow from "
        "them. "
        "Whatever rests on fewer than {} patients is left out, blank or a dash, so parts may not add up to their "
        "total. checker_note.txt lists the rules.",
        min_cell);
}

}  // namespace

std::vector<Results> protect(std::span<const Results> parts, std::uint64_t min_cell) {
    CellRule rule(min_cell);
    for (const Results& part : parts) {
        for (const Table& table : part.tables) {
            if (table.sharing) output::guard_parts(table, rule);
        }
    }
    std::vector<Results> shown;
    for (const Results& part : parts) shown.push_back(PartProtector(part, rule).results());
    if (shown.empty()) return shown;
    const bool nothing = std::ranges::all_of(shown, [](const Results& part) { return part.sections.empty(); });
    if (nothing) shown.back().summary.emplace_back("No table or figure of this run can be shared.");
    shown.back().summary.push_back(notice(min_cell));
    return shown;
}

}  // namespace pathmine
