#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>

#include "output/palette.hpp"

namespace pathmine::output {

inline constexpr double label_size = 11;
inline constexpr double line_height = 13;

struct Point {
    double x = 0;
    double y = 0;
};

struct Box {
    double left = 0;
    double top = 0;
    double right = 0;
    double bottom = 0;

    [[nodiscard]] double width() const { return right - left; }
    [[nodiscard]] double height() const { return bottom - top; }
    [[nodiscard]] Point centre() const { return {(left + right) / 2, (top + bottom) / 2}; }
};

enum class Anchor : std::uint8_t { start, middle, end };

struct TextStyle {
    Anchor anchor = Anchor::start;
    double size = label_size;
    Rgb colour = ink;
    bool bold = false;
    int angle = 0;  ///< Degrees clockwise.
};

struct Stroke {
    Rgb colour = ink;
    double width = 1;
    double opacity = 1;
    bool dashed = false;
};

/// A drawing under way, in pixels from the top left. It escapes all text.
class Svg {
public:
    /// Text is centred vertically on `at`, and so is a block of lines.
    void text(Point at, std::string_view text, const TextStyle& style = {});
    void lines(Point at, std::span<const std::string> lines, const TextStyle& style = {});
    void line(Point from, Point to, const Stroke& stroke);
    void polyline(std::span<const Point> points, const Stroke& stroke);
    void polygon(std::span<const Point> points, Rgb fill, double opacity);
    void rectangle(const Box& box, Rgb fill, Rgb outline);
    /// `hover` may have several lines.
    void circle(Point at, double radius, Rgb fill, std::string_view hover = {}, Rgb outline = white);
    void raw(std::string_view markup) { body_ += markup; }

    [[nodiscard]] std::string document(double width, double height, std::string_view title) const;

private:
    std::string body_;
};

/// Many rectangles as one path for each colour. Edges snap to half pixels, what is thinner vanishes, and a rectangle
/// that continues the last of its colour joins it. So the size depends on the pixels and not on the data.
class Blocks {
public:
    void add(const Box& box, Rgb colour);
    void draw(Svg& svg);

private:
    struct Path {
        std::string data;
        long pen_x = 0;
        long pen_y = 0;
        long left = 0;  // Of the rectangle that may still grow.
        long top = 0;
        long right = 0;
        long bottom = 0;
        void flush();
    };
    std::map<Rgb, Path> paths_;
};

}  // namespace pathmine::output
