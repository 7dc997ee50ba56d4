#pragma once

#include <map>
#include <optional>
#include <utility>

#include "diagram/canvas.h"
#include "paint/bundled_font.h"
#include "paint/cairo_objects.h"
#include "paint/shaped_text.h"

namespace opscope {

/// Draws on an image or on a page of a PDF.
class CairoCanvas : public Canvas {
public:
    /// `scale` is the number of the surface's units for each of the diagram's.
    CairoCanvas(cairo_surface_t* surface, double scale);

    /// Covers the whole surface.
    void clear(Color color);
    /// After a call that failed, Cairo draws nothing more.
    cairo_status_t status() const { return cairo_status(context_.get()); }

    void rectangle(const Rect& rect, double radius, std::optional<Color> fill, const Pen& pen) override;
    void ellipse(const Rect& rect, std::optional<Color> fill, const Pen& pen) override;
    void curve(std::span<const Point> points, const Pen& pen) override;
    void triangle(Point a, Point b, Point c, Color fill) override;
    void text(Point at, Anchor anchor, std::string_view text, Font font, Color color) override;
    void translate(Point by) override;

private:
    void use(Color color);
    void finish_shape(std::optional<Color> fill, const Pen& pen);

    CairoContext context_;
    double scale_;
    bool is_image_;
    std::map<std::pair<int, bool>, BundledFont> fonts_;
    std::optional<ShapedText> shaped_;
};

}  // namespace opscope
