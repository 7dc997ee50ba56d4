#pragma once

#include <QWidget>
#include <optional>
#include <vector>

#include "gui/minimap.h"
#include "gui/scene.h"
#include "gui/session.h"

namespace opscope {

/// The session's diagram, with pan, zoom and travel along edges.
class GraphView : public QWidget {
    Q_OBJECT

public:
    explicit GraphView(Session& session, QWidget* parent = nullptr);

    double zoom() const { return scale_; }
    /// About the middle of the view.
    void set_zoom(double scale);
    void fit();
    void set_minimap_enabled(bool is_enabled);
    /// Where the element, or the folded group around it, is in the widget; empty when it has no box.
    QRectF rect_of(ElementId id) const;
    /// Where a point of the diagram is in the widget.
    QPointF position_of(Point point) const;
    std::vector<PinnedTitle> pinned_titles() const;

signals:
    void zoom_changed(double scale);

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    /// What stays in view while the window's size changes, until the reader moves the view.
    enum class Follows : std::uint8_t { Nothing, Start, Selection };

    /// At most one is set.
    struct Hit {
        std::uint32_t box = kNone;
        std::uint32_t edge = kNone;
    };

    const Diagram& diagram() const { return scene_->diagram(); }
    Rect visible_area() const { return Rect::around(centre_, {width() / scale_, height() / scale_}); }
    Point to_diagram(QPointF position) const;
    std::uint32_t box_of(ElementId id) const {
        return scene_ && id < diagram().box_of.size() ? diagram().box_of[id] : kNone;
    }
    double fitting_scale() const;
    void look_at(Point centre, double scale);
    void zoom_about(QPointF position, double factor);
    void take_diagram(const Transition& transition);
    void look_at_start();
    void bring_into_view(ElementId id);
    void mark_selection();
    Hit hit_at(QPointF position) const;
    QString tooltip_at(QPointF position) const;
    void select(Hit hit, QPointF position);
    void click(QPointF position);
    bool is_on_fold_sign(std::uint32_t box, QPointF position) const;

    // In graph_view_keys.cpp.
    void travel(bool downstream);
    void step_aside(int step);

    Session& session_;
    std::optional<Scene> scene_;
    Minimap* minimap_;
    bool is_minimap_enabled_ = true;
    Point centre_;
    double scale_ = 1;
    bool shows_all_ = false;
    Follows follows_ = Follows::Nothing;
    std::optional<Point> clicked_point_;  ///< on the selected edge, where its type is shown
    std::optional<QPointF> press_;
    bool is_dragging_ = false;
    std::vector<ElementId> choices_;  ///< where the last step along an edge could have gone, from left to right
};

}  // namespace opscope
