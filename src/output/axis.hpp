#pragma once

#include <limits>
#include <span>
#include <string>
#include <vector>

#include "output/svg.hpp"

namespace pathmine::output {

struct Tick {
    double value = 0;
    std::string label;
};

struct Axis {
    double low = std::numeric_limits<double>::infinity();
    double high = -std::numeric_limits<double>::infinity();
    std::vector<Tick> ticks = {};  ///< Given by the mark if `named`; otherwise chosen by `settle`.
    bool named = false;
    bool every_name = false;  ///< No label may be left out for lack of room, as none can be guessed from the others.
    bool hidden = false;
    bool own = false;    ///< Not shared with the other panels.
    bool tight = false;  ///< Ends at the data, not at a round number.
    bool whole = true;   ///< Every value so far is a whole number, so the ticks are too.
    bool log = false;
    bool percent = false;
    bool downward = false;

    /// Name i stands at i + 0.5.
    [[nodiscard]] static Axis of_names(std::span<const std::string> names, bool every_name);

    /// Whether `value` has a place: it is finite, and positive on a log scale.
    [[nodiscard]] bool shows(double value) const;
    void include(double value);
    /// Fixes the range, and chooses about `count` round ticks.
    void settle(double count);
    /// From 0 at the low end to 1 at the high end, and no further.
    [[nodiscard]] double share(double value) const;
};

/// A panel's place on the page.
struct Frame {
    Box box;
    const Axis* x_axis;
    const Axis* y_axis;

    [[nodiscard]] double x(double value) const;
    [[nodiscard]] double y(double value) const;
    [[nodiscard]] Point at(double x_value, double y_value) const { return {x(x_value), y(y_value)}; }
};

/// The least length, in pixels, at which the axis can show the labels that it must.
[[nodiscard]] double least_length(const Axis& axis);
/// The room that labels take to the left of a panel, and that the first and last take beyond its sides.
[[nodiscard]] double y_label_room(const Axis& y);
[[nodiscard]] double x_label_overhang(const Axis& x);

/// How the labels of an x axis fit under a panel.
struct XLabels {
    XLabels(const Axis& x, double width);
    int angle = 0;
    double wrap_width;
    double room = 0;  ///< Below the panel.
};

void draw_grid(Svg& svg, const Frame& frame);
void draw_x_axis(Svg& svg, const Frame& frame, const XLabels& fit);
void draw_y_axis(Svg& svg, const Frame& frame);

}  // namespace pathmine::output
