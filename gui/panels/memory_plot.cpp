#include <QMouseEvent>
#include <algorithm>

#include "base/text.h"
#include "gui/panels/element_table.h"
#include "gui/panels/panels.h"
#include "gui/qt_canvas.h"

namespace opscope {
namespace {

/// The bytes alive at each step of one call. A click selects the node of that step.
class MemoryPlot : public QWidget {
public:
    explicit MemoryPlot(Session& session) : session_(session) {
        setObjectName("memory");
        setMinimumSize(200, 90);
        for (const auto signal : {&Session::subject_changed, &Session::selection_changed}) {
            connect(&session, signal, this, qOverload<>(&QWidget::update));
        }
    }

protected:
    void paintEvent(QPaintEvent* /*event*/) override {
        QPainter(this).fillRect(rect(), palette().base());
        if (samples().empty()) {
            paint_placeholder(*this, tr("Run the graph to see its memory at each step."));
            return;
        }
        const Theme& theme = session_.theme();
        const QRect plot = plot_area();
        const auto& peak = *std::ranges::max_element(samples(), {}, &MemorySample::live_bytes);
        const NodePath selected =
            session_.selection() != kNone ? session_.subject().hierarchy().path_of(session_.selection()) : NodePath();
        QPainter painter(this);
        const Color bar = mix(theme.accent, theme.paper, 0.62);
        for (const bool is_selected : {false, true}) {
            for (std::size_t step = 0; step < samples().size(); ++step) {
                if (is_selected == (!selected.empty() && is_within(samples()[step].node, selected))) {
                    painter.fillRect(bar_of(step, peak.live_bytes), to_qt(is_selected ? theme.accent : bar));
                }
            }
        }
        painter.setPen(to_qt(theme.faint_ink));
        painter.drawLine(plot.bottomLeft(), plot.bottomRight());
        const QRect above(plot.left(), 0, plot.width(), plot.top());
        QString title = tr("Peak %1 at #%2").arg(to_qt(format_bytes(peak.live_bytes)), to_qt(path_text(peak.node)));
        if (const std::int64_t weights = weight_bytes(); weights > 0 && weights <= peak.live_bytes) {
            title += tr("; the line is %1 of weights").arg(to_qt(format_bytes(weights)));
            const int level = top_of(weights, peak.live_bytes);
            painter.drawLine(plot.left(), level, plot.right(), level);
        }
        title += "; " + to_qt(plural(std::ssize(samples()), "step"));
        painter.drawText(above, Qt::AlignVCenter, fontMetrics().elidedText(title, Qt::ElideRight, above.width()));
    }

    void mousePressEvent(QMouseEvent* event) override { mouseMoveEvent(event); }

    void mouseMoveEvent(QMouseEvent* event) override {
        if (const std::int64_t count = std::ssize(samples()); count > 0) {
            const std::int64_t step = (event->pos().x() - plot_area().left()) * count / plot_area().width();
            session_.go_to(
                session_.subject().hierarchy().find(samples()[std::clamp<std::int64_t>(step, 0, count - 1)].node));
        }
    }

private:
    std::span<const MemorySample> samples() const {
        const Profile* profile = session_.diagram() ? session_.subject().overlay().profile.get() : nullptr;
        return profile != nullptr ? std::span(profile->memory) : std::span<const MemorySample>();
    }

    /// With a device the bars count both sides, and the profile splits only one.
    std::int64_t weight_bytes() const {
        const Profile& profile = *session_.subject().overlay().profile;
        return profile.device == "cpu" ? profile.peak_weight_bytes : 0;
    }

    int top_of(std::int64_t bytes, std::int64_t peak) const {
        const double share = static_cast<double>(bytes) / static_cast<double>(std::max<std::int64_t>(peak, 1));
        return plot_area().bottom() - static_cast<int>(std::max(share, 0.0) * plot_area().height());
    }

    QRect plot_area() const { return rect().adjusted(10, fontMetrics().height() + 12, -10, -10); }

    QRect bar_of(std::size_t step, std::int64_t peak) const {
        const QRect plot = plot_area();
        const auto left = static_cast<int>(step * plot.width() / samples().size());
        const int width = static_cast<int>((step + 1) * plot.width() / samples().size()) - left;
        const int top = top_of(samples()[step].live_bytes, peak);
        return {plot.left() + left, top, width > 4 ? width - 1 : std::max(width, 1), plot.bottom() - top};
    }

    Session& session_;
};

}  // namespace

QWidget* make_memory_panel(Session& session) {
    return new MemoryPlot(session);
}

}  // namespace opscope
