#pragma once

#include <QAbstractTableModel>
#include <QTreeView>
#include <functional>
#include <vector>

#include "gui/session.h"

namespace opscope {

/// Rows of elements. Cells are made when they are shown, so 100,000 rows cost nothing.
class ElementTable : public QAbstractTableModel {
public:
    struct Column {
        QString title;
        std::function<std::string(const Subject&, ElementId)> text;
        /// A column with this sorts by it, and is set flush right.
        std::function<double(const Subject&, ElementId)> number;
    };

    ElementTable(std::vector<Column> columns, QObject* parent)
        : QAbstractTableModel(parent), columns_(std::move(columns)) {}

    static Column label_column();
    static Column id_column();

    void set_rows(std::shared_ptr<const Subject> subject, std::vector<ElementId> rows);
    const std::vector<ElementId>& rows() const { return rows_; }

    int rowCount(const QModelIndex& parent = {}) const override {
        return parent.isValid() ? 0 : static_cast<int>(rows_.size());
    }
    int columnCount(const QModelIndex& parent = {}) const override {
        return parent.isValid() ? 0 : static_cast<int>(columns_.size());
    }
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;
    void sort(int column, Qt::SortOrder order) override;

private:
    std::vector<Column> columns_;
    std::shared_ptr<const Subject> subject_;
    std::vector<ElementId> rows_;
};

/// A view of an ElementTable that shares the session's selection.
class ElementList : public QTreeView {
public:
    ElementList(Session& session, std::vector<ElementTable::Column> columns, QWidget* parent = nullptr);

    ElementTable& table() { return *table_; }
    /// Shown in place of an empty list.
    void set_placeholder(const QString& text);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    void follow_selection();

    Session& session_;
    ElementTable* table_;
    QString placeholder_;
    bool is_following_ = false;
};

/// "model.py:12", without folders. Printable.
std::string file_and_line(const Frame& frame);

/// The look that all tables share. The view must have its model.
void style_as_table(QTreeView& view);

/// Faint text in the middle of an empty panel.
void paint_placeholder(QWidget& widget, const QString& text);

}  // namespace opscope
