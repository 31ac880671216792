// The marks that place values on a numeric scale: lines, steps, points and forest plots.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "output/markup.hpp"
#include "output/plot.hpp"

namespace pathmine::output {
namespace {

constexpr std::size_t few_points = 30;

Panel xy_panel(const Plot& plot, const Rows& rows) {
    Panel panel{plot.x.axis(plot.chart->mark == Mark::point), plot.y.axis(true)};
    panel.x.log = plot.chart->log_x && !plot.x.categorical();
    panel.y.percent = plot.chart->percent_y;
    for (const std::size_t row : rows) {
        panel.x.include(plot.x.at(row));
        panel.y.include(plot.y.at(row));
        if (plot.lower != nullptr) panel.y.include(plot.lower->number(row));
        if (plot.upper != nullptr) panel.y.include(plot.upper->number(row));
    }
    if (plot.chart->diagonal) panel.most_width = panel.height = plot.chart->panel.empty() ? 360 : 240;
    return panel;
}

// Within one column of pixels, only the first, highest, lowest and last points show.
std::vector<Point> thin(const std::vector<Point>& points) {
    std::vector<Point> kept;
    for (auto first = points.begin(); first != points.end();) {
        const auto end = std::find_if(first, points.end(), [&](Point p) { return p.x >= std::floor(first->x) + 1; });
        const auto [low, high] = std::ranges::minmax_element(first, end, {}, &Point::y);
        kept.push_back(*first);
        for (const auto next : {std::min(low, high), std::max(low, high), end - 1}) {
            if (next->x != kept.back().x || next->y != kept.back().y) kept.push_back(*next);
        }
        first = end;
    }
    return kept;
}

template <class Height>
std::vector<Point> trace(const Frame& frame, const Plot& plot, std::span<const std::size_t> rows, Height height) {
    std::vector<Point> points;
    for (const std::size_t row : rows) {
        const Point point = frame.at(plot.x.at(row), height(row));
        if (plot.chart->mark == Mark::step && !points.empty()) points.push_back({point.x, points.back().y});
        points.push_back(point);
    }
    return thin(points);
}

// Calls `draw` with each stretch of rows that has no missing value.
template <class Missing, class Draw>
void for_each_stretch(const Rows& rows, Missing missing, Draw draw) {
    for (auto first = rows.begin(); (first = std::find_if_not(first, rows.end(), missing)) != rows.end();) {
        const auto end = std::find_if(first, rows.end(), missing);
        draw(std::span(first, end));
        first = end;
    }
}

void draw_band(Svg& svg, const Frame& frame, Plot& plot, const Rows& rows) {
    if (plot.lower == nullptr || plot.upper == nullptr) return;
    const auto lower = [&](std::size_t row) { return plot.lower->number(row); };
    const auto upper = [&](std::size_t row) { return plot.upper->number(row); };
    const auto missing = [&](std::size_t row) { return std::isnan(lower(row)) || std::isnan(upper(row)); };
    for_each_stretch(rows, missing, [&](std::span<const std::size_t> stretch) {
        std::vector<Point> outline = trace(frame, plot, stretch, upper);
        const std::vector<Point> back = trace(frame, plot, stretch, lower);
        outline.insert(outline.end(), back.rbegin(), back.rend());
        svg.polygon(outline, plot.colours.of(rows.front()), 0.16);
    });
}

bool has_dots(const Chart& chart, const Rows& rows) {
    return chart.mark == Mark::line && chart.group.empty() && !chart.diagonal && rows.size() <= few_points;
}

void draw_line(Svg& svg, const Frame& frame, const Plot& plot, const Rows& rows, const Stroke& stroke) {
    const auto y = [&](std::size_t row) { return plot.y.at(row); };
    const auto missing = [&](std::size_t row) { return std::isnan(y(row)); };
    const bool dotted = has_dots(*plot.chart, rows);
    for_each_stretch(rows, missing, [&](std::span<const std::size_t> stretch) {
        const std::vector<Point> points = trace(frame, plot, stretch, y);
        svg.polyline(points, stroke);
        if (!dotted && (points.size() > 1 || stroke.opacity < 1)) return;
        for (const Point& point : points) svg.circle(point, 3.4, stroke.colour);
    });
}

struct Series {
    std::vector<Rows> main;
    std::vector<Rows> background;
};

Series split_series(const Plot& plot, const Rows& rows, const Axis& x) {
    std::map<std::pair<std::uint32_t, std::uint32_t>, Rows> all;
    for (const std::size_t row : rows) {
        if (x.shows(plot.x.at(row))) all[{plot.colours.levels().of(row), plot.groups.of(row)}].push_back(row);
    }
    Series series;
    for (auto& [key, members] : all) {
        sort_rows(members, [&](std::size_t row) { return std::pair{plot.x.at(row), 0.0}; });
        (plot.groups.names()[key.second].empty() ? series.main : series.background).push_back(std::move(members));
    }
    return series;
}

void draw_series(Svg& svg, const Frame& frame, Plot& plot, const Series& series) {
    constexpr std::size_t most_lines = 150;
    const std::size_t shown = std::min(series.background.size(), most_lines);
    const bool centred = !series.main.empty();
    const double opacity = std::clamp(2 / std::sqrt(double(shown) + 1), 0.15, centred ? 0.35 : 1.0);
    for (std::size_t i = 0; i < shown; ++i) {
        const Rows& rows = series.background[i * series.background.size() / shown];
        draw_line(svg, frame, plot, rows, {.colour = plot.colours.of(rows.front()), .opacity = opacity});
    }
    for (const Rows& rows : series.main) draw_band(svg, frame, plot, rows);
    for (const Rows& rows : series.main) {
        if (shown > 0) draw_line(svg, frame, plot, rows, {.colour = white, .width = 5});
        const Rgb colour = shown > 0 && series.main.size() == 1 ? ink : plot.colours.of(rows.front());
        draw_line(svg, frame, plot, rows, {.colour = colour, .width = shown > 0 ? 2.4 : 1.8});
    }
}

// A label goes beside its point unless it would cover another label; the point still shows it on hover.
void place_label(Svg& svg, const Frame& frame, Point at, double radius, const std::string& text,
                 std::vector<Box>& taken) {
    const double width = text_width(text, label_size);
    const bool flipped = at.x + radius + 3 + width > frame.box.right;
    const double left = flipped ? at.x - radius - 3 - width : at.x + radius + 3;
    const Box box{left, at.y - line_height / 2, left + width, at.y + line_height / 2};
    const auto covers = [&](const Box& other) {
        return box.left < other.right && other.left < box.right && box.top < other.bottom && other.top < box.bottom;
    };
    if (left < frame.box.left || std::ranges::any_of(taken, covers)) return;
    taken.push_back(box);
    svg.text({flipped ? box.right : left, at.y}, text, {.anchor = flipped ? Anchor::end : Anchor::start});
}

void draw_points(Svg& svg, const Frame& frame, Plot& plot, const Rows& rows) {
    const bool many = rows.size() > 1000;
    const std::vector<double> radius = radii(plot, many ? 2.2 : 3.6, many ? 6 : 10);
    const double cell = rows.size() > 20'000 ? 4 : 2;
    std::set<std::pair<long, long>> covered;
    std::vector<std::pair<std::size_t, Point>> drawn;
    std::vector<Box> labels;
    svg.raw("<g fill-opacity=\".8\">\n");
    for (const std::size_t row : rows) {
        if (!frame.x_axis->shows(plot.x.at(row)) || !frame.y_axis->shows(plot.y.at(row))) continue;
        const Point at = frame.at(plot.x.at(row), plot.y.at(row));
        if (!many || covered.emplace(std::lround(at.x / cell), std::lround(at.y / cell)).second)
            drawn.emplace_back(row, at);
    }
    if (rows.size() > few_points) std::reverse(drawn.begin(), drawn.end());  // The earlier rows end on top.
    for (const auto& [row, at] : drawn) {
        const Rgb colour = plot.colours.of(row);
        const std::string text = plot.label != nullptr ? plot.label->text(row) : "";
        svg.circle(at, radius[row], colour, text, text_colour_on(colour) == ink ? muted : colour);
        if (rows.size() <= few_points && !text.empty()) place_label(svg, frame, at, radius[row], text, labels);
    }
    svg.raw("</g>\n");
}

double bound(const Column* column, std::size_t row) {
    return column != nullptr ? column->number(row) : NAN;
}

std::string estimate_text(const Plot& plot, std::size_t row) {
    if (plot.label != nullptr) return plot.label->text(row);
    const auto text = [](double value) {
        return std::abs(value) >= 0.1 && std::abs(value) < 10 ? fixed_number(value, 2) : rounded_number(value);
    };
    const double lower = bound(plot.lower, row);
    const double upper = bound(plot.upper, row);
    if (std::isnan(lower) || std::isnan(upper)) return text(plot.x.at(row));
    return fmt::format("{} ({} to {})", text(plot.x.at(row)), text(lower), text(upper));
}

void draw_interval(Svg& svg, const Frame& frame, Plot& plot, std::size_t row, double y) {
    const Rgb colour = plot.colours.of(row);
    const double lower = bound(plot.lower, row);
    const double upper = bound(plot.upper, row);
    if (!std::isnan(lower) && !std::isnan(upper)) {
        svg.line({frame.x(lower), y}, {frame.x(upper), y}, {.colour = colour, .width = 1.8});
        const auto arrow = [&](double tip, double back) {
            svg.polygon(std::vector<Point>{{tip, y}, {tip + back, y - 4}, {tip + back, y + 4}}, colour, 1);
        };
        if (lower < frame.x_axis->low) arrow(frame.box.left, 7);
        if (upper > frame.x_axis->high) arrow(frame.box.right, -7);
    }
    const double estimate = plot.x.at(row);
    if (estimate >= frame.x_axis->low && estimate <= frame.x_axis->high)
        svg.circle({frame.x(estimate), y}, 4.2, colour);
    svg.text({frame.box.right + 12, y}, estimate_text(plot, row));
}

}  // namespace

Panel line_panel(Plot& plot, const Rows& rows) {
    Panel panel = xy_panel(plot, rows);
    Series series = split_series(plot, rows, panel.x);
    panel.x.tight = !plot.chart->diagonal;
    // A cut axis would overstate differences in survival.
    if (plot.chart->mark == Mark::step || plot.chart->percent_y) panel.y.include(0);
    if (!series.main.empty() && has_dots(*plot.chart, series.main.front()) && !panel.x.named && !panel.x.log) {
        const double pad = 0.03 * (panel.x.high - panel.x.low);
        panel.x.low -= pad;
        panel.x.high += pad;
    }
    panel.draw = [&plot, series = std::move(series)](Svg& svg, const Frame& frame) {
        draw_series(svg, frame, plot, series);
    };
    return panel;
}

Panel point_panel(Plot& plot, const Rows& rows) {
    Panel panel = xy_panel(plot, rows);
    panel.draw = [&plot, &rows](Svg& svg, const Frame& frame) { draw_points(svg, frame, plot, rows); };
    return panel;
}

Panel interval_panel(Plot& plot, const Rows& rows) {
    Panel panel{{.log = plot.chart->log_x}, plot.y.axis(true)};
    panel.y.downward = true;
    const auto lanes = double(plot.colours.levels().size());
    panel.height = panel.y.high * (lanes * (line_height + 1) + 12);
    for (const std::size_t row : rows) {
        panel.right_room = std::max(panel.right_room, text_width(estimate_text(plot, row), label_size) + 12);
        for (const double value : {plot.x.at(row), bound(plot.lower, row), bound(plot.upper, row)}) {
            // A ratio that did not converge would squeeze all the others into one spot.
            if (!panel.x.log || (value > 1e-3 && value < 1e3)) panel.x.include(value);
        }
    }
    panel.draw = [&plot, &rows, lanes](Svg& svg, const Frame& frame) {
        for (std::size_t term = 0; term < plot.y.levels().size(); term += 2) {
            const Box stripe{frame.box.left, frame.y(double(term)), frame.box.right, frame.y(double(term) + 1)};
            svg.rectangle(stripe, 0xF6F8FA, 0xF6F8FA);
        }
        for (const std::size_t row : rows) {
            const double lane = plot.colours.levels().of(row) - (lanes - 1) / 2;
            draw_interval(svg, frame, plot, row, frame.y(plot.y.at(row)) + lane * (line_height + 1));
        }
    };
    return panel;
}

}  // namespace pathmine::output
