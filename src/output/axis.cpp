#include "output/axis.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "output/markup.hpp"
#include "pathmine/core/text.hpp"

namespace pathmine::output {
namespace {

constexpr double tick_length = 4;
constexpr double label_gap = 7;       // From the axis to its labels.
constexpr double longest_line = 260;  // Of a label at the side, or one that stands upright.
constexpr double slack = 1e-9;

double round_step(double rough) {
    const double power = std::pow(10, std::floor(std::log10(rough)));
    const double lead = rough / power;
    if (lead < 1.42) return power;
    if (lead < 3.17) return 2 * power;
    return (lead < 7.08 ? 5 : 10) * power;
}

void settle_linear(Axis& axis, double count) {
    double step = round_step(axis.high / count - axis.low / count);
    if (axis.whole && !axis.percent && !axis.log && axis.high - axis.low >= 1) step = std::max(step, 1.0);
    if (!axis.tight) {
        axis.low = std::floor(axis.low / step + slack) * step;
        axis.high = std::ceil(axis.high / step - 1e-6) * step;
    }
    const double scale = axis.percent ? 100 : 1;
    const int decimals = std::max(0, static_cast<int>(-std::floor(std::log10(step * scale) + slack)));
    const bool years = axis.low >= 1800 && axis.high <= 2200 && decimals == 0;
    const bool plain = !years && decimals <= 6 && step < 1e9;
    const double first = std::ceil(axis.low / step - slack);
    for (int i = 0; i < 100 && first + i <= axis.high / step + slack; ++i) {
        const double value = (first + i) * step;
        const std::string label = plain ? fixed_number(value * scale, decimals) : fmt::format("{:.10g}", value * scale);
        axis.ticks.push_back({value, axis.percent ? label + "%" : label});
    }
}

void settle_log(Axis& axis, double count) {
    const double decades = std::log10(axis.high) - std::log10(axis.low);
    axis.low /= std::pow(10, 0.04 * decades);
    axis.high *= std::pow(10, 0.04 * decades);
    if (decades < 0.6) {  // Too short a range to hold enough of 1, 2 and 5.
        axis.tight = true;
        settle_linear(axis, count);
        return;
    }
    std::vector<double> leads{1};
    if (decades * 3 <= count + 2) leads = {1, 2, 5};
    if (decades * 6 <= count + 2) leads = {1, 1.5, 2, 3, 5, 7};
    const int stride = static_cast<int>(std::ceil(decades / count));
    for (int power = static_cast<int>(std::floor(std::log10(axis.low))); power <= std::log10(axis.high); ++power) {
        if (power % stride != 0) continue;
        for (const double lead : leads) {
            const double value = lead * std::pow(10, power);
            if (value >= axis.low && value <= axis.high) axis.ticks.push_back({value, fmt::format("{:g}", value)});
        }
    }
}

struct Extent {
    double width = 0;
    double height = 0;
};

Extent label_extent(const Axis& axis, double wrap_width) {
    Extent most;
    for (const Tick& tick : axis.ticks) {
        const std::vector<std::string> lines = wrap(tick.label, wrap_width, label_size);
        most.height = std::max(most.height, double(lines.size()) * line_height);
        for (const std::string& line : lines) most.width = std::max(most.width, text_width(line, label_size));
    }
    return most;
}

bool words_fit(const Axis& axis, double width) {
    for (const Tick& tick : axis.ticks) {
        for (const std::string& word : split(tick.label, ' ')) {
            if (text_width(word, label_size) > width) return false;
        }
    }
    return label_extent(axis, width).height <= 3 * line_height;
}

// Every how many labels one is shown. Periods are mostly weeks or months, so strides follow those.
std::size_t label_stride(double needed, double slot) {
    const auto least = static_cast<std::size_t>(std::ceil(needed / slot));
    return least <= 4 ? std::max<std::size_t>(least, 1) : (least + 5) / 6 * 6;
}

}  // namespace

Axis Axis::of_names(std::span<const std::string> names, bool every_name) {
    constexpr std::size_t most_names = 300;
    Axis axis{.low = 0, .high = double(names.size()), .named = true};
    axis.every_name = every_name && names.size() <= most_names;
    for (const std::string& name : names) axis.ticks.push_back({double(axis.ticks.size()) + 0.5, name});
    return axis;
}

bool Axis::shows(double value) const {
    return std::abs(value) < 1e150 && (!log || value > 1e-150);
}

void Axis::include(double value) {
    if (!shows(value)) return;
    low = std::min(low, value);
    high = std::max(high, value);
    whole = whole && value == std::floor(value);
}

void Axis::settle(double count) {
    if (low > high) low = high = log ? 1 : 0;
    if (high - low <= std::max(1e-150, 1e-12 * std::abs(high))) {
        const double pad = std::abs(high) < 1e-100 && !log ? 1 : std::abs(high) / 2;
        if (low != 0) low -= pad;
        high += pad;
    }
    if (named || hidden) return;
    (log ? settle_log : settle_linear)(*this, std::max(count, 2.0));
}

double Axis::share(double value) const {
    value = std::clamp(value, low, high);
    return log ? std::log(value / low) / std::log(high / low) : (value - low) / (high - low);
}

double Frame::x(double value) const {
    return box.left + x_axis->share(value) * box.width();
}

double Frame::y(double value) const {
    const double offset = y_axis->share(value) * box.height();
    return y_axis->downward ? box.top + offset : box.bottom - offset;
}

double least_length(const Axis& axis) {
    return axis.every_name ? double(axis.ticks.size()) * label_extent(axis, longest_line).height : 0;
}

double y_label_room(const Axis& y) {
    return y.hidden ? 0 : label_extent(y, longest_line).width + label_gap;
}

double x_label_overhang(const Axis& x) {
    return x.hidden || x.every_name ? 0 : label_extent(x, longest_line).width / 2;
}

XLabels::XLabels(const Axis& x, double width) : wrap_width(longest_line) {
    if (x.hidden) return;
    const double slot = width / (x.high - x.low) - 4;
    if (x.every_name && words_fit(x, slot)) {
        wrap_width = slot;
    } else if (x.every_name) {
        if (label_extent(x, wrap_width / 2).height <= slot + 4) wrap_width /= 2;
        const Extent extent = label_extent(x, wrap_width);
        const bool slants = slot > 16 && extent.width < 110 && extent.height <= line_height;
        angle = slants ? -45 : -90;
        room = label_gap + (slants ? 0.71 * extent.width + 6 : extent.width);
        return;
    }
    room = label_gap + label_extent(x, wrap_width).height;
}

void draw_grid(Svg& svg, const Frame& frame) {
    if (frame.y_axis->named) return;
    for (const Tick& tick : frame.y_axis->ticks) {
        svg.line({frame.box.left, frame.y(tick.value)}, {frame.box.right, frame.y(tick.value)}, {.colour = faint});
    }
}

void draw_x_axis(Svg& svg, const Frame& frame, const XLabels& fit) {
    const Axis& axis = *frame.x_axis;
    if (axis.hidden) return;
    const double base = frame.box.bottom;
    svg.line({frame.box.left, base}, {frame.box.right, base}, {.colour = muted});
    if (fit.room == 0) return;
    const double needed = label_extent(axis, fit.wrap_width).width + 8;
    const bool thinned = axis.named && !axis.every_name;
    const std::size_t stride = thinned ? label_stride(needed, frame.box.width() / (axis.high - axis.low)) : 1;
    double last = -needed;
    for (std::size_t i = 0; i < axis.ticks.size(); i += stride) {
        const double x = frame.x(axis.ticks[i].value);
        svg.line({x, base}, {x, base + tick_length}, {.colour = muted});
        if (!axis.named && x - last < needed - 4) continue;
        last = x;
        const std::vector<std::string> lines = wrap(axis.ticks[i].label, fit.wrap_width, label_size);
        if (fit.angle == 0) {
            svg.lines({x, base + label_gap + double(lines.size()) * line_height / 2}, lines,
                      {.anchor = Anchor::middle});
        } else {
            svg.lines({x, base + label_gap + 1}, lines, {.anchor = Anchor::end, .angle = fit.angle});
        }
    }
}

void draw_y_axis(Svg& svg, const Frame& frame) {
    const Axis& axis = *frame.y_axis;
    if (axis.hidden) return;
    const double edge = frame.box.left;
    svg.line({edge, frame.box.top}, {edge, frame.box.bottom}, {.colour = muted});
    const double needed = axis.every_name ? 0 : label_extent(axis, longest_line).height - 2;
    double last = -std::numeric_limits<double>::infinity();
    for (const Tick& tick : axis.ticks) {
        const double y = frame.y(tick.value);
        if (std::abs(y - last) < needed) continue;
        last = y;
        svg.line({edge - tick_length, y}, {edge, y}, {.colour = muted});
        svg.lines({edge - label_gap, y}, wrap(tick.label, longest_line, label_size), {.anchor = Anchor::end});
    }
}

}  // namespace pathmine::output
