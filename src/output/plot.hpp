#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "output/axis.hpp"
#include "pathmine/table/results.hpp"

namespace pathmine::output {

using Rows = std::vector<std::size_t>;

/// A column's distinct values: the `declared` ones, then text in order of first appearance or numbers by value.
/// With no column there is one level, with an empty name.
class Levels {
public:
    Levels() = default;
    explicit Levels(const Column* column, std::span<const std::string> declared = {});

    [[nodiscard]] const Texts& names() const { return names_; }
    [[nodiscard]] std::size_t size() const { return names_.size(); }
    [[nodiscard]] std::uint32_t of(std::size_t row) const { return codes_.empty() ? 0 : codes_[row]; }

private:
    Texts names_{""};
    std::vector<std::uint32_t> codes_;
};

/// A column as places along an axis: numbers as they are, and level i at i + 0.5.
class Position {
public:
    Position(const Column* column, bool numbers_as_levels, std::span<const std::string> declared = {});

    [[nodiscard]] bool categorical() const { return categorical_; }
    [[nodiscard]] const Levels& levels() const { return levels_; }
    [[nodiscard]] double at(std::size_t row) const {
        return categorical_ ? levels_.of(row) + 0.5 : column_->number(row);
    }
    /// All the levels, or an empty range of numbers.
    [[nodiscard]] Axis axis(bool every_name) const;

private:
    const Column* column_;
    bool categorical_;
    Levels levels_;
};

/// The colour of each row, and the legend that explains it.
class Colours {
public:
    Colours(const Chart& chart, const Column* column);

    [[nodiscard]] const Levels& levels() const { return levels_; }
    /// Asking for a level's colour puts it in the legend.
    [[nodiscard]] Rgb of(std::size_t row);
    /// Returns the height taken.
    double draw_legend(Svg& svg, const Box& room, const std::string& title) const;

private:
    [[nodiscard]] Rgb shade(double share) const;
    double draw_keys(Svg& svg, const Box& room) const;
    double draw_gradient(Svg& svg, const Box& room) const;

    const Column* shades_ = nullptr;  // Set if the colours are a gradient.
    Axis range_;
    bool diverging_ = false;
    bool skewed_ = false;  // Most values are small, as moves are beside stays, and get more of the gradient.
    Levels levels_;
    std::vector<Rgb> palette_;
    std::vector<bool> used_;
};

/// A chart with its columns looked up. Those that it does not name are null.
struct Plot {
    Plot(const Chart& described, const Results& all);
    [[nodiscard]] const Column* find(const std::string& name) const;

    const Chart* chart;
    const Results* results;
    const Table* table;
    Position x;
    Position y;
    Colours colours;
    Levels groups;
    const Column* lower;
    const Column* upper;
    const Column* size;
    const Column* label;
};

/// What a mark asks of the layout, and how it draws once it has a frame.
struct Panel {
    Axis x;
    Axis y;
    std::function<void(Svg&, const Frame&)> draw = {};
    double most_width = 0;  ///< 0: the layout decides, here and for the height.
    double height = 0;
    double right_room = 0;  ///< For text beside the frame.
};

// One for each mark. The plot and the rows must outlive the panel.
[[nodiscard]] Panel line_panel(Plot& plot, const Rows& rows);  ///< Also steps.
[[nodiscard]] Panel point_panel(Plot& plot, const Rows& rows);
[[nodiscard]] Panel interval_panel(Plot& plot, const Rows& rows);
[[nodiscard]] Panel bar_panel(Plot& plot, const Rows& rows);
[[nodiscard]] Panel heat_panel(Plot& plot, const Rows& rows);
[[nodiscard]] Panel stripes_panel(Plot& plot, const Rows& rows);
[[nodiscard]] Panel dendrogram_panel(Plot& plot, const Rows& rows);
[[nodiscard]] Panel graph_panel(Plot& plot, const Rows& rows);
[[nodiscard]] Panel flow_panel(Plot& plot, const Rows& rows);

/// Sorts by `key(row)`, keeping the table's order among equals.
void sort_rows(Rows& rows, const std::function<std::pair<double, double>(std::size_t)>& key);

/// For each row of the table, a radius up to `largest` whose area follows `size`; `plain` without that column.
[[nodiscard]] std::vector<double> radii(const Plot& plot, double plain, double largest);

}  // namespace pathmine::output
