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

/// How a chart draws its table's rows, and which of `Chart`'s columns it reads; those in brackets are optional.
/// An axis whose column holds text is categorical, in order of first appearance. NaN leaves a gap. Every mark but
/// `flow` takes [`panel`].
enum class Mark : std::uint8_t {
    /// y against x, a line for each [`colour`], with a band from [`lower`] to [`upper`]. With [`group`], each named
    /// group is a faint line (at most 150 in a panel), and the rows whose group is "" form a bold centre line.
    /// A ROC curve is a line with `diagonal`.
    line,
    /// As `line`, but y holds until the next x: a Kaplan-Meier curve. Give the first point, (0, 1), too.
    step,
    /// A point at (x, y), with [`colour`] and area [`size`]. [`label`] shows on hover, and beside up to 30 points.
    /// Where very many points cover each other, the earlier rows are drawn.
    point,
    /// Height y at x, stacked by [`colour`] in the legend's order. Bars touch if there are more than 20, unless
    /// `colour` is the column x. For a histogram, x is a number and [`lower`] and [`upper`] are the bin's edges.
    bar,
    /// A forest plot: the estimate x with a line from [`lower`] to [`upper`], in the row named y, with a lane in it
    /// for each [`colour`]. The figures stand at the right, unless [`label`] replaces them.
    interval,
    /// A cell in column x and row y (from the top), shaded by `colour`. If there is room it shows that value, or
    /// [`label`].
    heat,
    /// An index plot. A row of the table is one cell: period x of the stripe y, in the state `colour`. A panel's
    /// stripes are stacked from the top by rising y, [`size`] thick (default 1); absent cells stay blank. The y axis
    /// shows each stripe's [`label`], or else the running total of `size`. Both are read from a stripe's first cell.
    /// List each stripe's cells together, and in order.
    stripes,
    /// A row is a node. A merge at height y names its two children in `lower` and `upper`, by row number from 0. A
    /// leaf has negative numbers there, a [`label`] and a [`colour`], which passes up to merges within one colour.
    dendrogram,
    /// A node at (x, y) named `group`, with [`colour`], area [`size`] and, on hover, [`label`], which may have several
    /// lines. The columns `from` and `to` of the table [`links`] name the nodes to join.
    graph,
    /// A flow chart: a box for each row, with the text `label` and the count y. Each fall in y is shown as excluded.
    flow,
};

/// Which reports show a chart or a view. To name the shared one is to vouch that the item's titles, caption and
/// reference lines, and the title of its section, hold no count, label or path from the data.
enum class Audience : std::uint8_t { full, both, shared };

/// A chart names a table and its columns, and holds no data, so that it can be drawn again from protected counts.
struct Chart {
    std::string name;  ///< Of the file under figures/.
    std::string title;
    std::string caption = {};
    Mark mark = Mark::line;
    std::string table = {};

    std::string x = {};
    std::string y = {};
    std::string colour = {};  ///< Gives a legend; but numbers without `levels` shade a heat, point or graph.
    std::string panel = {};   ///< One panel for each value: text in order of first appearance, numbers by value.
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
    bool percent_y = false;             ///< y is a share from 0 to 1, and is labelled in per cent.
    bool free_y = false;                ///< Each panel has its own scale.
    std::optional<double> rule_x = {};  ///< A reference line.
    std::optional<double> rule_y = {};
    bool diagonal = false;  ///< A square panel with the reference line y = x.
    /// A table of the panels' names and their numbers of patients, which then stand in the panels' titles.
    std::string panel_sizes = {};
    Audience audience = Audience::full;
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
    Audience audience = Audience::full;
};

struct Section {
    std::string title;
    std::vector<std::variant<Paragraph, TableView, Chart>> items = {};
};

/// A line for the top of the shared report. It is withheld if any of its counts is too small.
struct SharedLine {
    std::string text;                   ///< Each "{}" stands for the next count, rounded.
    std::vector<std::uint64_t> counts;  ///< Of patients. Those with no "{}" are the patients behind its other figures.
};

/// What an analysis returns. Only the coordinator's copy is written.
struct Results {
    std::string title;
    std::vector<std::string> summary = {};  ///< A few lines, for standard output and the top of the report.
    std::vector<std::string> methods = {};  ///< Sentences of the methods paragraph.
    std::vector<Table> tables = {};
    std::vector<Section> sections = {};
    std::string folder = {};  ///< The subfolder, for a section of a study.
    std::vector<SharedLine> shared_summary = {};
    /// Those of `methods` that are known to hold no count, label or path from the data.
    std::vector<std::string> shareable_methods = {};

    /// @throws std::out_of_range if there is none.
    [[nodiscard]] const Table& table(std::string_view name) const;
    /// Appends everything that `more` holds but its title and folder.
    void append(Results more);
};

}  // namespace pathmine
