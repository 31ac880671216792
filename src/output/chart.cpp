#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "output/markup.hpp"
#include "output/plot.hpp"
#include "pathmine/output/report.hpp"

namespace pathmine {
namespace output {
namespace {

constexpr double page_width = 920;
constexpr double margin = 8;
constexpr double title_size = 12;
constexpr double title_pitch = title_size + 2;

Panel make_panel(Plot& plot, const Rows& rows) {
    switch (plot.chart->mark) {
        case Mark::line:
        case Mark::step:
            return line_panel(plot, rows);
        case Mark::point:
            return point_panel(plot, rows);
        case Mark::bar:
            return bar_panel(plot, rows);
        case Mark::interval:
            return interval_panel(plot, rows);
        case Mark::heat:
            return heat_panel(plot, rows);
        case Mark::stripes:
            return stripes_panel(plot, rows);
        case Mark::dendrogram:
            return dendrogram_panel(plot, rows);
        case Mark::graph:
            return graph_panel(plot, rows);
        case Mark::flow:
            return flow_panel(plot, rows);
    }
    throw std::logic_error("unknown mark");
}

void share_range(std::vector<Panel>& panels, Axis Panel::*which, std::optional<double> rule, bool free) {
    Axis all;
    for (Panel& panel : panels) {
        Axis& axis = panel.*which;
        if (rule && !axis.named) axis.include(*rule);
        all.low = std::min(all.low, axis.low);
        all.high = std::max(all.high, axis.high);
        all.whole = all.whole && axis.whole;
    }
    for (Panel& panel : panels) {
        Axis& axis = panel.*which;
        if (free || axis.own) continue;
        axis.low = all.low;
        axis.high = all.high;
        axis.whole = all.whole;
    }
}

double block_height(const Texts& lines) {
    return lines.empty() ? 0 : double(lines.size()) * title_pitch + 6;
}

// Panels of one size in a grid, with the axis titles and the legend around it.
class Layout {
public:
    Layout(const Chart& chart, std::vector<Panel> panels, Texts titles)
        : chart_(&chart), panels_(std::move(panels)), titles_(std::move(titles)) {
        share_range(panels_, &Panel::x, chart.rule_x, false);
        share_range(panels_, &Panel::y, chart.rule_y, chart.free_y);
        columns_ = panels_.size() == 4 ? 2 : std::min<std::size_t>(panels_.size(), panels_.size() > 12 ? 4 : 3);
        height_ = most([](const Panel& panel) { return std::max(panel.height, least_length(panel.y)); });
        if (panels_.front().height == 0) height_ = std::max(height_, panels_.size() == 1 ? 290.0 : 180.0);
        for (Panel& panel : panels_) panel.y.settle(std::min(height_ / 45, 7.0));
        y_title_ = wrap(chart.y_title, grid_rows() * height_, title_size);
        left_ = margin + block_height(y_title_);
        fit_width();
    }

    std::string draw(const Colours& colours) {
        Svg svg;
        double bottom = margin;
        double frames_bottom = bottom;
        for (std::size_t first = 0; first < panels_.size(); first += columns_) {
            frames_bottom = draw_row(svg, first, bottom);
            bottom = frames_bottom + label_room(first) + 16;
        }
        bottom -= 12;
        const double left = left_ + y_room_;
        const double right = left_ + double(columns_) * cell_width() - right_room_;
        const double width = std::max(right + right_room_, 480.0);
        svg.lines({left_ / 2, (margin + frames_bottom) / 2}, y_title_,
                  {.anchor = Anchor::middle, .size = title_size, .angle = -90});
        const Texts x_title = wrap(chart_->x_title, right - left + 2 * std::min(left, right_room_), title_size);
        svg.lines({(left + right) / 2, bottom + block_height(x_title) / 2}, x_title,
                  {.anchor = Anchor::middle, .size = title_size});
        bottom += block_height(x_title) + 8;
        const bool named_by_axis = chart_->colour == chart_->x && panels_.front().x.every_name;
        if (!named_by_axis && chart_->colour != chart_->panel) {
            bottom +=
                colours.draw_legend(svg, {std::min(left, 70.0), bottom, width - margin, bottom}, chart_->colour_title);
        }
        return svg.document(width, bottom + margin, chart_->title);
    }

private:
    template <class Measure>
    [[nodiscard]] double most(Measure measure) const {
        double value = 0;
        for (const Panel& panel : panels_) value = std::max(value, measure(panel));
        return value;
    }

    [[nodiscard]] double grid_rows() const { return std::ceil(double(panels_.size()) / double(columns_)); }
    [[nodiscard]] double cell_width() const { return y_room_ + width_ + right_room_; }

