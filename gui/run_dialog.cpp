#include "gui/run_dialog.h"

#include <QCheckBox>
#include <QComboBox>
#include <QDialogButtonBox>
#include <QFileDialog>
#include <QFormLayout>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>
#include <QRegularExpressionValidator>
#include <QScrollArea>

#include "base/text.h"
#include "gui/qt_canvas.h"

namespace opscope {

RunDialog::RunDialog(QWidget* parent)
    : QDialog(parent),
      form_(new QFormLayout(this)),
      device_(new QComboBox),
      inputs_(new QLineEdit),
      scroller_(new QScrollArea),
      check_nan_(new QCheckBox(tr("Stop at the first &NaN or infinity"))) {
    setWindowTitle(tr("Run"));
    setMinimumWidth(460);
    device_->setObjectName("device");
    device_->setEditable(true);
    device_->addItems({"cpu", "cuda", "opencl"});
    inputs_->setObjectName("inputs");
    inputs_->setPlaceholderText(tr("Generated, unless an .npz gives them"));
    inputs_->setClearButtonEnabled(true);
    scroller_->setFrameShape(QFrame::NoFrame);
    scroller_->setWidgetResizable(true);

    form_->addRow(tr("&Device"), device_);
    form_->addRow(tr("Inputs"), file_row(inputs_, tr("Inputs"), tr("NumPy arrays (*.npz *.npy)")));
    form_->addRow(tr("Shapes"), scroller_);
    form_->addRow(check_nan_);
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
    run_button_ = buttons->addButton(tr("&Run"), QDialogButtonBox::AcceptRole);
    run_button_->setDefault(true);
    connect(buttons, &QDialogButtonBox::accepted, this, &QDialog::accept);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    form_->addRow(buttons);
}

QLayout* RunDialog::file_row(QLineEdit* field, const QString& title, const QString& filter) {
    auto* browse = new QPushButton(tr("&Browse…"));
    browse->setAutoDefault(false);
    connect(browse, &QPushButton::clicked, this, [=, this] {
        auto* dialog = new QFileDialog(this, title, {}, filter);
        dialog->setAttribute(Qt::WA_DeleteOnClose);
        dialog->setFileMode(QFileDialog::ExistingFile);
        connect(dialog, &QFileDialog::fileSelected, field, &QLineEdit::setText);
        dialog->open();
    });
    auto* row = new QHBoxLayout;
    row->addWidget(field);
    row->addWidget(browse);
    return row;
}

void RunDialog::ask_for(const std::vector<ShapeRequest>& requests) {
    const std::map<std::string, QLineEdit*> before = std::exchange(shapes_, {});
    auto* page = new QWidget;
    auto* rows = new QFormLayout(page);
    rows->setContentsMargins(0, 0, 0, 0);
    for (const ShapeRequest& request : requests) {
        const QString example =
            to_qt(join(request.example, ", ", [](std::int64_t size) { return std::to_string(size); }));
        // Left empty, a run guesses the sizes, and tries others if those fail.
        auto* field = new QLineEdit;
        field->setPlaceholderText(tr("Guessed, or such as %1").arg(example));
        field->setMinimumWidth(field->fontMetrics().horizontalAdvance(field->placeholderText()) + 16);
        field->setObjectName("shape " + to_qt(request.name));
        field->setValidator(
            new QRegularExpressionValidator(QRegularExpression(R"((\d{1,12}[,x ] *)*\d{0,12})"), field));
        auto* label =
            new QLabel(to_qt(shorten(printable(request.name), 32) + "  " + printable(to_string(request.type))));
        label->setTextFormat(Qt::PlainText);
        rows->addRow(label, field);
        if (const auto old = before.find(request.name); old != before.end() && old->second->isModified()) {
            field->setText(old->second->text());
            field->setModified(true);
        }
        shapes_[request.name] = field;
    }
    // With a file, the suggested shapes would contradict its arrays.
    page->setEnabled(inputs_->text().isEmpty());
    connect(inputs_, &QLineEdit::textChanged, page, [page](const QString& path) { page->setEnabled(path.isEmpty()); });
    scroller_->setWidget(page);
    scroller_->setMinimumWidth(std::min(page->sizeHint().width() + 20, 700));
    scroller_->setFixedHeight(std::min(page->sizeHint().height(), 280));
    form_->setRowVisible(scroller_, !requests.empty());
    adjustSize();
}

RunOptions RunDialog::options() const {
    RunOptions options{.device = device_->currentText().trimmed().toStdString(),
                       .check_nan = check_nan_->isChecked(),
                       .verbose = true};
    for (const auto& [name, field] : shapes_) {
        if (field->isEnabled()) {
            for (const QString& size : field->text().split(QRegularExpression("[,x ]"), Qt::SkipEmptyParts)) {
                options.shapes[name].push_back(size.toLongLong());
            }
        }
    }
    return options;
}

QString RunDialog::inputs_file() const {
    return inputs_->text().trimmed();
}

}  // namespace opscope
