#pragma once

#include "gui/run_dialog.h"
#include "gui/session.h"

namespace opscope {

/// Asks what to compare the open graph's numbers with, besides all that a run needs.
class CompareDialog : public RunDialog {
    Q_OBJECT

public:
    explicit CompareDialog(QWidget* parent);

    void suggest_graph(const QString& path);
    OtherSide other_side() const;

private:
    void update_fields();

    QComboBox* kind_;
    QLineEdit* file_;
};

}  // namespace opscope
