#include "gui/panels/element_table.h"

#include <QHeaderView>
#include <algorithm>

#include "base/text.h"
#include "gui/qt_canvas.h"

namespace opscope {

ElementTable::Column ElementTable::label_column() {
    return {tr("Node"), [](const Subject& subject, ElementId id) { return element_label(subject.hierarchy(), id); }};
}

ElementTable::Column ElementTable::id_column() {
    return {tr("Id"),
            [](const Subject& subject, ElementId id) {
                return subject.hierarchy().node_of(id) != nullptr ? path_text(subject.hierarchy().path_of(id)) : "";
            },
            [](const Subject&, ElementId id) { return id; }};
}

void ElementTable::set_rows(std::shared_ptr<const Subject> subject, std::vector<ElementId> rows) {
    beginResetModel();
    subject_ = std::move(subject);
    rows_ = std::move(rows);
    endResetModel();
}

QVariant ElementTable::data(const QModelIndex& index, int role) const {
    if (index.isValid() && role == Qt::DisplayRole) {
        return to_qt(columns_[index.column()].text(*subject_, rows_[index.row()]));
    }
    return index.isValid() && role == Qt::TextAlignmentRole ? headerData(index.column(), Qt::Horizontal, role)
                                                            : QVariant();
}

QVariant ElementTable::headerData(int section, Qt::Orientation orientation, int role) const {
    if (orientation != Qt::Horizontal || section < 0 || section >= columnCount()) {
        return {};
    }
    if (role == Qt::TextAlignmentRole) {
        return static_cast<int>(Qt::AlignVCenter | (columns_[section].number ? Qt::AlignRight : Qt::AlignLeft));
    }
    return role == Qt::DisplayRole ? columns_[section].title : QVariant();
}

void ElementTable::sort(int column, Qt::SortOrder order) {
    if (column < 0) {
        return;
    }
    const Column& by = columns_[column];
    std::vector<std::tuple<double, std::string, ElementId>> keyed;
    for (const ElementId id : rows_) {
        if (by.number) {
            keyed.emplace_back(by.number(*subject_, id), "", id);
        } else {
            keyed.emplace_back(0, by.text(*subject_, id), id);
        }
    }
    std::ranges::sort(keyed);
    if (order == Qt::DescendingOrder) {
        std::ranges::reverse(keyed);
    }
    beginResetModel();
    std::ranges::transform(keyed, rows_.begin(), [](const auto& key) { return std::get<2>(key); });
    endResetModel();
}

ElementList::ElementList(Session& session, std::vector<ElementTable::Column> columns, QWidget* parent)
    : QTreeView(parent), session_(session), table_(new ElementTable(std::move(columns), this)) {
    QTreeView::setModel(table_);
    setRootIsDecorated(false);
    style_as_table(*this);
    // Among many columns, a stretched first one would be squeezed to nothing.
    const bool is_wide = header()->count() > 2;
    header()->setStretchLastSection(is_wide);
    header()->setSectionResizeMode(0, is_wide ? QHeaderView::Interactive : QHeaderView::Stretch);
    header()->resizeSection(0, fontMetrics().averageCharWidth() * 24);
    const auto go = [this](const QModelIndex& index) {
        if (index.isValid() && !is_following_) {
            session_.go_to(table_->rows()[index.row()]);
        }
    };
    connect(selectionModel(), &QItemSelectionModel::selectionChanged, this,
            [this, go] { go(selectedIndexes().value(0)); });
    connect(this, &QTreeView::clicked, this, go);
    connect(&session, &Session::selection_changed, this, &ElementList::follow_selection);
}

void ElementList::follow_selection() {
    const auto row = std::ranges::find(table_->rows(), session_.selection()) - table_->rows().begin();
    is_following_ = true;
    setCurrentIndex(table_->index(static_cast<int>(row), 0));
    is_following_ = false;
}

void ElementList::set_placeholder(const QString& text) {
    placeholder_ = text;
    viewport()->update();
}

void ElementList::paintEvent(QPaintEvent* event) {
    QTreeView::paintEvent(event);
    if (table_->rows().empty()) {
        paint_placeholder(*viewport(), placeholder_);
    }
}

std::string file_and_line(const Frame& frame) {
    const std::string place = to_string(frame);
    return printable(place.substr(place.find_last_of("/\\") + 1));
}

void style_as_table(QTreeView& view) {
    view.setUniformRowHeights(true);
    view.setFrameShape(QFrame::NoFrame);
    view.setStyleSheet(
        "::item { border: 0; padding: 2px 12px 2px 3px; }"
        "::item:selected { background: palette(highlight); color: palette(text); }");
    view.header()->setResizeContentsPrecision(60);
    view.header()->setSectionResizeMode(QHeaderView::ResizeToContents);
}

void paint_placeholder(QWidget& widget, const QString& text) {
    QPainter painter(&widget);
    painter.setPen(widget.palette().color(QPalette::PlaceholderText));
    painter.drawText(widget.rect().adjusted(12, 0, -12, 0), Qt::AlignCenter | Qt::TextWordWrap, text);
}

}  // namespace opscope
