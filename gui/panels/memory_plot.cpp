#include <QMouseEvent>
#include <QToolTip>
#include <algorithm>

#include "base/text.h"
#include "diagram/place.h"
#include "gui/panels/element_table.h"
#include "gui/panels/panels.h"
#include "gui/qt_canvas.h"

namespace opscope {
namespace {

/// The bytes alive at each step of one call. Weights are often a hundred times the rest, so they are a band of fixed
/// height, and the activations above them have the whole scale. A click selects the node of a step.
class MemoryPlot : public QWidget {
public:
    explicit MemoryPlot(Session& session) : session_(session) {
        setObjectName("memory");
        setMinimumSize(200, 100);
        connect(&session, &Session::subject_changed, this, &MemoryPlot::take_steps);
        connect(&session, &Session::selection_changed, this, qOverload<>(&QWidget::update));
    }

protected:
    void paintEvent(QPaintEvent* /*event*/) override {
        QPainter(this).fillRect(rect(), palette().base());
        if (steps_.empty()) {
            paint_placeholder(*this, tr("Run the graph to see its memory at each step."));
            return;
        }
        QPainter painter(this);
        const Theme& theme = session_.theme();
        const QRect plot = plot_area();
        for (const bool is_chosen : {false, true}) {
            const QColor color = to_qt(is_chosen ? theme.accent : mix(theme.accent, theme.paper, 0.58));
            QRect drawn;
            for (std::size_t step = 0; step < steps_.size(); ++step) {
                // Hundreds of steps may share one column of pixels.
                const QRect bar = bar_of(plot, step);
                if (!drawn.contains(bar) && (!is_chosen || is_selected(steps_[step].element))) {
                    painter.fillRect(bar, color);
                    drawn = bar;
                }
            }
        }
        painter.setPen(to_qt(theme.faint_ink));
        painter.drawLine(plot.bottomLeft(), plot.bottomRight());
        const auto write = [&](const QRect& room, const QString& text) {
            painter.drawText(room, Qt::AlignVCenter, fontMetrics().elidedText(text, Qt::ElideRight, room.width()));
        };
        painter.setPen(to_qt(theme.ink));
        const QString peak = weight_bytes_ > 0 ? tr("Activations: at most %1") : tr("At most %1");
        write({plot.left(), 0, plot.width(), plot.top()}, peak.arg(to_qt(format_bytes(most_bytes_))));
        if (weight_bytes_ > 0) {
            const QRect band(plot.left(), plot.bottom() + 2, plot.width(), band_height() - 2);
            painter.fillRect(band, to_qt(mix(theme.paper, theme.faint_ink, 0.2)));
            write(band.adjusted(5, 0, 0, 0), stored_text() + tr(", not to scale"));
        }
    }

    bool event(QEvent* event) override {
        if (event->type() != QEvent::ToolTip || steps_.empty()) {
            return QWidget::event(event);
        }
        const auto* help = static_cast<QHelpEvent*>(event);
        const Step& step = step_at(help->x());
        QStringList lines{tr("%1 alive").arg(to_qt(format_bytes(step.bytes)))};
        if (weight_bytes_ > 0) {
            lines << stored_text();
        }
        if (step.element != kNone) {
            const Hierarchy& hierarchy = session_.subject().hierarchy();
            lines << to_qt(element_label(hierarchy, step.element)) << to_qt(layer_path(hierarchy, step.element));
        }
        QToolTip::showText(help->globalPos(),
                           "<p style='white-space:pre'>" + lines.join('\n').trimmed().toHtmlEscaped() + "</p>", this);
        return true;
    }

    void mousePressEvent(QMouseEvent* event) override { mouseMoveEvent(event); }

    void mouseMoveEvent(QMouseEvent* event) override {
        if (!steps_.empty()) {
            session_.go_to(step_at(event->pos().x()).element);
        }
    }

private:
    struct Step {
        ElementId element = kNone;
        std::int64_t bytes = 0;  ///< above the weights
    };

    void take_steps() {
        steps_.clear();
        const Profile* profile = session_.subject().overlay().profile.get();
        if (profile != nullptr && !profile->memory.empty()) {
            const auto [least, most] = std::ranges::minmax(profile->memory, {}, &MemorySample::live_bytes);
            // With a device the steps count both sides, and the profile splits only one.
            const std::int64_t weights = profile->device == "cpu" ? profile->peak_weight_bytes : 0;
            weight_bytes_ = std::max<std::int64_t>(std::min(weights, least.live_bytes), 0);
            most_bytes_ = std::max<std::int64_t>(most.live_bytes - weight_bytes_, 1);
            for (const MemorySample& sample : profile->memory) {
                steps_.push_back({session_.subject().hierarchy().find(sample.node), sample.live_bytes - weight_bytes_});
            }
        }
        update();
    }

    /// Also what is drawn in the selection's place or inside it: its helpers, its repeats, the nodes of a layer.
    bool is_selected(ElementId id) const {
        const Diagram& diagram = *session_.diagram();
        const ElementId selection = session_.selection();
        for (; id != kNone && selection != kNone; id = diagram.hierarchy().elements[id].parent) {
            if (id == selection || diagram.stand_in[id] == selection) {
                return true;
            }
        }
        return false;
    }

    QString stored_text() const {
        const QString text = session_.subject().model().statistical ? tr("Constants: %1") : tr("Weights: %1");
        return text.arg(to_qt(format_bytes(weight_bytes_)));
    }

    int band_height() const { return weight_bytes_ > 0 ? fontMetrics().height() + 8 : 0; }
    QRect plot_area() const { return rect().adjusted(10, fontMetrics().height() + 10, -10, -8 - band_height()); }

    const Step& step_at(int x) const {
        const std::int64_t count = std::ssize(steps_);
        return steps_[std::clamp<std::int64_t>((x - plot_area().left()) * count / plot_area().width(), 0, count - 1)];
    }

    QRect bar_of(const QRect& plot, std::size_t step) const {
        const auto left = static_cast<int>(step * plot.width() / steps_.size());
        const int width = static_cast<int>((step + 1) * plot.width() / steps_.size()) - left;
        const double share = static_cast<double>(steps_[step].bytes) / static_cast<double>(most_bytes_);
        const int height = static_cast<int>(std::max(share, 0.0) * plot.height());
        return {plot.left() + left, plot.bottom() - height, width > 4 ? width - 1 : std::max(width, 1), height};
    }

    Session& session_;
    std::vector<Step> steps_;
    std::int64_t weight_bytes_ = 0;
    std::int64_t most_bytes_ = 1;
};

}  // namespace

QWidget* make_memory_panel(Session& session) {
    return new MemoryPlot(session);
}

}  // namespace opscope
