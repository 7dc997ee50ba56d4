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

#include "graph/text.h"
#include "gui/qt_canvas.h"

namespace opscope {
namespace {

std::vector<ShapeRequest> shapes_to_ask(const Model& model) {
    try {
        return missing_shapes(model);
    } catch (const std::runtime_error&) {
        return {};  // the run itself will explain
    }
}

}  // namespace

RunDialog::RunDialog(const Model& model, QWidget* parent)
    : QDialog(parent),
      device_(new QComboBox),
      inputs_(new QLineEdit),
      check_nan_(new QCheckBox(tr("Stop at the first &NaN or infinity"))) {
    setWindowTitle(tr("Run"));
    setMinimumWidth(460);
    device_->setObjectName("device");
    device_->setEditable(true);
    device_->addItems({"cpu", "cuda", "opencl"});
    inputs_->setObjectName("inputs");
    inputs_->setPlaceholderText(tr("Generated, unless an .npz gives them"));
    inputs_->setClearButtonEnabled(true);
    auto* browse = new QPushButton(tr("&Browse…"));
    browse->setAutoDefault(false);
    connect(browse, &QPushButton::clicked, this, [this] {
        const QString path = QFileDialog::getOpenFileName(this, tr("Inputs"), {}, tr("NumPy arrays (*.npz *.npy)"));
        inputs_->setText(path.isEmpty() ? inputs_->text() : path);
    });
    auto* file_row = new QHBoxLayout;
    file_row->addWidget(inputs_);
    file_row->addWidget(browse);

    auto* form = new QFormLayout(this);
    form->addRow(tr("&Device"), device_);
    form->addRow(tr("Inputs"), file_row);
    add_shape_fields(model, *form);
    form->addRow(check_nan_);
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
    buttons->addButton(tr("&Run"), QDialogButtonBox::AcceptRole)->setDefault(true);
    connect(buttons, &QDialogButtonBox::accepted, this, &QDialog::accept);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    form->addRow(buttons);
}

void RunDialog::add_shape_fields(const Model& model, QFormLayout& form) {
    const std::vector<ShapeRequest> requests = shapes_to_ask(model);
    if (requests.empty()) {
        return;
    }
    auto* page = new QWidget;
    auto* rows = new QFormLayout(page);
    rows->setContentsMargins(0, 0, 0, 0);
    for (const ShapeRequest& request : requests) {
        auto* field =
            new QLineEdit(to_qt(join(request.example, ", ", [](std::int64_t size) { return std::to_string(size); })));
        field->setObjectName("shape " + to_qt(request.name));
        field->setValidator(
            new QRegularExpressionValidator(QRegularExpression(R"((\d{1,12}[,x ] *)*\d{0,12})"), field));
        auto* label =
            new QLabel(to_qt(shorten(printable(request.name), 32) + "  " + printable(to_string(request.type))));
        label->setTextFormat(Qt::PlainText);
        rows->addRow(label, field);
        shapes_.emplace_back(request.name, field);
    }
    auto* scroller = new QScrollArea;
    scroller->setFrameShape(QFrame::NoFrame);
    scroller->setWidgetResizable(true);
    scroller->setWidget(page);
    scroller->setFixedHeight(std::min(page->sizeHint().height(), 280));
    form.addRow(tr("Shapes"), scroller);
    // With a file, the suggested shapes would contradict its arrays.
    connect(inputs_, &QLineEdit::textChanged, page, [page](const QString& path) { page->setEnabled(path.isEmpty()); });
}

RunOptions RunDialog::options() const {
    RunOptions options{.device = device_->currentText().trimmed().toStdString(), .check_nan = check_nan_->isChecked()};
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
