#pragma once

#include <algorithm>

// Lengths are pixels at a zoom of one, and y grows downward.
namespace opscope {

/// Graphviz takes sizes in inches.
inline constexpr double kPointsPerInch = 72;

struct Point {
    double x = 0;
    double y = 0;

    Point operator+(Point other) const { return {x + other.x, y + other.y}; }
    Point operator-(Point other) const { return {x - other.x, y - other.y}; }
    Point operator*(double factor) const { return {x * factor, y * factor}; }
    bool operator==(const Point&) const = default;
};

struct Size {
    double width = 0;
    double height = 0;
};

struct Rect {
    double x = 0;
    double y = 0;
    double width = 0;
    double height = 0;

    static Rect around(Point centre, Size size) {
        return {centre.x - size.width / 2, centre.y - size.height / 2, size.width, size.height};
    }

    double right() const { return x + width; }
    double bottom() const { return y + height; }
    Point corner() const { return {x, y}; }
    Point centre() const { return {x + width / 2, y + height / 2}; }
    Rect moved(Point by) const { return {x + by.x, y + by.y, width, height}; }
    Rect grown(double by) const { return {x - by, y - by, width + 2 * by, height + 2 * by}; }

    Rect united(const Rect& other) const {
        const Point low{std::min(x, other.x), std::min(y, other.y)};
        return {low.x, low.y, std::max(right(), other.right()) - low.x, std::max(bottom(), other.bottom()) - low.y};
    }

    bool contains(Point point) const {
        return point.x >= x && point.x <= right() && point.y >= y && point.y <= bottom();
    }
    bool intersects(const Rect& other) const {
        return x < other.right() && other.x < right() && y < other.bottom() && other.y < bottom();
    }
    bool operator==(const Rect&) const = default;
};

}  // namespace opscope
