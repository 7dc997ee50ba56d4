#include "gui/minimap.h"

#include <QMouseEvent>

#include "gui/qt_canvas.h"

namespace opscope {

void Minimap::set_scene(const Scene& scene) {
    const Size size = scene.diagram().layout.size;
    const Size padded{size.width * 1.1 + 20, size.height * 1.04 + 20};
    whole_ = Rect::around({size.width / 2, size.height / 2}, padded);
    setFixedSize(
        QSizeF(padded.width, padded.height).scaled(170, 210, Qt::KeepAspectRatio).toSize().expandedTo({64, 48}));
    theme_ = &scene.diagram().theme();
    const QSize pixels = this->size() * devicePixelRatioF();
    image_ = scene.sketch(whole_, pixels * 2).scaled(pixels, Qt::IgnoreAspectRatio, Qt::SmoothTransformation);
    update();
}

void Minimap::set_visible_area(const Rect& area) {
    visible_ = area;
    update();
}

void Minimap::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    painter.drawImage(rect(), image_);
    const QRectF frame = QRectF(rect()).adjusted(0, 0, -1, -1);
    painter.setPen(to_qt(theme_->plain().stroke));
    painter.drawRect(frame);
    const QTransform shrink =
        QTransform::fromScale(width() / whole_.width, height() / whole_.height).translate(-whole_.x, -whole_.y);
    QColor accent = to_qt(theme_->accent);
    painter.setPen(accent);
    accent.setAlpha(28);
    painter.setBrush(accent);
    painter.drawRect(shrink.mapRect(to_qt(visible_)).adjusted(-1, -1, 1, 1) & frame);
}

void Minimap::mouseMoveEvent(QMouseEvent* event) {
    const QPointF at = event->position();
    emit centre_chosen({whole_.x + whole_.width * at.x() / width(), whole_.y + whole_.height * at.y() / height()});
}

}  // namespace opscope
