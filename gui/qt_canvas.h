#pragma once

#include <QColor>
#include <QPainter>
#include <QString>

#include "diagram/canvas.h"

namespace opscope {

inline QColor to_qt(Color color) {
    return QColor::fromRgb(color.rgb);
}

inline QString to_qt(std::string_view text) {
    return QString::fromUtf8(text.data(), static_cast<qsizetype>(text.size()));
}

inline QPointF to_qt(Point point) {
    return {point.x, point.y};
}

inline QRectF to_qt(const Rect& rect) {
    return {rect.x, rect.y, rect.width, rect.height};
}

/// Draws with a painter whose scale and origin are already set.
class QtCanvas : public Canvas {
public:
    explicit QtCanvas(QPainter& painter);

    /// Curves that lie outside this are skipped, and long straight ones are cut to it.
    void set_visible_area(const Rect& area) { area_ = area; }

    void rectangle(const Rect& rect, double radius, std::optional<Color> fill, const Pen& pen) override;
    void ellipse(const Rect& rect, std::optional<Color> fill, const Pen& pen) override;
    void curve(std::span<const Point> points, const Pen& pen) override;
    void triangle(Point a, Point b, Point c, Color fill) override;
    void text(Point at, Anchor anchor, std::string_view text, Font font, Color color) override;
    void translate(Point by) override { painter_.translate(to_qt(by)); }

private:
    void use(std::optional<Color> fill, const Pen& pen);

    QPainter& painter_;
    double scale_;
    std::optional<Rect> area_;
    Font font_{0};
};

}  // namespace opscope
