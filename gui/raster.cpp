#include "gui/raster.h"

#include <cmath>

namespace opscope {
namespace {

constexpr QRgb kOpaque = 0xff000000U;

}  // namespace

Raster::Raster(QImage& image, const Rect& area)
    : pixels_(reinterpret_cast<QRgb*>(image.bits())),
      width_(image.width()),
      height_(image.height()),
      origin_(area.corner()),
      zoom_{image.width() / area.width, image.height() / area.height} {}

void Raster::block(const Rect& rect, Color fill, Color outline) {
    const Point low = map(rect.corner());
    const Point high = map({rect.right(), rect.bottom()});
    const int left = column(low.x);
    const int right = column(high.x);
    const int top = row(low.y);
    const int bottom = row(high.y);
    for (int y = top; y <= bottom; ++y) {
        QRgb* line = pixels_ + static_cast<std::ptrdiff_t>(y) * width_;
        std::fill(line + left, line + right, kOpaque | (y == top || y == bottom ? outline : fill).rgb);
        line[left] = kOpaque | outline.rgb;
        line[right] = line[left];
    }
}

bool Raster::clip(Point& from, Point& to) const {
    const Rect image{0, 0, static_cast<double>(width_), static_cast<double>(height_)};
    if (image.contains(from) && image.contains(to)) {
        return true;
    }
    const Point along = to - from;
    double enter = 0;
    double leave = 1;
    const auto narrow = [&](double start, double change, double size) {
        if (change != 0) {
            enter = std::max(enter, std::min(-start / change, (size - start) / change));
            leave = std::min(leave, std::max(-start / change, (size - start) / change));
        } else if (start < 0 || start >= size) {
            leave = -1;
        }
    };
    narrow(from.x, along.x, width_);
    narrow(from.y, along.y, height_);
    to = from + along * leave;
    from = from + along * enter;
    return enter <= leave;
}

/// Bresenham's steps stay between the two ends, so only those are checked.
void Raster::line(Point from, Point to, Color color) {
    from = map(from);
    to = map(to);
    if (!clip(from, to)) {
        return;
    }
    const int across = column(to.x) - column(from.x);
    const int down = row(to.y) - row(from.y);
    std::ptrdiff_t main_step = across < 0 ? -1 : 1;
    std::ptrdiff_t side_step = down < 0 ? -width_ : width_;
    int main_length = std::abs(across);
    int side_length = std::abs(down);
    if (side_length > main_length) {
        std::swap(main_step, side_step);
        std::swap(main_length, side_length);
    }
    QRgb* const pixels = pixels_;
    std::ptrdiff_t at = static_cast<std::ptrdiff_t>(row(from.y)) * width_ + column(from.x);
    int error = main_length / 2;
    for (int step = 0; step <= main_length; ++step) {
        pixels[at] = kOpaque | color.rgb;
        at += main_step;
        error -= side_length;
        if (error < 0) {
            error += main_length;
            at += side_step;
        }
    }
}

}  // namespace opscope
