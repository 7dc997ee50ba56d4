#pragma once

#include <QImage>
#include <QWidget>

#include "gui/scene.h"

namespace opscope {

/// The whole diagram in small, with the part in view marked. A very long diagram is squeezed to fit.
class Minimap : public QWidget {
    Q_OBJECT

public:
    using QWidget::QWidget;

    void set_scene(const Scene& scene);
    void set_visible_area(const Rect& area);

signals:
    void centre_chosen(opscope::Point centre);

protected:
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override { mouseMoveEvent(event); }
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* /*event*/) override {}

private:
    QImage image_;
    Rect whole_;
    Rect visible_;
    const Theme* theme_ = &Theme::light();
};

}  // namespace opscope
