#pragma once

#include <QImage>

#include "diagram/geometry.h"
#include "diagram/theme.h"

namespace opscope {

/// Writes pixels directly, which is hundreds of times faster than QPainter for specks. Borrows the image.
class Raster {
public:
    /// `area` is stretched over the image, whose format is RGB32.
    Raster(QImage& image, const Rect& area);

    /// The longer side in pixels, up to the size of the image.
    double length(const Rect& rect) const {
        return std::min<double>(std::max(rect.width * zoom_.x, rect.height * zoom_.y), width_ + height_);
    }

    void block(const Rect& rect, Color fill, Color outline);
    void line(Point from, Point to, Color color);

private:
    Point map(Point point) const { return {(point.x - origin_.x) * zoom_.x, (point.y - origin_.y) * zoom_.y}; }
    int column(double x) const { return static_cast<int>(std::clamp<double>(x, 0, width_ - 1)); }
    int row(double y) const { return static_cast<int>(std::clamp<double>(y, 0, height_ - 1)); }
    /// Cuts a line, in pixels, to the image. False if none of it is left.
    bool clip(Point& from, Point& to) const;

    QRgb* pixels_;
    int width_;
    int height_;
    Point origin_;
    Point zoom_;
};

}  // namespace opscope
