#include "paint/cairo_canvas.h"

#include <array>
#include <numbers>

namespace opscope {
namespace {

/// In pixels. An image leaves out text that is smaller; a PDF can be enlarged, and keeps it.
constexpr double kSmallestText = 2;
constexpr double kQuarterTurn = std::numbers::pi / 2;

Point start_of_line(Point at, Anchor anchor, double width) {
    if (anchor == Anchor::Start) {
        return at;
    }
    return {at.x - (anchor == Anchor::Middle ? width / 2 : width), at.y};
}

}  // namespace

CairoCanvas::CairoCanvas(cairo_surface_t* surface, double scale)
    : context_(cairo_create(surface)),
      scale_(scale),
      is_image_(cairo_surface_get_type(surface) == CAIRO_SURFACE_TYPE_IMAGE) {
    cairo_scale(context_.get(), scale, scale);
    cairo_set_line_join(context_.get(), CAIRO_LINE_JOIN_BEVEL);
}

void CairoCanvas::clear(Color color) {
    use(color);
    cairo_paint(context_.get());
}

void CairoCanvas::use(Color color) {
    cairo_set_source_rgb(context_.get(), color.channel(0) / 255.0, color.channel(1) / 255.0, color.channel(2) / 255.0);
}

void CairoCanvas::finish_shape(std::optional<Color> fill, const Pen& pen) {
    cairo_t* context = context_.get();
    if (fill) {
        use(*fill);
        cairo_fill_preserve(context);
    }
    if (pen.width > 0) {
        const std::array dash_and_gap{3 * pen.width, 2 * pen.width};
        use(pen.color);
        cairo_set_line_width(context, pen.width);
        cairo_set_dash(context, dash_and_gap.data(), pen.is_dashed ? 2 : 0, 0);
        cairo_stroke_preserve(context);
    }
    cairo_new_path(context);
}

void CairoCanvas::rectangle(const Rect& rect, double radius, std::optional<Color> fill, const Pen& pen) {
    cairo_t* context = context_.get();
    radius = std::min({radius, rect.width / 2, rect.height / 2});
    if (radius <= 0 || (is_image_ && radius * scale_ < 1)) {
        cairo_rectangle(context, rect.x, rect.y, rect.width, rect.height);
    } else {
        const Rect centres = rect.grown(-radius);
        cairo_arc(context, centres.right(), centres.bottom(), radius, 0, kQuarterTurn);
        cairo_arc(context, centres.x, centres.bottom(), radius, kQuarterTurn, 2 * kQuarterTurn);
        cairo_arc(context, centres.x, centres.y, radius, 2 * kQuarterTurn, 3 * kQuarterTurn);
        cairo_arc(context, centres.right(), centres.y, radius, 3 * kQuarterTurn, 4 * kQuarterTurn);
        cairo_close_path(context);
    }
    finish_shape(fill, pen);
}

void CairoCanvas::ellipse(const Rect& rect, std::optional<Color> fill, const Pen& pen) {
    if (rect.width <= 0 || rect.height <= 0) {
        return;  // Cairo takes a scale of zero for an error
    }
    cairo_t* context = context_.get();
    cairo_save(context);
    cairo_translate(context, rect.centre().x, rect.centre().y);
    cairo_scale(context, rect.width / 2, rect.height / 2);
    cairo_arc(context, 0, 0, 1, 0, 4 * kQuarterTurn);
    cairo_close_path(context);
    cairo_restore(context);
    finish_shape(fill, pen);
}

void CairoCanvas::curve(std::span<const Point> points, const Pen& pen) {
    if (points.empty()) {
        return;
    }
    cairo_t* context = context_.get();
    cairo_move_to(context, points[0].x, points[0].y);
    for (; points.size() >= 4; points = points.subspan(3)) {
        const Point end = points[3];
        if (points[0].x == end.x && points[1].x == end.x && points[2].x == end.x) {
            cairo_line_to(context, end.x, end.y);
        } else {
            cairo_curve_to(context, points[1].x, points[1].y, points[2].x, points[2].y, end.x, end.y);
        }
    }
    finish_shape(std::nullopt, pen);
}

void CairoCanvas::triangle(Point a, Point b, Point c, Color fill) {
    cairo_t* context = context_.get();
    cairo_move_to(context, a.x, a.y);
    cairo_line_to(context, b.x, b.y);
    cairo_line_to(context, c.x, c.y);
    finish_shape(fill, {{}, 0});
}

void CairoCanvas::text(Point at, Anchor anchor, std::string_view text, Font font, Color color) {
    if (text.empty() || (is_image_ && font.pixels * scale_ < kSmallestText)) {
        return;
    }
    use(color);
    BundledFont& bundled = fonts_.try_emplace({font.pixels, font.is_bold}, font, scale_).first->second;
    if (const std::optional<PlainLine> line = bundled.set(text)) {
        bundled.draw(context_.get(), start_of_line(at, anchor, line->width), *line);
        return;
    }
    if (!shaped_) {
        shaped_.emplace(context_.get());
    }
    shaped_->draw(start_of_line(at, anchor, shaped_->set(text, font)));
}

void CairoCanvas::translate(Point by) {
    cairo_translate(context_.get(), by.x, by.y);
}

}  // namespace opscope
