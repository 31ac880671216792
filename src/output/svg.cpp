#include "output/svg.hpp"

#include <fmt/compile.h>
#include <fmt/format.h>

#include <array>
#include <cmath>
#include <iterator>

#include "output/markup.hpp"
#include "pathmine/core/text.hpp"

namespace pathmine::output {
namespace {

// A tenth of a pixel is enough, and keeps the text short.
double brief(double pixels) {
    return std::round(pixels * 10) / 10;
}

std::string path_data(std::span<const Point> points) {
    std::string data;
    for (const Point& point : points) {
        fmt::format_to(std::back_inserter(data), FMT_COMPILE("{}{} {}"), data.empty() ? 'M' : ' ', brief(point.x),
                       brief(point.y));
    }
    return data;
}

}  // namespace

void Svg::text(Point at, std::string_view text, const TextStyle& style) {
    lines(at, std::array{std::string(text)}, style);
}

void Svg::lines(Point at, std::span<const std::string> lines, const TextStyle& style) {
    std::string look;
    if (style.anchor != Anchor::start) {
        look += style.anchor == Anchor::end ? R"( text-anchor="end")" : R"( text-anchor="middle")";
    }
    if (style.size != label_size) look += fmt::format(R"( font-size="{}")", style.size);
    if (style.colour != ink) look += fmt::format(R"( fill="#{:06x}")", style.colour);
    if (style.bold) look += R"( font-weight="bold")";
    if (style.angle != 0) {
        look += fmt::format(R"-( transform="rotate({} {} {})")-", style.angle, brief(at.x), brief(at.y));
    }
    const double pitch = style.size + line_height - label_size;
    double baseline = at.y + 0.35 * style.size - pitch * (double(lines.size()) - 1) / 2;
    for (const std::string& line : lines) {
        if (!line.empty()) {
            body_ +=
                fmt::format("<text x=\"{}\" y=\"{}\"{}>{}</text>\n", brief(at.x), brief(baseline), look, escape(line));
        }
        baseline += pitch;
    }
}

void Svg::line(Point from, Point to, const Stroke& stroke) {
    polyline(std::array{from, to}, stroke);
}

void Svg::polyline(std::span<const Point> points, const Stroke& stroke) {
    if (points.size() < 2) return;
    body_ += fmt::format(R"(<path d="{}" fill="none" stroke="#{:06x}")", path_data(points), stroke.colour);
    if (stroke.width != 1) body_ += fmt::format(R"( stroke-width="{}")", stroke.width);
    if (stroke.opacity != 1) body_ += fmt::format(R"( opacity="{:.2f}")", stroke.opacity);
    body_ += stroke.dashed ? " stroke-dasharray=\"5 4\"/>\n" : "/>\n";
}

void Svg::polygon(std::span<const Point> points, Rgb fill, double opacity) {
    if (points.size() < 3) return;
    body_ += fmt::format("<path d=\"{}z\" fill=\"#{:06x}\" opacity=\"{}\"/>\n", path_data(points), fill, opacity);
}

void Svg::rectangle(const Box& box, Rgb fill, Rgb outline) {
    body_ += fmt::format("<rect x=\"{}\" y=\"{}\" width=\"{}\" height=\"{}\" fill=\"#{:06x}\" stroke=\"#{:06x}\"/>\n",
                         brief(box.left), brief(box.top), brief(box.width()), brief(box.height()), fill, outline);
}

void Svg::circle(Point at, double radius, Rgb fill, std::string_view hover, Rgb outline) {
    body_ += fmt::format(R"(<circle cx="{}" cy="{}" r="{}" fill="#{:06x}" stroke="#{:06x}" stroke-width=".6")",
                         brief(at.x), brief(at.y), brief(radius), fill, outline);
    if (hover.empty()) {
        body_ += "/>\n";
        return;
    }
    body_ += "><title>";
    for (const std::string& line : split(hover, '\n')) body_ += escape(line) + '\n';
    body_.pop_back();
    body_ += "</title></circle>\n";
}

std::string Svg::document(double width, double height, std::string_view title) const {
    const bool wide = width > 1400;  // Shrunk to the page it would be unreadable, so the report lets it scroll.
    return fmt::format(R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}" )"
                       R"(role="img" aria-label="{2}" font-family="Helvetica, Arial, sans-serif" font-size="{3}" )"
                       R"(fill="#{4:06x}" stroke-linejoin="round"{6}><rect width="100%" height="100%" fill="#fff"/>)"
                       "\n{5}</svg>\n",
                       std::ceil(width), std::ceil(height), escape(title), label_size, ink, body_,
                       wide ? R"( class="wide")" : "");
}

void Blocks::Path::flush() {
    if (right == left) return;
    std::array<char, 128> text{};
    data.append(text.data(), fmt::format_to(text.data(), FMT_COMPILE("m{} {}h{}v{}h{}z"), left - pen_x, top - pen_y,
                                            right - left, bottom - top, left - right));
    pen_x = left;
    pen_y = top;
}

void Blocks::add(const Box& box, Rgb colour) {
    const long left = std::lround(2 * box.left);
    const long right = std::lround(2 * box.right);
    const long top = std::lround(2 * box.top);
    const long bottom = std::lround(2 * box.bottom);
    if (left >= right || top >= bottom) return;
    Path& path = paths_[colour];
    if (left != path.right || top != path.top || bottom != path.bottom) {
        path.flush();
        path.left = left;
        path.top = top;
        path.bottom = bottom;
    }
    path.right = right;
}

void Blocks::draw(Svg& svg) {
    svg.raw("<g transform=\"scale(.5)\" shape-rendering=\"crispEdges\">\n");
    for (auto& [colour, path] : paths_) {
        path.flush();
        svg.raw(fmt::format("<path fill=\"#{:06x}\" d=\"{}\"/>\n", colour, path.data));
    }
    svg.raw("</g>\n");
    paths_.clear();
}

}  // namespace pathmine::output
