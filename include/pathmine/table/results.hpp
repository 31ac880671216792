#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "pathmine/table/table.hpp"

namespace pathmine {

/// How a chart draws its table's rows. An axis whose column holds text is categorical, in order of first appearance.
enum class Mark : std::uint8_t {
    line,        ///< y against x, a line for each `colour` and `group`; a band from `lower` to `upper`.
    step,        ///< As `line`, constant between points.
    point,       ///< A scatter plot; `size` scales the points.
    bar,         ///< Height y at x, stacked by `colour`; bars touch if there are many.
    interval,    ///< A forest plot: estimate x from `lower` to `upper`, a row for each y and `colour`.
    heat,        ///< A cell at (x, y), shaded and labelled by `colour`.
    stripes,     ///< An index plot: rows y from the top, `size` thick, with period x in the state `colour`.
    dendrogram,  ///< Leaves have an empty (negative) `lower` and `upper`; a merge names its two rows there. y: height.
    graph,       ///< Nodes at (x, y), with `size` and `colour`; the table `links` (from, to) joins values of `group`.
    flow,        ///< A flow chart: a box for each row, with text `label` and count y.
};

/// A chart names a table and its columns, and holds no data, so that it can be drawn again from protected counts.
struct Chart {
    std::string name;  ///< Of the file under figures/.
    std::string title;
    std::string caption = {};
    Mark mark = Mark::line;
    std::string table = {};

    std::string x = {};
    std::string y = {};
    std::string colour = {};  ///< Text gives a legend, numbers a gradient.
    std::string panel = {};   ///< One panel for each value, in order of first appearance.
    std::string group = {};
    std::string lower = {};
    std::string upper = {};
    std::string size = {};
    std::string label = {};  ///< Text beside a mark, or on hover where marks are many.
    std::string links = {};

    std::string x_title = {};
    std::string y_title = {};
    std::string colour_title = {};
    /// The legend's order. Charts that pass the same levels give each level the same colour.
    std::vector<std::string> levels = {};
    bool log_x = false;
    bool percent_y = false;
    bool free_y = false;  ///< Each panel has its own scale.
    std::optional<double> rule_x = {};  ///< A reference line.
    std::optional<double> rule_y = {};
};

struct Paragraph {
    std::string text;
    bool warning = false;  ///< Set off, so that it is not missed.
    /// Text is withheld from shared reports unless it is known to hold no count, label or path from the data.
    bool shareable = false;
};

/// Shows the first rows of a table in the report.
struct TableView {
    std::string table;
    std::string title;
    std::string caption = {};
    std::vector<std::string> columns = {};  ///< Empty: all.
    std::size_t max_rows = 25;
};

struct Section {
    std::string title;
    std::vector<std::variant<Paragraph, TableView, Chart>> items = {};
};

/// What an analysis returns. Only the coordinator's copy is written.
struct Results {
    std::string title;
    std::vector<std::string> summary = {};  ///< A few lines, for standard output and the top of the report.
    std::vector<std::string> methods = {};  ///< Sentences of the methods paragraph.
    std::vector<Table> tables = {};
    std::vector<Section> sections = {};
    std::string folder = {};  ///< The subfolder, for a section of a study.

    /// @throws std::out_of_range if there is none.
    [[nodiscard]] const Table& table(std::string_view name) const;
    /// Appends everything that `more` holds but its title and folder.
    void append(Results more);
};

}  // namespace pathmine
