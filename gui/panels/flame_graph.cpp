#include "gui/panels/flame_graph.h"

#include <QMouseEvent>
#include <QToolTip>
#include <algorithm>

#include "base/text.h"
#include "gui/qt_canvas.h"

namespace opscope {
namespace {

constexpr double kFlameMargin = 6;

}  // namespace

FlameGraph::FlameGraph(Session& session, QWidget* parent) : QWidget(parent), session_(session) {
    setObjectName("flame graph");
    setAccessibleName(tr("Flame graph"));
    connect(&session, &Session::selection_changed, this, qOverload<>(&QWidget::update));
}

void FlameGraph::set_tree(std::shared_ptr<const TimeTree> tree) {
    tree_ = std::move(tree);
    widen(0);
}

void FlameGraph::widen(std::uint32_t row) {
    widest_ = row;
    place_bars();
    update();
}

void FlameGraph::place_bars() {
    bars_.clear();
    if (!tree_) {
        return;
    }
    const TimeTree& rows = *tree_;
    std::vector<std::uint32_t> way;
    for (std::uint32_t row = widest_; row != kNone; row = rows[row].parent) {
        way.insert(way.begin(), row);
    }
    const double bar_height = fontMetrics().height() + 6;
    QRectF whole(kFlameMargin, kFlameMargin, width() - 2 * kFlameMargin, bar_height);
    for (const std::uint32_t row : way) {
        bars_.push_back({row, whole});
        whole.translate(0, bar_height);
    }
    const double pixels_per_second = rows[widest_].seconds > 0 ? whole.width() / rows[widest_].seconds : 0;
    for (std::size_t at = bars_.size() - 1; at < bars_.size(); ++at) {
        QPointF corner = bars_[at].rect.bottomLeft();
        for (const std::uint32_t child : rows[bars_[at].row].children) {
            const double bar_width = rows[child].seconds * pixels_per_second;
            if (bar_width < 1) {
                break;
            }
            bars_.push_back({child, {corner, QSizeF(bar_width, bar_height)}});
            corner.rx() += bar_width;
        }
    }
    setMinimumHeight(static_cast<int>(bars_.back().rect.bottom() + kFlameMargin));
}

QString FlameGraph::figures_of(const TimeRow& row) const {
    const double whole = tree_->front().seconds;
    const QString share = QString::number(whole > 0 ? 100 * row.seconds / whole : 0, 'f', 1);
    return share + "% · " + to_qt(format_seconds(row.seconds));
}

void FlameGraph::paintEvent(QPaintEvent* /*event*/) {
    constexpr double kNarrowestWithText = 26;
    QPainter painter(this);
    painter.fillRect(rect(), palette().base());
    const Theme& theme = session_.theme();
    double slowest_leaf = 0;
    for (const Bar& bar : bars_) {
        slowest_leaf = std::max(slowest_leaf, row_of(bar).children.empty() ? row_of(bar).seconds : 0);
    }
    for (const Bar& bar : bars_) {
        const TimeRow& row = row_of(bar);
        // Nodes have the graph's own scale of heat; what holds them stays pale.
        Color fill = mix(theme.paper, theme.faint_ink, 0.2);
        if (row.children.empty() && row.nodes > 0) {
            fill = theme.heat(0.15 + 0.85 * row.seconds / slowest_leaf).fill;
        }
        const QRectF shown = bar.rect.adjusted(0, 0, bar.rect.width() > 3 ? -1 : 0, -1);
        painter.fillRect(shown, to_qt(fill));
        if (shown.width() >= kNarrowestWithText) {
            const QRect room = shown.adjusted(4, 0, -2, 0).toRect();
            const QString label = to_qt(row.label);
            const QString full = label + "  " + figures_of(row);
            const bool fits = fontMetrics().horizontalAdvance(full) <= room.width();
            painter.setPen(to_qt(Theme::ink_on(fill)));
            painter.drawText(room, Qt::AlignVCenter,
                             fits ? full : fontMetrics().elidedText(label, Qt::ElideRight, room.width()));
        }
        if (row.element != kNone && row.element == session_.selection()) {
            painter.setPen(QPen(to_qt(theme.accent), 2));
            painter.drawRect(shown.adjusted(1, 1, -1, -1));
        }
    }
}

const FlameGraph::Bar* FlameGraph::bar_at(QPointF position) const {
    const auto found = std::ranges::find_if(bars_, [&](const Bar& bar) { return bar.rect.contains(position); });
    return found != bars_.end() ? &*found : nullptr;
}

bool FlameGraph::event(QEvent* event) {
    if (event->type() != QEvent::ToolTip) {
        return QWidget::event(event);
    }
    const auto* help = static_cast<QHelpEvent*>(event);
    QString text;
    if (const Bar* bar = bar_at(help->pos())) {
        const TimeRow& row = row_of(*bar);
        QStringList lines{to_qt(row.label), to_qt(row.remark), figures_of(row),
                          row.nodes > 1 ? to_qt(plural(row.nodes, "node")) : QString(),
                          row.children.empty() ? QString() : tr("Double-click to widen it")};
        lines.removeAll(QString());
        text = "<p style='white-space:pre'>" + lines.join('\n').toHtmlEscaped() + "</p>";
    }
    QToolTip::showText(help->globalPos(), text, this);
    return true;
}

void FlameGraph::resizeEvent(QResizeEvent* /*event*/) {
    place_bars();
}

void FlameGraph::mousePressEvent(QMouseEvent* event) {
    const Bar* bar = bar_at(event->position());
    if (bar == nullptr) {
        return;
    }
    const std::uint32_t row = bar->row;
    if (row < widest_) {
        widen(row);
    }
    session_.go_to((*tree_)[row].element);
}

void FlameGraph::mouseDoubleClickEvent(QMouseEvent* event) {
    if (const Bar* bar = bar_at(event->position())) {
        widen(bar->row);
    }
}

}  // namespace opscope
