// The marks that are made of rectangles: bars, heat maps and index plots.
#include <algorithm>
#include <cmath>
#include <map>

#include "output/markup.hpp"
#include "output/plot.hpp"

namespace pathmine::output {
namespace {

struct Bar {
    std::size_t row;
    double left;
    double right;
    double low;
    double high;
};

// Half the width of a bar, in the units of x.
double half_bar(const Plot& plot, const Rows& sorted) {
    constexpr std::size_t most_apart = 20;
    if (plot.x.categorical()) {
        const bool apart = plot.x.levels().size() <= most_apart || plot.chart->colour == plot.chart->x;
        return apart ? 0.38 : 0.5;
    }
    double gap = HUGE_VAL;
    std::size_t places = 1;
    for (std::size_t i = 1; i < sorted.size(); ++i) {
        const double step = plot.x.at(sorted[i]) - plot.x.at(sorted[i - 1]);
        if (step <= 0) continue;
        gap = std::min(gap, step);
        ++places;
    }
    return (places == 1 ? 1 : gap) * (places <= most_apart && (places == 1 || gap == std::floor(gap)) ? 0.38 : 0.5);
}

std::vector<Bar> stack_bars(const Plot& plot, Rows rows) {
    std::erase_if(rows, [&](std::size_t row) { return !std::isfinite(plot.x.at(row) + plot.y.at(row)); });
    sort_rows(rows, [&](std::size_t row) { return std::pair{plot.x.at(row), double(plot.colours.levels().of(row))}; });
    const double half = half_bar(plot, rows);
    const bool has_edges = plot.lower != nullptr && plot.upper != nullptr;
    std::vector<Bar> bars;
    double above = 0;
    double below = 0;
    for (const std::size_t row : rows) {
        const double x = plot.x.at(row);
        if (!bars.empty() && x != plot.x.at(bars.back().row)) above = below = 0;
        double& base = plot.y.at(row) < 0 ? below : above;
        const double end = base + plot.y.at(row);
        bars.push_back({row, has_edges ? plot.lower->number(row) : x - half,
                        has_edges ? plot.upper->number(row) : x + half, std::min(base, end), std::max(base, end)});
        base = end;
    }
    return bars;
}

void label_cells(Svg& svg, const Frame& frame, Plot& plot, const Rows& rows) {
    const Column* source = plot.label != nullptr ? plot.label : plot.find(plot.chart->colour);
    const double width = frame.x(1) - frame.x(0);
    if (source == nullptr || width < 24 || frame.y(1) - frame.y(0) < line_height) return;
    const auto* reals = std::get_if<Reals>(&source->values);
    const bool shares = reals != nullptr && std::ranges::none_of(*reals, [](double v) { return std::abs(v) > 1; });
    const auto text = [&](std::size_t row) {
        if (reals == nullptr) return source->text(row);
        const double value = (*reals)[row];
        if (!shares || value == 0 || std::isnan(value)) return rounded_number(value);
        const int decimals = width > 46 ? 3 : 2;
        const double least = std::pow(10, -decimals);
        return value > 0 && value < least / 2 ? "<" + fixed_number(least, decimals) : fixed_number(value, decimals);
    };
    if (std::ranges::any_of(rows, [&](std::size_t row) { return text_width(text(row), label_size) > width; })) return;
    for (const std::size_t row : rows) {
        svg.text(frame.at(plot.x.at(row), plot.y.at(row)), text(row),
                 {.anchor = Anchor::middle, .colour = text_colour_on(plot.colours.of(row))});
    }
}

struct Stripe {
    std::size_t first_row;
    double top = 0;
    double bottom = 0;
};

// Keyed by y.
std::map<double, Stripe> stack_stripes(const Plot& plot, const Rows& rows) {
    std::map<double, Stripe> stripes;
    double last = NAN;
    for (const std::size_t row : rows) {
        const double y = plot.y.at(row);
        if (y != last && !std::isnan(y)) stripes.try_emplace(last = y, Stripe{row});
    }
    double depth = 0;
    for (auto& [y, stripe] : stripes) {
        const double size = plot.size != nullptr ? plot.size->number(stripe.first_row) : 1;
        stripe.top = depth;
        stripe.bottom = depth += std::isfinite(size) && size > 0 ? size : 0;
    }
    return stripes;
}

void draw_stripes(Svg& svg, const Frame& frame, Plot& plot, const Rows& rows, const std::map<double, Stripe>& stripes) {
    const bool apart = plot.label != nullptr && stripes.size() <= 60;
    std::vector<double> edges(plot.x.levels().size() + 1);
    for (std::size_t i = 0; i < edges.size(); ++i) edges[i] = frame.x(double(i));
    Blocks blocks;
    Box box;
    double last = NAN;
    for (const std::size_t row : rows) {
        const double y = plot.y.at(row);
        if (std::isnan(y)) continue;
        if (y != last) {
            const Stripe& stripe = stripes.at(last = y);
            box.top = frame.y(stripe.top);
            box.bottom = frame.y(stripe.bottom);
            if (apart && box.height() >= 4) box.bottom -= box.height() >= 16 ? 2 : 1;
        }
        box.left = edges[plot.x.levels().of(row)];
        box.right = edges[plot.x.levels().of(row) + 1];
        blocks.add(box, plot.colours.of(row));
    }
    blocks.draw(svg);
}

}  // namespace

Panel bar_panel(Plot& plot, const Rows& rows) {
    const Chart& chart = *plot.chart;
    const bool over_time = !chart.colour.empty() && chart.colour != chart.x && plot.x.levels().size() > 12;
    Panel panel{plot.x.axis(!over_time), {.percent = chart.percent_y}};
    panel.x.tight = true;
    panel.y.include(0);
    std::vector<Bar> bars = stack_bars(plot, rows);
    bool whole = true;
    for (const Bar& bar : bars) {
        panel.x.include(bar.left);
        panel.x.include(bar.right);
        panel.y.include(bar.low);
        panel.y.include(bar.high);
        whole = whole && plot.x.at(bar.row) == std::floor(plot.x.at(bar.row));
    }
    panel.x.whole = whole;
    if (plot.x.categorical()) panel.most_width = std::max(300.0, 110 * panel.x.high);
    panel.draw = [&plot, bars = std::move(bars)](Svg& svg, const Frame& frame) {
        Blocks blocks;
        for (const Bar& bar : bars) {
            if (bar.low == bar.high || std::isnan(bar.left + bar.right)) continue;
            blocks.add({frame.x(bar.left), frame.y(bar.high), frame.x(bar.right), frame.y(bar.low)},
                       plot.colours.of(bar.row));
        }
        blocks.draw(svg);
    };
    return panel;
}

Panel heat_panel(Plot& plot, const Rows& rows) {
    Panel panel{plot.x.axis(true), plot.y.axis(true)};
    panel.y.downward = true;
    panel.most_width = std::max(240.0, 84 * panel.x.high);
    panel.height = std::clamp(32 * panel.y.high, 64.0, 520.0);
    panel.draw = [&plot, &rows](Svg& svg, const Frame& frame) {
        const double gap = std::min(frame.x(1) - frame.x(0), frame.y(1) - frame.y(0)) >= line_height + 3 ? 0.5 : 0;
        Blocks blocks;
        for (const std::size_t row : rows) {
            const Point from = frame.at(plot.x.at(row) - 0.5, plot.y.at(row) - 0.5);
            const Point to = frame.at(plot.x.at(row) + 0.5, plot.y.at(row) + 0.5);
            blocks.add({from.x + gap, from.y + gap, to.x - gap, to.y - gap}, plot.colours.of(row));
        }
        blocks.draw(svg);
        label_cells(svg, frame, plot, rows);
    };
    return panel;
}

Panel stripes_panel(Plot& plot, const Rows& rows) {
    Panel panel{plot.x.axis(false), {.own = true, .tight = true, .percent = plot.chart->percent_y, .downward = true}};
    std::map<double, Stripe> stripes = stack_stripes(plot, rows);
    panel.y.named = plot.label != nullptr;
    panel.y.include(0);
    for (const auto& [y, stripe] : stripes) {
        panel.y.include(stripe.bottom);
        if (plot.label == nullptr) continue;
        panel.y.ticks.push_back({(stripe.top + stripe.bottom) / 2, plot.label->text(stripe.first_row)});
    }
    if (panel.y.named && plot.size == nullptr && stripes.size() <= 60) {
        panel.y.every_name = true;
        panel.height = std::max(70.0, 20 * double(stripes.size()));
    } else {
        panel.height = plot.chart->panel.empty() ? 340 : 220;
    }
    panel.draw = [&plot, &rows, stripes = std::move(stripes)](Svg& svg, const Frame& frame) {
        draw_stripes(svg, frame, plot, rows, stripes);
    };
    return panel;
}

}  // namespace pathmine::output
