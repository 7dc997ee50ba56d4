#include "gui/compare_dialog.h"

#include <QComboBox>
#include <QFormLayout>
#include <QLineEdit>
#include <QPushButton>

#include "gui/qt_canvas.h"

namespace opscope {
namespace {

/// The rows of the chooser. The precisions follow these.
constexpr int kGraphRow = 0;
constexpr int kValuesRow = 1;

}  // namespace

CompareDialog::CompareDialog(QWidget* parent) : RunDialog(parent), kind_(new QComboBox), file_(new QLineEdit) {
    setWindowTitle(tr("Compare numbers"));
    kind_->setObjectName("against");
    kind_->addItem(tr("Another graph"));
    kind_->addItem(tr("Values from its framework (.npz)"));
    for (const DType dtype : {DType::Float16, DType::BFloat16, DType::Float32, DType::Float64}) {
        kind_->addItem(tr("Itself in %1").arg(to_qt(std::string(dtype_name(dtype)))), static_cast<int>(dtype));
    }
    file_->setObjectName("other");
    form().insertRow(0, tr("&Against"), kind_);
    form().insertRow(1, tr("File"), file_row(file_, tr("Compare with"), tr("All files (*)")));
    connect(kind_, &QComboBox::currentIndexChanged, this, &CompareDialog::update_fields);
    connect(file_, &QLineEdit::textChanged, this, &CompareDialog::update_fields);
    update_fields();
}

void CompareDialog::update_fields() {
    const bool needs_file = kind_->currentIndex() <= kValuesRow;
    form().setRowVisible(1, needs_file);
    run_button().setEnabled(!needs_file || !file_->text().trimmed().isEmpty());
}

void CompareDialog::suggest_graph(const QString& path) {
    kind_->setCurrentIndex(kGraphRow);
    file_->setText(path);
}

OtherSide CompareDialog::other_side() const {
    switch (kind_->currentIndex()) {
        case kGraphRow: return {.graph = file_->text().trimmed()};
        case kValuesRow: return {.values = file_->text().trimmed()};
        default: return {.precision = static_cast<DType>(kind_->currentData().toInt())};
    }
}

}  // namespace opscope
