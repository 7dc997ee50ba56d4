#include "diagram/sheet.h"
#include "gui/panels/panels.h"
#include "gui/qt_canvas.h"

namespace opscope {
namespace {

class LegendStrip : public QWidget {
public:
    explicit LegendStrip(Session& session) : session_(session) {
        setObjectName("legend");
        setFixedHeight(28);
        connect(&session, &Session::diagram_changed, this, &LegendStrip::fit_rows);
    }

protected:
    void resizeEvent(QResizeEvent* /*event*/) override { fit_rows(); }

    void paintEvent(QPaintEvent* /*event*/) override {
        QPainter painter(this);
        painter.fillRect(rect(), palette().base());
        painter.fillRect(0, 0, width(), 1, palette().midlight());
        QtCanvas canvas(painter);
        draw(canvas);
    }

private:
    double draw(Canvas& canvas) const {
        return session_.diagram() ? draw_legend(canvas, *session_.diagram(), {10, 4}, width() - 20) : 20;
    }

    void fit_rows() {
        Canvas nowhere;
        setFixedHeight(static_cast<int>(draw(nowhere)) + 8);
        update();
    }

    Session& session_;
};

}  // namespace

QWidget* make_legend_strip(Session& session) {
    return new LegendStrip(session);
}

}  // namespace opscope