    // Takes fewer columns, and then a wider page, until the labels have room.
    void fit_width() {
        for (Panel& panel : panels_) panel.x.settle(columns_ == 1 ? 9 : 5);
        y_room_ = most([](const Panel& panel) { return std::max(y_label_room(panel.y), x_label_overhang(panel.x)); });
        right_room_ = most([](const Panel& p) { return std::max({p.right_room, x_label_overhang(p.x), 14.0}) + 2; });
        const double least = most([](const Panel& panel) { return std::max(least_length(panel.x), 150.0); });
        const auto available = [&] { return (page_width - left_) / double(columns_) - y_room_ - right_room_; };
        while (columns_ > 1 && available() < least) --columns_;
        const double wanted = panels_.front().most_width;
        width_ = std::floor(std::max(least, wanted > 0 ? std::min(wanted, available()) : available()));
        labels_ = XLabels(panels_.front().x, width_);
        if (labels_.angle == -45) {  // The first label leans out to the left.
            const double lean = std::max(0.0, labels_.room - width_ / panels_.front().x.high / 2 - y_room_ - left_);
            left_ += lean;
            width_ -= lean / double(columns_);
        }
    }

    // Turned labels are tall, so they stand only under the last panel of each column.
    [[nodiscard]] bool has_labels(std::size_t index) const {
        return labels_.angle == 0 || index + columns_ >= panels_.size();
    }

    [[nodiscard]] double label_room(std::size_t first) const { return has_labels(first) ? labels_.room : 0; }

    // Returns the bottom of the frames.
    double draw_row(Svg& svg, std::size_t first, double top) const {
        const std::size_t end = std::min(first + columns_, panels_.size());
        const auto title = [&](std::size_t index) { return wrap(titles_[index], width_, title_size + 1); };
        double title_room = 0;
        for (std::size_t i = first; i < end; ++i) title_room = std::max(title_room, block_height(title(i)));
        top = std::round(top + title_room);
        for (std::size_t i = first; i < end; ++i) {
            const double left = std::round(left_ + double(i - first) * cell_width() + y_room_);
            svg.lines({left, top - block_height(title(i)) / 2 - 2}, title(i), {.size = title_size, .bold = true});
            draw_panel(svg, i, {left, top, left + width_, top + height_});
        }
        return top + height_;
    }

    void draw_panel(Svg& svg, std::size_t index, const Box& box) const {
        const Panel& panel = panels_[index];
        const Frame frame{box, &panel.x, &panel.y};
        if (chart_->mark != Mark::stripes) draw_grid(svg, frame);
        panel.draw(svg, frame);
        const Stroke rule{.colour = muted, .dashed = true};
        if (const auto x = chart_->rule_x; x && panel.x.shows(*x)) {
            svg.line({frame.x(*x), box.top}, {frame.x(*x), box.bottom}, rule);
        }
        if (const auto y = chart_->rule_y; y && panel.y.shows(*y)) {
            svg.line({box.left, frame.y(*y)}, {box.right, frame.y(*y)}, rule);
        }
        if (chart_->diagonal) {
            const double low = std::max(panel.x.low, panel.y.low);
            const double high = std::min(panel.x.high, panel.y.high);
            if (low < high) svg.line(frame.at(low, low), frame.at(high, high), rule);
        }
        XLabels labels = labels_;
        if (!has_labels(index)) labels.room = 0;
        draw_x_axis(svg, frame, labels);
        draw_y_axis(svg, frame);
    }

    const Chart* chart_;
    std::vector<Panel> panels_;
    Texts titles_;
    Texts y_title_;
    std::size_t columns_ = 1;
    double left_ = 0;
    double y_room_ = 0;
    double right_room_ = 0;
    double width_ = 0;  // Of one frame.
    double height_ = 0;
    XLabels labels_{Axis{.hidden = true}, 0};
};

Texts panel_titles(const Chart& chart, const Results& results, Texts names) {
    if (chart.panel.empty() || chart.panel_sizes.empty()) return names;
    const Table& sizes = results.table(chart.panel_sizes);
    const auto& panels = std::get<Texts>(sizes.columns.at(0).values);
    for (std::string& name : names) {
        const auto row = static_cast<std::size_t>(std::ranges::find(panels, name) - panels.begin());
        if (row < panels.size()) name += " (n\u00A0=\u00A0" + rounded_number(sizes.columns.at(1).number(row)) + ")";
    }
    return names;
}

std::string empty_chart(const Chart& chart) {
    Svg svg;
    svg.text({margin, 20}, "There is nothing to draw.", {.size = title_size, .colour = muted});
    return svg.document(300, 40, chart.title);
}

}  // namespace
}  // namespace output

std::string render_chart(const Chart& chart, const Results& results) {
    output::Plot plot(chart, results);
    if (plot.table->rows() == 0) return output::empty_chart(chart);
    const output::Levels titles(plot.find(chart.panel));
    std::vector<output::Rows> rows(titles.size());
    for (std::size_t row = 0, count = plot.table->rows(); row < count; ++row) rows[titles.of(row)].push_back(row);
    std::vector<output::Panel> panels;
    panels.reserve(rows.size());
    for (const output::Rows& some : rows) panels.push_back(output::make_panel(plot, some));
    return output::Layout(chart, std::move(panels), output::panel_titles(chart, results, titles.names()))
        .draw(plot.colours);
}

}  // namespace pathmine
