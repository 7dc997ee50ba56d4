#pragma once

#include <QWidget>
#include <memory>

#include "gui/session.h"
#include "reports/time_tree.h"

namespace opscope {

/// A tree of times as bars: each is as wide as its time, and lies under its parent. A click goes to what a bar stands
/// for, and a double click widens it to the whole.
class FlameGraph : public QWidget {
    Q_OBJECT

public:
    struct Bar {
        std::uint32_t row = 0;
        QRectF rect;
    };

    explicit FlameGraph(Session& session, QWidget* parent = nullptr);

    /// May be null.
    void set_tree(std::shared_ptr<const TimeTree> tree);
    const TimeRow& row_of(const Bar& bar) const { return (*tree_)[bar.row]; }
    /// Those that are wide enough to see.
    const std::vector<Bar>& bars() const { return bars_; }

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;

private:
    void place_bars();
    void widen(std::uint32_t row);
    const Bar* bar_at(QPointF position) const;
    QString figures_of(const TimeRow& row) const;

    Session& session_;
    std::shared_ptr<const TimeTree> tree_;
    std::uint32_t widest_ = 0;  ///< the row that takes the whole width, as do those above it
    std::vector<Bar> bars_;
};

}  // namespace opscope
