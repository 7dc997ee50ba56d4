#include "gui/panels/search_results.h"

#include <QHeaderView>
#include <QStyledItemDelegate>

#include "diagram/place.h"
#include "gui/qt_canvas.h"
#include "reports/details.h"

namespace opscope {
namespace {

constexpr int kIdColumn = 1;
constexpr int kLayerColumn = 2;

/// Draws the hidden columns into the first, since the panel is too narrow to set them side by side.
class MatchDelegate : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& /*index*/) const override {
        return {0, 2 * option.fontMetrics.height() + 9};
    }

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override {
        painter->save();
        if (option.state.testFlag(QStyle::State_Selected)) {
            painter->fillRect(option.rect, option.palette.highlight());
        }
        const QFontMetrics& metrics = option.fontMetrics;
        const QRect room = option.rect.adjusted(10, 4, -6, -4);
        const QString number = index.siblingAtColumn(kIdColumn).data().toString();
        const QString id = number.isEmpty() ? number : " #" + number;
        const int label_width = room.width() - metrics.horizontalAdvance(id);
        painter->setPen(option.palette.color(QPalette::Text));
        painter->drawText(room, Qt::AlignTop,
                          metrics.elidedText(index.data().toString(), Qt::ElideMiddle, label_width));
        painter->setPen(option.palette.color(QPalette::PlaceholderText));
        painter->drawText(room, Qt::AlignTop | Qt::AlignRight, id);
        const QString layer = index.siblingAtColumn(kLayerColumn).data().toString();
        painter->drawText(room, Qt::AlignBottom, metrics.elidedText(layer, Qt::ElideLeft, room.width()));
        painter->restore();
    }
};

std::string layer_or_kind(const Subject& subject, ElementId id) {
    const Hierarchy& hierarchy = subject.hierarchy();
    if (std::string layer = layer_path(hierarchy, id); !layer.empty()) {
        return layer;
    }
    return hierarchy.node_of(id) != nullptr ? "top level" : kind_text(hierarchy, id);
}

}  // namespace

ElementList* make_search_results(Session& session) {
    auto* list = new ElementList(
        session, {ElementTable::label_column(), ElementTable::id_column(), {QObject::tr("Layer"), layer_or_kind}});
    list->setObjectName("results");
    list->setHeaderHidden(true);
    list->hideColumn(kIdColumn);
    list->hideColumn(kLayerColumn);
    list->header()->setSectionResizeMode(0, QHeaderView::Stretch);
    list->setItemDelegate(new MatchDelegate(list));
    return list;
}

}  // namespace opscope
