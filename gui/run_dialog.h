#pragma once

#include <QDialog>
#include <vector>

#include "exec/run.h"

class QCheckBox;
class QComboBox;
class QFormLayout;
class QLineEdit;

namespace opscope {

/// Asks for the device, the inputs and the shapes of a run. It remembers its answers while it lives.
class RunDialog : public QDialog {
    Q_OBJECT

public:
    RunDialog(const Model& model, QWidget* parent);

    RunOptions options() const;
    /// The .npz of inputs, or empty.
    QString inputs_file() const;

private:
    void add_shape_fields(const Model& model, QFormLayout& form);

    QComboBox* device_;
    QLineEdit* inputs_;
    QCheckBox* check_nan_;
    std::vector<std::pair<std::string, QLineEdit*>> shapes_;
};

}  // namespace opscope
