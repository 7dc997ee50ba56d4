#include "gui/panels/time_table.h"

#include <QHeaderView>
#include <algorithm>

#include "base/text.h"
#include "gui/panels/element_table.h"
#include "gui/qt_canvas.h"

namespace opscope {

/// An index's internal id is that of its row. The whole call has no index.
class TimeRows : public QAbstractItemModel {
public:
    using QAbstractItemModel::QAbstractItemModel;

    void set_tree(std::shared_ptr<const TimeTree> tree) {
        beginResetModel();
        tree_ = std::move(tree);
        places_.assign(tree_ ? tree_->size() : 0, 0);
        for (std::size_t id = 0; id < places_.size(); ++id) {
            int place = 0;
            for (const std::uint32_t child : (*tree_)[id].children) {
                places_[child] = place++;
            }
        }
        endResetModel();
    }

    const TimeRow& row_at(const QModelIndex& index) const { return (*tree_)[index.isValid() ? index.internalId() : 0]; }
    double percent_at(const QModelIndex& index) const {
        return tree_->front().seconds > 0 ? 100 * row_at(index).seconds / tree_->front().seconds : 0;
    }

    QModelIndex index(int row, int column, const QModelIndex& parent) const override {
        return hasIndex(row, column, parent) ? createIndex(row, column, row_at(parent).children[row]) : QModelIndex();
    }
    QModelIndex parent(const QModelIndex& child) const override {
        const std::uint32_t id = child.isValid() ? row_at(child).parent : 0;
        return id == 0 ? QModelIndex() : createIndex(places_[id], 0, id);
    }
    int rowCount(const QModelIndex& parent) const override {
        return tree_ && parent.column() <= 0 ? static_cast<int>(row_at(parent).children.size()) : 0;
    }
    int columnCount(const QModelIndex& /*parent*/) const override { return kColumnCount; }

    QVariant data(const QModelIndex& index, int role) const override {
        if (!index.isValid()) {
            return {};
        }
        if (role != Qt::DisplayRole) {
            return headerData(index.column(), Qt::Horizontal, role);
        }
        const TimeRow& row = row_at(index);
        switch (index.column()) {
            case kName: return to_qt(row.label);
            case kTime: return to_qt(format_seconds(row.seconds));
            case kShare: return QString::number(percent_at(index), 'f', 1) + '%';
            case kNodes: return row.nodes > 0 ? to_qt(format_count(row.nodes)) : QString();
            default: return to_qt(row.remark);
        }
    }

    QVariant headerData(int section, Qt::Orientation /*orientation*/, int role) const override {
        if (role == Qt::TextAlignmentRole) {
            const bool is_text = section == kName || section == kRemark;
            return static_cast<int>(Qt::AlignVCenter | (is_text ? Qt::AlignLeft : Qt::AlignRight));
        }
        const QStringList titles{tr("Name"), tr("Time"), tr("Share"), tr("Timed nodes")};
        return role == Qt::DisplayRole ? titles.value(section) : QVariant();
    }

private:
    enum Column : std::uint8_t { kName, kTime, kShare, kNodes, kRemark, kColumnCount };

    std::shared_ptr<const TimeTree> tree_;
    std::vector<int> places_;  ///< of each row among its siblings
};

TimeTable::TimeTable(Session& session, QWidget* parent) : QTreeView(parent), rows_(new TimeRows(this)) {
    setObjectName("times");
    QTreeView::setModel(rows_);
    style_as_table(*this);
    setIndentation(14);
    setTextElideMode(Qt::ElideMiddle);
    header()->setSectionResizeMode(0, QHeaderView::Interactive);
    header()->resizeSection(0, fontMetrics().averageCharWidth() * 36);
    connect(selectionModel(), &QItemSelectionModel::selectionChanged, this, [this, &session] {
        if (const QModelIndex index = selectedIndexes().value(0); index.isValid()) {
            session.go_to(rows_->row_at(index).element);
        }
    });
}

void TimeTable::set_tree(std::shared_ptr<const TimeTree> tree, bool unfolds) {
    rows_->set_tree(std::move(tree));
    if (unfolds) {
        unfold_slow_rows({});
    }
}

void TimeTable::unfold_slow_rows(const QModelIndex& parent) {
    constexpr double kSlowPercent = 40;
    for (int row = 0; row < rows_->rowCount(parent); ++row) {
        const QModelIndex index = rows_->index(row, 0, parent);
        if (rows_->percent_at(index) < kSlowPercent) {
            return;
        }
        expand(index);
        unfold_slow_rows(index);
    }
}

}  // namespace opscope
