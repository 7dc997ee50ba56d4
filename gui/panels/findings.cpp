#include <QListWidget>
#include <QMouseEvent>
#include <QStyledItemDelegate>
#include <algorithm>

#include "base/text.h"
#include "diagram/drawing.h"
#include "gui/panels/element_table.h"
#include "gui/panels/panels.h"
#include "gui/qt_canvas.h"

namespace opscope {
namespace {

constexpr int kDetailRole = Qt::UserRole;
constexpr int kSeverityRole = Qt::UserRole + 1;
constexpr int kFixableRole = Qt::UserRole + 2;
constexpr int kRowPadding = 7;

QString fix_label() {
    return QListWidget::tr("Fix…");
}

/// In the lower right corner of a finding's row. Empty if it has no repair.
QRect fix_button_of(const QModelIndex& index, const QRect& row, const QFontMetrics& metrics) {
    if (!index.data(kFixableRole).toBool()) {
        return {};
    }
    QRect button(0, 0, metrics.horizontalAdvance(fix_label()) + 2 * kRowPadding, metrics.height() + 4);
    button.moveBottomRight(row.bottomRight() - QPoint(kRowPadding, kRowPadding - 2));
    return button;
}

/// A numbered badge, the message, and below it the source line or the scope, and the rule.
class FindingDelegate : public QStyledItemDelegate {
public:
    FindingDelegate(const Session& session, QListWidget* list)
        : QStyledItemDelegate(list), session_(session), list_(list) {}

    QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const override {
        const QRect room(0, 0, std::max(list_->viewport()->width() - kIndent - kRowPadding, 40), 0);
        const int message = option.fontMetrics.boundingRect(room, Qt::TextWordWrap, index.data().toString()).height();
        return {room.width(), message + option.fontMetrics.height() + 2 * kRowPadding + 2};
    }

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override {
        const Theme& theme = session_.theme();
        painter->save();
        if (option.state.testFlag(QStyle::State_Selected)) {
            painter->fillRect(option.rect, option.palette.highlight());
        }
        const QRect room = option.rect.adjusted(kIndent, kRowPadding, -kRowPadding, -kRowPadding);
        painter->setPen(to_qt(theme.ink));
        painter->drawText(room, Qt::TextWordWrap, index.data().toString());
        const QRect button = fix_button_of(index, option.rect, option.fontMetrics);
        if (!button.isEmpty()) {
            QStyleOptionButton look;
            look.initFrom(list_);
            look.rect = button;
            look.text = fix_label();
            list_->style()->drawControl(QStyle::CE_PushButton, &look, painter);
        }
        painter->setPen(to_qt(theme.faint_ink));
        const int detail_width = room.width() - (button.isEmpty() ? 0 : button.width() + kRowPadding);
        painter->drawText(
            room, Qt::AlignBottom,
            option.fontMetrics.elidedText(index.data(kDetailRole).toString(), Qt::ElideRight, detail_width));
        QtCanvas canvas(*painter);
        draw_badge(canvas, {option.rect.x() + kIndent / 2.0, room.y() + 8.0}, std::to_string(index.row() + 1),
                   theme.of(static_cast<Severity>(index.data(kSeverityRole).toInt())), theme);
        painter->restore();
    }

private:
    static constexpr int kIndent = 36;

    const Session& session_;
    QListWidget* list_;
};

class FindingList : public QListWidget {
public:
    FindingList(Session& session, std::function<void(const Finding&)> fix) : session_(session), fix_(std::move(fix)) {
        setObjectName("findings");
        setFrameShape(QFrame::NoFrame);
        setItemDelegate(new FindingDelegate(session, this));
        setResizeMode(QListView::Adjust);
        setLayoutMode(QListView::Batched);
        setWordWrap(true);
        setVerticalScrollMode(ScrollPerPixel);
        setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
        connect(&session, &Session::subject_changed, this, &FindingList::fill);
        connect(&session, &Session::selection_changed, this, &FindingList::follow_selection);
        for (const auto signal : {&QListWidget::itemClicked, &QListWidget::itemActivated}) {
            connect(this, signal, this, [this](QListWidgetItem* item) { session_.go_to_finding(row(item)); });
        }
    }

protected:
    void paintEvent(QPaintEvent* event) override {
        QListWidget::paintEvent(event);
        if (count() == 0) {
            paint_placeholder(*viewport(), session_.is_comparing() ? tr("No new findings.") : tr("No findings."));
        }
    }

    void mouseReleaseEvent(QMouseEvent* event) override {
        const QModelIndex index = indexAt(event->pos());
        const bool is_on_button = fix_button_of(index, visualRect(index), fontMetrics()).contains(event->pos());
        QListWidget::mouseReleaseEvent(event);
        if (is_on_button && event->button() == Qt::LeftButton) {
            fix_(session_.subject().overlay().findings[index.row()]);
        }
    }

    void keyPressEvent(QKeyEvent* event) override {
        const int before = currentRow();
        QListWidget::keyPressEvent(event);
        if (currentRow() != before && currentRow() >= 0) {
            session_.go_to_finding(currentRow());
        }
    }

private:
    void fill() {
        clear();
        for (const Finding& finding : session_.subject().overlay().findings) {
            auto* item = new QListWidgetItem(to_qt(finding.message), this);
            const std::string place = finding.source ? file_and_line(*finding.source) : finding.scope;
            item->setData(kDetailRole, to_qt(place + (place.empty() ? "" : " · ") + finding.rule));
            item->setData(kSeverityRole, static_cast<int>(finding.severity));
            item->setData(kFixableRole, finding.repair.exists() && !session_.is_comparing());
            item->setToolTip("<p>" + to_qt(finding.hint.empty() ? finding.message : finding.hint).toHtmlEscaped() +
                             "</p>");
        }
    }

    bool is_found_at(const Finding& finding, ElementId id) const {
        const auto is_there = [&](const NodePath& node) { return session_.subject().hierarchy().find(node) == id; };
        return is_there(finding.node) || std::ranges::any_of(finding.members, is_there);
    }

    void follow_selection() {
        const ElementId id = session_.selection();
        const Subject& subject = session_.subject();
        if (id == kNone || subject.marks(id).findings == 0) {
            setCurrentRow(-1);
        } else if (currentRow() < 0 || !is_found_at(subject.overlay().findings[currentRow()], id)) {
            setCurrentRow(static_cast<int>(subject.marks(id).first_finding));
        }
    }

    Session& session_;
    std::function<void(const Finding&)> fix_;
};

}  // namespace

QWidget* make_findings_panel(Session& session, std::function<void(const Finding&)> fix) {
    return new FindingList(session, std::move(fix));
}

}  // namespace opscope
