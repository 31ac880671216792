#include "pathmine/output/report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "output/files.hpp"
#include "output/markup.hpp"
#include "pathmine/core/text.hpp"

namespace pathmine {
namespace {

using output::escape;

constexpr std::string_view page_head = R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
<link rel="icon" href="data:,">
<style>
body { font: 15px/1.55 Helvetica, Arial, sans-serif; color: #1d2329; background: #fff; max-width: 920px;
       margin: 0 auto; padding: 36px 24px 60px; overflow-wrap: break-word; }
h1 { font-size: 28px; line-height: 1.25; margin: 0 0 4px; }
h2 { font-size: 21px; margin: 44px 0 12px; padding-bottom: 6px; border-bottom: 1px solid #d5dae0; }
h3 { font-size: 17px; margin: 30px 0 8px; }
a { color: #005a8f; text-decoration: none; }
.note { color: #56606b; font-size: 13.5px; margin: 4px 0; }
.summary { background: #f2f6f9; border-radius: 6px; margin: 20px 0; padding: 14px 20px 14px 36px; }
.warning { background: #fff6e3; border-left: 4px solid #e69f00; padding: 10px 16px; }
nav ol { columns: 220px; margin: 6px 0; padding-left: 0; list-style-position: inside; }
figure { margin: 26px 0; break-inside: avoid; }
figcaption { margin-bottom: 8px; }
svg { display: block; max-width: 100%; height: auto; }
.scroll { overflow-x: auto; }
@media screen { svg.wide { max-width: 2400px; } }
table { border-collapse: collapse; border-block: 1.5px solid #1d2329; font-size: 13.5px; min-width: 45%; }
th, td { padding: 4px 12px; text-align: left; vertical-align: top; }
thead th { border-bottom: 1px solid #1d2329; vertical-align: bottom; }
tbody tr:nth-child(even) { background: #f6f8fa; }
.n { text-align: right; font-variant-numeric: tabular-nums; }
td.n { white-space: nowrap; }
@media print { nav { display: none; } h2, h3 { break-after: avoid; } body { padding: 0; } }
</style>
)";

bool holds_p_values(const Column& column) {
    const std::string& name = column.name;
    return name == "p" || name == "q" || name.starts_with("p_") || name.ends_with("_p");
}

// One number of decimals serves the column, so that its points line up: three digits of its median value.
int column_decimals(const Reals& values, std::size_t rows) {
    std::vector<double> sizes;
    bool whole = true;
    for (const double value : std::span(values).first(rows)) {
        if (!std::isfinite(value) || value == 0) continue;
        sizes.push_back(std::abs(value));
        whole = whole && value == std::floor(value);
    }
    if (whole) return 0;
    std::ranges::sort(sizes);
    return std::clamp(2 - static_cast<int>(std::floor(std::log10(sizes[sizes.size() / 2]))), 0, 4);
}

std::string cell_text(const Column& column, std::size_t row, int decimals) {
    if (std::holds_alternative<Texts>(column.values)) return column.text(row);
    const double value = column.number(row);
    if (std::holds_alternative<Integers>(column.values)) {  // Years and node numbers take no separators.
        return column.role == Role::count ? output::fixed_number(value, 0) : column.text(row);
    }
    if (!std::isfinite(value) || std::abs(value) >= 1e6) return output::rounded_number(value);
    if (holds_p_values(column)) return value < 0.001 ? "<0.001" : output::fixed_number(value, 3);
    if (decimals == 0 && std::abs(value) < 10) return output::rounded_number(value);  // A pH among blood pressures.
    const bool would_vanish = value != 0 && std::abs(value) < 0.5 * std::pow(10, -decimals);
    return would_vanish ? fmt::format("{:.2g}", value) : output::fixed_number(value, decimals);
}

std::string table_html(const std::vector<const Column*>& columns, std::size_t rows) {
    const auto align = [](const Column* column) {
        return std::holds_alternative<Texts>(column->values) ? "" : " class=\"n\"";
    };
    std::string html = "<div class=\"scroll\"><table><thead><tr>";
    std::vector<int> decimals;
    for (const Column* column : columns) {
        html += fmt::format("<th{}>{}</th>", align(column), escape(column->name));
        const auto* reals = std::get_if<Reals>(&column->values);
        decimals.push_back(reals != nullptr ? column_decimals(*reals, rows) : 0);
    }
    html += "</tr></thead><tbody>\n";
    for (std::size_t row = 0; row < rows; ++row) {
        html += "<tr>";
        for (std::size_t i = 0; i < columns.size(); ++i) {
            html += fmt::format("<td{}>{}</td>", align(columns[i]), escape(cell_text(*columns[i], row, decimals[i])));
        }
        html += "</tr>\n";
    }
    return html + "</tbody></table></div>\n";
}

// The page below the table of contents, which grows with it.
class Body {
public:
    explicit Body(const FigureSink& on_figure) : on_figure_(&on_figure) {}

    void add_heading(std::string_view title) {
        contents_ += fmt::format("<li><a href=\"#s{}\">{}</a></li>\n", ++headings_, escape(title));
        html_ += fmt::format("<h2 id=\"s{0}\">{0}. {1}</h2>\n", headings_, escape(title));
    }

    void add_part(const Results& part, bool one_of_many) {
        if (one_of_many) add_heading(part.title);
        for (const Section& section : part.sections) {
            if (one_of_many) {
                html_ += fmt::format("<h3>{}</h3>\n", escape(section.title));
            } else {
                add_heading(section.title);
            }
            for (const auto& item : section.items) std::visit([&](const auto& shown) { add(shown, part); }, item);
        }
    }

    void add_methods(std::span<const Results> parts) {
        if (std::ranges::all_of(parts, [](const Results& part) { return part.methods.empty(); })) return;
        add_heading("Methods");
        for (const Results& part : parts) {
            std::string text;
            for (const std::string& sentence : part.methods) text += (text.empty() ? "" : " ") + sentence;
            if (!text.empty()) add(Paragraph{.text = text}, part);
        }
    }

    void add_settings(const RunRecord& record) {
        Texts names;
        Texts values;
        for (const auto& input : record.inputs) {
            names.emplace_back("input file");
            values.push_back(input.string());
        }
        for (const auto& [name, value] : record.settings) {
            if (value.empty() || (name == "input" && !record.inputs.empty())) continue;
            names.push_back(name);
            values.push_back(name == "threads" ? std::to_string(record.threads) : value);  // 0 means all there are.
        }
        if (names.empty()) return;
        add_heading("Settings");
        const Column left{.name = "setting", .values = std::move(names)};
        const Column right{.name = "value", .values = std::move(values)};
        html_ += table_html({&left, &right}, left.size());
    }

    void append_to(std::string& page) const {
        if (headings_ > 1) page += "<nav><b>Contents</b><ol>\n" + contents_ + "</ol></nav>\n";
        page += html_;
    }

private:
    void open_figure(std::string_view kind, int number, std::string_view title, std::string_view caption) {
        html_ += fmt::format("<figure><figcaption><b>{} {}. {}</b>", kind, number, escape(title));
        if (!caption.empty()) html_ += fmt::format("<p class=\"note\">{}</p>", escape(caption));
        html_ += "</figcaption>\n";
    }

    void add(const Paragraph& paragraph, const Results& /*part*/) {
        html_ += fmt::format("<p{}>{}</p>\n", paragraph.warning ? " class=\"warning\"" : "", escape(paragraph.text));
    }

    void add(const Chart& chart, const Results& part) {
        if (chart.audience == Audience::shared) return;
        const std::string svg = render_chart(chart, part);
        if (*on_figure_) (*on_figure_)(part, chart, svg);
        open_figure("Figure", ++figures_, chart.title, chart.caption);
        html_.append("<div class=\"scroll\">").append(svg).append("</div></figure>\n");
    }

    void add(const TableView& view, const Results& part) {
        if (view.audience == Audience::shared) return;
        const Table& table = part.table(view.table);
        std::vector<const Column*> columns;
        for (const std::string& name : view.columns) columns.push_back(&table.column(name));
        if (view.columns.empty()) {
            for (const Column& column : table.columns) columns.push_back(&column);
        }
        const std::size_t rows = std::min(view.max_rows, table.rows());
        open_figure("Table", ++tables_, view.title, view.caption);
        html_ += table.rows() == 0 ? "<p class=\"note\">There are no rows.</p>" : table_html(columns, rows);
        if (rows < table.rows()) {
            const auto file = std::filesystem::path(part.folder) / (output::safe_name(table.name) + ".csv");
            html_ +=
                fmt::format("<p class=\"note\">The first {} of {} rows{}.</p>", format_count(rows),
                            format_count(table.rows()), table.saved ? "; all are in " + escape(file.string()) : "");
        }
        html_ += "</figure>\n";
    }

    const FigureSink* on_figure_;
    std::string html_;
    std::string contents_;
    int headings_ = 0;
    int figures_ = 0;
    int tables_ = 0;
};

}  // namespace

std::string render_report(std::span<const Results> parts, const RunRecord& record, const FigureSink& on_figure) {
    // The first part names the report, unless it is only one section of a study.
    const bool titled = parts.size() == 1 || (!parts.empty() && parts.front().folder.empty());
    const std::string title = escape(titled ? parts.front().title : "Study report");
    std::string page(page_head);
    page += fmt::format("<title>{0}</title></head><body>\n<h1>{0}</h1>\n<p class=\"note\">pathmine {1}, {2}</p>\n",
                        title, version(), escape(record.command));
    std::string summary;
    Body body(on_figure);
    for (const Results& part : parts) {
        for (const std::string& line : part.summary) summary += fmt::format("<li>{}</li>\n", escape(line));
        if (!part.sections.empty()) body.add_part(part, parts.size() > 1);
    }
    body.add_methods(parts);
    body.add_settings(record);
    if (!summary.empty()) page += "<ul class=\"summary\">\n" + summary + "</ul>\n";
    body.append_to(page);
    page += "</body></html>\n";
    return page;
}

}  // namespace pathmine
