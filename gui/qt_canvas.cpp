#include "gui/qt_canvas.h"

#include <QFontMetricsF>
#include <QPainterPath>
#include <array>

namespace opscope {
namespace {

constexpr double kSmallestText = 2;
/// In pixels. Qt strokes a line of up to one pixel many times faster, so one that is nearly so thin is made so.
constexpr double kWidestHairline = 1.15;
constexpr double kTallestCardPixels = 300;

}  // namespace

QtCanvas::QtCanvas(QPainter& painter) : painter_(painter), scale_(painter.deviceTransform().m11()) {
    painter.setRenderHints(QPainter::Antialiasing | QPainter::TextAntialiasing);
}

void QtCanvas::use(std::optional<Color> fill, const Pen& pen) {
    painter_.setBrush(fill ? QBrush(to_qt(*fill)) : QBrush());
    if (pen.width == 0) {
        painter_.setPen(Qt::NoPen);
        return;
    }
    // A much thinner line would vanish.
    const double pixels = pen.width * scale_;
    const double width = pixels < kWidestHairline && area_ ? std::clamp(pixels, 0.6, 0.999) / scale_ : pen.width;
    QPen made(to_qt(pen.color), width, Qt::SolidLine, Qt::FlatCap);
    if (pen.is_dashed) {
        made.setDashPattern({3, 2});
    }
    painter_.setPen(made);
}

void QtCanvas::rectangle(const Rect& rect, double radius, std::optional<Color> fill, const Pen& pen) {
    // Filling a card twice is faster than giving it a wide outline.
    const bool has_wide_outline = pen.width * scale_ >= kWidestHairline && !pen.is_dashed;
    if (fill && has_wide_outline && rect.height * scale_ < kTallestCardPixels) {
        const double half = pen.width / 2;
        rectangle(rect.grown(half), radius + half, pen.color, {{}, 0});
        rectangle(rect.grown(-half), radius - half, fill, {{}, 0});
        return;
    }
    use(fill, pen);
    QRectF shown = to_qt(rect);
    if (area_) {
        shown &= to_qt(area_->grown(20));
    }
    if (radius * scale_ < 1) {
        painter_.drawRect(shown);
    } else {
        painter_.drawRoundedRect(shown, radius, radius);
    }
}

void QtCanvas::ellipse(const Rect& rect, std::optional<Color> fill, const Pen& pen) {
    use(fill, pen);
    painter_.drawEllipse(to_qt(rect));
}

void QtCanvas::curve(std::span<const Point> points, const Pen& pen) {
    QPainterPath path;
    for (std::size_t at = 0; at + 3 < points.size(); at += 3) {
        Point start = points[at];
        Point end = points[at + 3];
        const bool is_vertical = start.x == end.x && start.x == points[at + 1].x;
        if (area_ && !Rect{start.x, start.y}.united({end.x, end.y}).grown(40).intersects(*area_)) {
            continue;
        }
        if (area_ && is_vertical) {
            start.y = std::max(start.y, area_->y - 50);
            end.y = std::min(end.y, area_->bottom() + 50);
        }
        if (path.elementCount() == 0 || path.currentPosition() != to_qt(start)) {
            path.moveTo(to_qt(start));
        }
        if (is_vertical) {
            path.lineTo(to_qt(end));
        } else {
            path.cubicTo(to_qt(points[at + 1]), to_qt(points[at + 2]), to_qt(end));
        }
    }
    use(std::nullopt, pen);
    painter_.drawPath(path);
}

void QtCanvas::triangle(Point a, Point b, Point c, Color fill) {
    if (!area_ || area_->grown(20).contains(a)) {
        use(fill, {{}, 0});
        const std::array corners{to_qt(a), to_qt(b), to_qt(c)};
        painter_.drawConvexPolygon(corners.data(), 3);
    }
}

void QtCanvas::text(Point at, Anchor anchor, std::string_view text, Font font, Color color) {
    if (font.pixels * scale_ < kSmallestText || (area_ && !area_->grown(250).contains(at))) {
        return;
    }
    if (font.pixels != font_.pixels || font.is_bold != font_.is_bold) {
        QFont made(to_qt(kFontFamily));
        made.setPixelSize(font.pixels);
        made.setBold(font.is_bold);
        made.setHintingPreference(QFont::PreferNoHinting);
        made.setStyleStrategy(QFont::NoSubpixelAntialias);
        made.setKerning(false);
        painter_.setFont(made);
        font_ = font;
    }
    const QString shown = to_qt(text);
    if (anchor != Anchor::Start) {
        const bool is_ascii = std::ssize(text) == shown.size();
        const double width =
            is_ascii ? text_width(text, font) : QFontMetricsF(painter_.font()).horizontalAdvance(shown);
        at.x -= anchor == Anchor::Middle ? width / 2 : width;
    }
    painter_.setPen(to_qt(color));
    painter_.drawText(to_qt(at), shown);
}

}  // namespace opscope
