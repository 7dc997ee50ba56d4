#pragma once

#include <QDialog>
#include <map>
#include <vector>

#include "exec/run.h"

class QCheckBox;
class QComboBox;
class QFormLayout;
class QLabel;
class QLineEdit;
class QPushButton;
class QScrollArea;

namespace opscope {

/// Asks for the device, the inputs and the shapes of a run. It remembers its answers while it lives.
class RunDialog : public QDialog {
    Q_OBJECT

public:
    explicit RunDialog(QWidget* parent);

    /// Shows a field for each. What the user typed for an input of that name stays.
    void ask_for(const std::vector<ShapeRequest>& requests);

    RunOptions options() const;
    /// The .npz of inputs, or empty.
    QString inputs_file() const;

protected:
    QFormLayout& form() const { return *form_; }
    QPushButton& run_button() const { return *run_button_; }
    /// The field, with a button that fills it from a file dialog.
    QLayout* file_row(QLineEdit* field, const QString& title, const QString& filter);

private:
    QFormLayout* form_;
    QComboBox* device_;
    QLineEdit* inputs_;
    QScrollArea* scroller_;
    QCheckBox* check_nan_;
    QPushButton* run_button_ = nullptr;
    std::map<std::string, QLineEdit*> shapes_;
};

}  // namespace opscope
