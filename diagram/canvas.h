#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "diagram/font.h"
#include "diagram/geometry.h"
#include "diagram/theme.h"

namespace opscope {

struct Pen {
    Color color;
    double width = 1;  ///< 0 draws nothing
    bool is_dashed = false;
};

enum class Anchor : std::uint8_t { Start, Middle, End };

/// What SVG, Cairo and Qt each provide. This one draws nothing, which serves for measuring.
class Canvas {
public:
    virtual ~Canvas() = default;

    virtual void rectangle(const Rect& /*rect*/, double /*radius*/, std::optional<Color> /*fill*/, const Pen& /*pen*/) {
    }
    virtual void ellipse(const Rect& /*rect*/, std::optional<Color> /*fill*/, const Pen& /*pen*/) {}
    /// A start, then three points for each cubic Bézier curve.
    virtual void curve(std::span<const Point> /*points*/, const Pen& /*pen*/) {}
    virtual void triangle(Point /*a*/, Point /*b*/, Point /*c*/, Color /*fill*/) {}
    /// `at` is on the baseline. The text is printable.
    virtual void text(Point /*at*/, Anchor /*anchor*/, std::string_view /*text*/, Font /*font*/, Color /*color*/) {}
    /// Moves all that is drawn afterwards.
    virtual void translate(Point /*by*/) {}
};

}  // namespace opscope
