#pragma once

#include <QTreeView>
#include <memory>

#include "gui/session.h"
#include "reports/time_tree.h"

namespace opscope {

class TimeRows;

/// A tree of times as a table that unfolds. Choosing a row goes to what it stands for.
class TimeTable : public QTreeView {
public:
    explicit TimeTable(Session& session, QWidget* parent = nullptr);

    /// May be null. With `unfolds`, the rows that take much of the time start unfolded.
    void set_tree(std::shared_ptr<const TimeTree> tree, bool unfolds);

private:
    void unfold_slow_rows(const QModelIndex& parent);

    TimeRows* rows_;
};

}  // namespace opscope
