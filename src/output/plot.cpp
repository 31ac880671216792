#include "output/plot.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <stdexcept>
#include <unordered_map>

#include "output/markup.hpp"

namespace pathmine::output {
namespace {

bool is_text(const Column* column) {
    return column != nullptr && std::holds_alternative<Texts>(column->values);
}

// Neighbouring rows mostly hold the same value or the next one, which spares the look-up.
class Coder {
public:
    explicit Coder(Texts& names) : names_(&names) {}

    std::uint32_t code(const std::string& name) {
        if (last_ < names_->size() && (*names_)[last_] == name) return last_;
        if (++last_ < names_->size() && (*names_)[last_] == name) return last_;
        const auto [entry, added] = codes_.try_emplace(name, static_cast<std::uint32_t>(names_->size()));
        if (added) names_->push_back(name);
        return last_ = entry->second;
    }

private:
    Texts* names_;
    std::unordered_map<std::string, std::uint32_t> codes_;
    std::uint32_t last_ = 0;
};

std::vector<std::uint32_t> code_numbers(const Column& column, Coder& coder) {
    const auto key = [&](std::size_t row) { return std::isnan(column.number(row)) ? HUGE_VAL : column.number(row); };
    std::vector<std::uint32_t> codes(column.size());
    std::map<double, std::size_t> first_row;
    for (std::size_t row = 0; row < codes.size(); ++row) first_row.try_emplace(key(row), row);
    for (const auto& [value, row] : first_row) codes[row] = coder.code(column.text(row));
    for (std::size_t row = 0; row < codes.size(); ++row) codes[row] = codes[first_row[key(row)]];
    return codes;
}

// Where an axis shows the same things as the legend, it follows the legend's order.
std::span<const std::string> order_of(const Chart& chart, const std::string& column) {
    const bool follows = column == chart.colour && chart.mark == Mark::bar;
    return follows ? std::span(chart.levels) : std::span<const std::string>{};
}

}  // namespace

Levels::Levels(const Column* column, std::span<const std::string> declared) {
    if (column == nullptr) return;
    names_.clear();
    Coder coder(names_);
    for (const std::string& name : declared) coder.code(name);
    if (!is_text(column)) {
        codes_ = code_numbers(*column, coder);
        return;
    }
    codes_.reserve(column->size());
    for (const std::string& text : std::get<Texts>(column->values)) codes_.push_back(coder.code(text));
}

Position::Position(const Column* column, bool numbers_as_levels, std::span<const std::string> declared)
    : column_(column), categorical_(column == nullptr || numbers_as_levels || is_text(column)) {
    if (categorical_) levels_ = Levels(column, declared);
}

Axis Position::axis(bool every_name) const {
    if (!categorical_) return {};
    return Axis::of_names(levels_.names(), every_name && (is_text(column_) || levels_.size() <= 30));
}

Colours::Colours(const Chart& chart, const Column* column) {
    const bool may_shade = chart.mark == Mark::heat || chart.mark == Mark::point || chart.mark == Mark::graph;
    if (column == nullptr || is_text(column) || !may_shade || !chart.levels.empty()) {
        levels_ = Levels(column, chart.levels);
        palette_ = level_colours(levels_.names());
        used_.resize(levels_.size());
        return;
    }
    shades_ = column;
    for (std::size_t row = 0; row < column->size(); ++row) range_.include(column->number(row));
    diverging_ = range_.low < 0 && range_.high > 0;
    if (diverging_) {
        range_.include(-range_.low);
        range_.include(-range_.high);
    }
    range_.settle(4);
    std::size_t small = 0;
    for (std::size_t row = 0; row < column->size(); ++row) small += range_.share(column->number(row)) < 0.1 ? 1U : 0U;
    skewed_ = !diverging_ && 2 * small > column->size();
}

Rgb Colours::shade(double share) const {
    return gradient(skewed_ ? std::sqrt(share) : share, diverging_);
}

Rgb Colours::of(std::size_t row) {
    if (shades_ == nullptr) {
        used_[levels_.of(row)] = true;
        return palette_[levels_.of(row)];
    }
    const double value = shades_->number(row);
    return std::isnan(value) ? faint : shade(range_.share(value));
}

double Colours::draw_legend(Svg& svg, const Box& room, const std::string& title) const {
    if (shades_ == nullptr && (used_.empty() || (levels_.size() == 1 && levels_.names().front().empty()))) return 0;
    Box rest = room;
    const double title_width = text_width(title, label_size + 1);
    svg.text({room.left, room.top + line_height / 2}, title, {.bold = true});
    if (title_width > 160) {
        rest.top += line_height + 6;
    } else if (!title.empty()) {
        rest.left += title_width + 14;
    }
    return rest.top - room.top + (shades_ == nullptr ? draw_keys(svg, rest) : draw_gradient(svg, rest));
}

double Colours::draw_keys(Svg& svg, const Box& room) const {
    constexpr std::size_t most_keys = 300;
    constexpr double key_room = 17;
    constexpr double gap = 16;
    Rows shown;
    std::vector<double> widths;
    for (std::size_t level = 0; level < levels_.size(); ++level) {
        if (!used_[level]) continue;
        shown.push_back(level);
        widths.push_back(key_room + text_width(levels_.names()[level], label_size) + gap);
    }
    if (shown.empty()) return 0;
    // Keys that need several lines stand in columns that fit most of them; a longer key takes more than one column.
    std::vector<double> sorted = widths;
    std::ranges::sort(sorted);
    const bool one_line = std::accumulate(widths.begin(), widths.end(), 0.0) <= room.width() + gap;
    const double column = one_line ? 1 : std::ceil(sorted[(sorted.size() - 1) * 9 / 10]);
    Point at{room.left, room.top};
    double bottom = room.top;
    for (std::size_t key = 0; key < std::min(shown.size(), most_keys); ++key) {
        if (at.x > room.left && at.x + widths[key] - gap > room.right) at = {room.left, bottom + 5};
        const Texts lines = wrap(levels_.names()[shown[key]], room.width() - key_room, label_size);
        const double height = line_height * std::max(1.0, double(lines.size()));
        svg.rectangle({at.x, at.y + 1, at.x + 11, at.y + 12}, palette_[shown[key]], palette_[shown[key]]);
        svg.lines({at.x + key_room, at.y + height / 2}, lines);
        bottom = std::max(bottom, at.y + height);
        at.x += std::ceil(widths[key] / column) * column;
    }
    if (shown.size() > most_keys) {
        svg.text({room.left, bottom + 12}, "and " + rounded_number(double(shown.size() - most_keys)) + " more");
        bottom += 19;
    }
    return bottom - room.top;
}

double Colours::draw_gradient(Svg& svg, const Box& room) const {
    constexpr int steps = 60;
    const Axis flat;
    const Frame bar{{room.left + 10, room.top, room.left + 250, room.top + 12}, &range_, &flat};
    const double step_width = bar.box.width() / steps;
    Blocks blocks;
    for (int step = 0; step < steps; ++step) {
        const double left = bar.box.left + step * step_width;
        blocks.add({left, bar.box.top, left + step_width, bar.box.bottom}, shade((step + 0.5) / steps));
    }
    blocks.draw(svg);
    const XLabels labels(range_, bar.box.width());
    draw_x_axis(svg, bar, labels);
    return bar.box.height() + labels.room;
}

Plot::Plot(const Chart& described, const Results& all)
    : chart(&described),
      results(&all),
      table(&all.table(described.table)),
      x(find(chart->x), chart->mark == Mark::heat || chart->mark == Mark::stripes, order_of(*chart, chart->x)),
      y(find(chart->y), chart->mark == Mark::heat || chart->mark == Mark::interval),
      colours(described, find(chart->colour)),
      groups(find(chart->group)),
      lower(find(chart->lower)),
      upper(find(chart->upper)),
      size(find(chart->size)),
      label(find(chart->label)) {}

const Column* Plot::find(const std::string& name) const {
    if (name.empty()) return nullptr;
    const Column& column = table->column(name);
    if (column.size() != table->rows()) throw std::logic_error("column " + name + " has the wrong length");
    return &column;
}

void sort_rows(Rows& rows, const std::function<std::pair<double, double>(std::size_t)>& key) {
    const auto before = [&](std::size_t a, std::size_t b) { return key(a) < key(b); };
    if (!std::is_sorted(rows.begin(), rows.end(), before)) std::stable_sort(rows.begin(), rows.end(), before);
}

std::vector<double> radii(const Plot& plot, double plain, double largest) {
    std::vector<double> all(plot.table->rows(), plain);
    if (plot.size == nullptr) return all;
    Axis range;
    for (std::size_t row = 0; row < all.size(); ++row) range.include(plot.size->number(row));
    for (std::size_t row = 0; row < all.size(); ++row) {
        const double share = plot.size->number(row) / range.high;
        all[row] = std::max(2.0, share > 0 && share <= 1 ? largest * std::sqrt(share) : 0);
    }
    return all;
}

}  // namespace pathmine::output
