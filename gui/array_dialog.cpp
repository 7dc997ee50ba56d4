#include "gui/array_dialog.h"

#include <QAbstractTableModel>
#include <QDialog>
#include <QHeaderView>
#include <QLabel>
#include <QTableView>
#include <QVBoxLayout>
#include <algorithm>

#include "base/text.h"
#include "graph/narrow_types.h"
#include "gui/qt_canvas.h"

namespace opscope {
namespace {

/// Cells are made when they are shown, but a view keeps a few bytes for each row and column.
constexpr std::int64_t kMostLines = 1'000'000;

class ArrayCells : public QAbstractTableModel {
public:
    /// A vector is one column.
    ArrayCells(Array array, QObject* parent)
        : QAbstractTableModel(parent),
          array_(std::move(array)),
          row_axes_(array_.shape().size() > 1 ? array_.shape().size() - 1 : array_.shape().size()),
          columns_(array_.shape().size() > 1 ? std::max<std::int64_t>(array_.shape().back(), 1) : 1),
          rows_(array_.size() / columns_) {}

    bool is_cut() const { return std::max(rows_, columns_) > kMostLines; }

    int rowCount(const QModelIndex& parent) const override {
        return parent.isValid() ? 0 : static_cast<int>(std::min(rows_, kMostLines));
    }
    int columnCount(const QModelIndex& parent) const override {
        return parent.isValid() ? 0 : static_cast<int>(std::min(columns_, kMostLines));
    }

    QVariant data(const QModelIndex& index, int role) const override {
        const std::int64_t element = index.row() * columns_ + index.column();
        switch (index.isValid() ? role : -1) {
            case Qt::DisplayRole: return to_qt(array_.brief_text(element));
            case Qt::ToolTipRole: return to_qt(array_.element_text(element));
            case Qt::TextAlignmentRole: return static_cast<int>(Qt::AlignVCenter | Qt::AlignRight);
            default: return {};
        }
    }

    QVariant headerData(int section, Qt::Orientation orientation, int role) const override {
        if (role != Qt::DisplayRole) {
            return {};
        }
        if (orientation == Qt::Horizontal) {
            return array_.shape().size() > 1 ? QString::number(section) : QString();
        }
        QStringList indices;
        std::int64_t rest = section;
        for (std::size_t axis = row_axes_; axis-- > 0;) {
            indices.prepend(QString::number(rest % array_.shape()[axis]));
            rest /= array_.shape()[axis];
        }
        return indices.join(", ");
    }

private:
    Array array_;
    std::size_t row_axes_;
    std::int64_t columns_;
    std::int64_t rows_;
};

}  // namespace

void show_elements(QWidget* parent, const QString& name, const Array& array) {
    auto* dialog = new QDialog(parent);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setWindowTitle(name);
    auto* cells = new ArrayCells(widened(array), dialog);
    auto* table = new QTableView;
    table->setObjectName("elements");
    table->setModel(cells);
    table->horizontalHeader()->setDefaultSectionSize(table->fontMetrics().horizontalAdvance("-0.000000000") + 12);
    table->horizontalHeader()->setDefaultAlignment(Qt::AlignVCenter | Qt::AlignRight);
    table->verticalHeader()->setDefaultSectionSize(table->fontMetrics().height() + 6);
    const QString cut =
        QDialog::tr(". Only the first %1 rows and columns are shown.").arg(to_qt(format_count(kMostLines)));
    auto* column = new QVBoxLayout(dialog);
    column->addWidget(new QLabel(to_qt(to_string(array.type())) + (cells->is_cut() ? cut : QString())));
    column->addWidget(table);
    dialog->resize(860, 520);
    dialog->show();
}

}  // namespace opscope
