#pragma once

#include "gui/run_dialog.h"
#include "gui/session.h"

namespace opscope {

/// Asks what to repair and where to save it, besides all that the proof's runs need.
class FixDialog : public RunDialog {
    Q_OBJECT

public:
    explicit FixDialog(QWidget* parent);

    /// With no finding, it offers to repair all.
    void offer(const Finding* finding, const QString& suggested_output);
    FixRequest request() const;

private:
    std::string cause_;
    QLabel* plan_;
    QCheckBox* unsafe_;
    QCheckBox* saves_;
    QLineEdit* output_;
};

/// Shows what a repair did. If it wrote a file, `open` is called when the user asks to see that.
void show_fix_report(QWidget* parent, const FixOutcome& outcome, const std::function<void(const QString&)>& open);

}  // namespace opscope
