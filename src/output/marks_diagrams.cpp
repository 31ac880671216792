// The marks whose rows refer to each other: dendrograms, graphs and flow charts.
#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <stdexcept>

#include "output/markup.hpp"
#include "output/plot.hpp"

namespace pathmine::output {
namespace {

using Children = std::optional<std::pair<std::size_t, std::size_t>>;

Children children_of(const Plot& plot, std::size_t row) {
    if (plot.lower == nullptr || plot.upper == nullptr) throw std::logic_error("a dendrogram needs lower and upper");
    const double left = plot.lower->number(row);
    const double right = plot.upper->number(row);
    if (std::isnan(left + right) || left < 0 || right < 0) return std::nullopt;
    if (std::max(left, right) >= double(plot.table->rows())) throw std::logic_error("a merge names no row");
    return std::pair{static_cast<std::size_t>(left), static_cast<std::size_t>(right)};
}

// Children before their parents, and leaves from left to right.
Rows walk_tree(const Plot& plot, const Rows& rows) {
    std::vector<bool> is_child(plot.table->rows());
    for (const std::size_t row : rows) {
        if (const Children pair = children_of(plot, row)) is_child[pair->first] = is_child[pair->second] = true;
    }
    Rows pending = rows;
    std::erase_if(pending, [&](std::size_t row) { return is_child[row]; });
    Rows order;
    while (!pending.empty()) {
        if (order.size() == is_child.size()) throw std::logic_error("the merges do not form a tree");
        order.push_back(pending.back());
        pending.pop_back();
        if (const Children pair = children_of(plot, order.back()))
            pending.insert(pending.end(), {pair->first, pair->second});
    }
    std::ranges::reverse(order);
    return order;
}

void draw_tree(Svg& svg, const Frame& frame, Plot& plot, const Rows& order) {
    struct Node {
        Point at;
        Rgb colour = muted;
    };
    std::vector<Node> nodes(plot.table->rows());
    double leaves = 0;
    for (const std::size_t row : order) {
        const Children pair = children_of(plot, row);
        if (!pair) {
            nodes[row] = {frame.at(leaves++ + 0.5, 0), plot.colours.of(row)};
            continue;
        }
        const Node& left = nodes[pair->first];
        const Node& right = nodes[pair->second];
        const Point joint{(left.at.x + right.at.x) / 2, frame.y(plot.y.at(row))};
        nodes[row] = {joint, left.colour == right.colour ? left.colour : muted};
        for (const Node* child : {&left, &right}) {
            const Point corner{child->at.x, joint.y};
            svg.line(child->at, corner, {.colour = child->colour, .width = 1.8});
        }
        svg.line({left.at.x - 0.9, joint.y}, {right.at.x + 0.9, joint.y}, {.colour = nodes[row].colour, .width = 1.8});
        if (plot.chart->group.empty()) continue;  // If given, it labels the merges.
        const Texts lines =
            wrap(plot.table->column(plot.chart->group).text(row), std::max(90.0, (right.at.x - left.at.x) / 2), 10);
        svg.lines({joint.x + 4, joint.y - 2 - 6 * double(lines.size())}, lines, {.size = 10});
    }
}

void draw_links(Svg& svg, const Plot& plot, const std::map<std::string, Point>& places) {
    if (plot.chart->links.empty()) return;
    const Table& links = plot.results->table(plot.chart->links);
    const Column& from = links.column("from");
    const Column& to = links.column("to");
    for (std::size_t link = 0; link < links.rows(); ++link) {
        const auto a = places.find(from.text(link));
        const auto b = places.find(to.text(link));
        if (a != places.end() && b != places.end()) svg.line(a->second, b->second, {.colour = 0xA5ADB5});
    }
}

constexpr double largest_node = 16;

void draw_graph(Svg& svg, const Frame& frame, Plot& plot, Rows rows) {
    // One scale serves both directions, so that the layout keeps its shape.
    const Axis& x = *frame.x_axis;
    const Axis& y = *frame.y_axis;
    const double scale = std::min((frame.box.width() - 2 * largest_node) / (x.high - x.low),
                                  (frame.box.height() - 2 * largest_node) / (y.high - y.low));
    const auto place = [&](std::size_t row) {
        return Point{frame.box.centre().x + scale * (plot.x.at(row) - (x.low + x.high) / 2),
                     frame.box.centre().y - scale * (plot.y.at(row) - (y.low + y.high) / 2)};
    };
    std::erase_if(rows, [&](std::size_t row) { return !x.shows(plot.x.at(row)) || !y.shows(plot.y.at(row)); });
    std::map<std::string, Point> places;
    for (const std::size_t row : rows) places[plot.groups.names()[plot.groups.of(row)]] = place(row);
    draw_links(svg, plot, places);
    const std::vector<double> radius = radii(plot, 5, rows.size() > 200 ? largest_node / 2 : largest_node);
    sort_rows(rows, [&](std::size_t row) { return std::pair{-radius[row], 0.0}; });  // Small nodes stay on top.
    for (const std::size_t row : rows) {
        const std::string hover =
            plot.label != nullptr ? plot.label->text(row) : plot.groups.names()[plot.groups.of(row)];
        svg.circle(place(row), radius[row], plot.colours.of(row), hover, muted);
    }
}

constexpr double flow_box_width = 340;
constexpr double flow_gap = 52;
constexpr double flow_text_size = 13;

Texts flow_text(const Plot& plot, std::size_t row) {
    return wrap(plot.label != nullptr ? plot.label->text(row) : "", flow_box_width - 20, flow_text_size);
}

double flow_box_height(const Texts& lines) {
    return (flow_text_size + 2) * double(lines.size() + 1) + 20;
}

void draw_arrow(Svg& svg, Point from, Point tip) {
    svg.line(from, tip, {.colour = muted});
    const std::vector<Point> down{tip, {tip.x - 4, tip.y - 8}, {tip.x + 4, tip.y - 8}};
    const std::vector<Point> across{tip, {tip.x - 8, tip.y - 4}, {tip.x - 8, tip.y + 4}};
    svg.polygon(from.x == tip.x ? down : across, muted, 1);
}

void draw_flow(Svg& svg, const Frame& frame, const Plot& plot, const Rows& rows) {
    Box box{frame.box.left, frame.box.top, frame.box.left + flow_box_width, frame.box.top};
    const double middle = box.centre().x;
    for (std::size_t step = 0; step < rows.size(); ++step) {
        const Texts lines = flow_text(plot, rows[step]);
        const double count = plot.y.at(rows[step]);
        box.bottom = box.top + flow_box_height(lines);
        svg.rectangle(box, 0xF2F6F9, muted);
        svg.lines({middle, box.centre().y - 9}, lines, {.anchor = Anchor::middle, .size = flow_text_size});
        svg.text({middle, box.bottom - 16}, "n = " + rounded_number(count),
                 {.anchor = Anchor::middle, .size = flow_text_size, .bold = true});
        if (step + 1 == rows.size()) return;
        box.top = box.bottom + flow_gap;
        draw_arrow(svg, {middle, box.bottom}, {middle, box.top});
        const double lost = count - plot.y.at(rows[step + 1]);
        if (std::isnan(lost) || lost <= 0) continue;
        const Box side{box.right + 24, box.bottom + 10, box.right + 214, box.top - 10};
        draw_arrow(svg, {middle, side.centre().y}, {side.left, side.centre().y});
        svg.rectangle(side, white, muted);
        svg.text(side.centre(), "Excluded: " + rounded_number(lost),
                 {.anchor = Anchor::middle, .size = flow_text_size});
    }
}

}  // namespace

Panel dendrogram_panel(Plot& plot, const Rows& rows) {
    Rows order = walk_tree(plot, rows);
    Texts leaves;
    Axis heights;
    heights.include(0);
    for (const std::size_t row : order) {
        heights.include(plot.y.at(row));
        if (!children_of(plot, row)) leaves.push_back(plot.label != nullptr ? plot.label->text(row) : "");
    }
    Panel panel{Axis::of_names(leaves, leaves.size() <= 64), heights};
    panel.most_width = std::max(300.0, 70 * panel.x.high);
    panel.draw = [&plot, order = std::move(order)](Svg& svg, const Frame& frame) {
        draw_tree(svg, frame, plot, order);
    };
    return panel;
}

Panel graph_panel(Plot& plot, const Rows& rows) {
    Panel panel{{.hidden = true}, {.hidden = true}};
    for (const std::size_t row : rows) {
        panel.x.include(plot.x.at(row));
        panel.y.include(plot.y.at(row));
    }
    // A flat layout, such as a chain, needs no tall frame.
    const double tallest = plot.chart->panel.empty() ? 540 : 280;
    const double wanted = 880 * (panel.y.high - panel.y.low) / (panel.x.high - panel.x.low) + 2 * largest_node;
    panel.height = std::isfinite(wanted) ? std::clamp(wanted, 100.0, tallest) : tallest;
    panel.draw = [&plot, &rows](Svg& svg, const Frame& frame) { draw_graph(svg, frame, plot, rows); };
    return panel;
}

Panel flow_panel(Plot& plot, const Rows& rows) {
    Panel panel{{.hidden = true}, {.hidden = true}};
    panel.most_width = flow_box_width;
    panel.right_room = 220;
    panel.height = -flow_gap;
    for (const std::size_t row : rows) panel.height += flow_box_height(flow_text(plot, row)) + flow_gap;
    panel.draw = [&plot, &rows](Svg& svg, const Frame& frame) { draw_flow(svg, frame, plot, rows); };
    return panel;
}

}  // namespace pathmine::output
