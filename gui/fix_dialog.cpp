#include "gui/fix_dialog.h"

#include <QCheckBox>
#include <QDialogButtonBox>
#include <QFontDatabase>
#include <QFormLayout>
#include <QLabel>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QPushButton>

#include "gui/qt_canvas.h"

namespace opscope {
namespace {

QString plan_for(const Finding* finding) {
    if (finding == nullptr) {
        return FixDialog::tr("opscope will repair every finding that it can, and run the graph before and after.");
    }
    const Repair& repair = finding->repair;
    const QString plan = FixDialog::tr("%1\n\nopscope will %2, and run the graph before and after.")
                             .arg(to_qt(finding->message), to_qt(repair.action));
    return repair.is_safe() ? plan : plan + FixDialog::tr(" That is unsafe, since %1.").arg(to_qt(repair.caveat));
}

}  // namespace

FixDialog::FixDialog(QWidget* parent)
    : RunDialog(parent),
      plan_(new QLabel),
      unsafe_(new QCheckBox(tr("Allow &unsafe repairs"))),
      saves_(new QCheckBox(tr("&Save as"))),
      output_(new QLineEdit) {
    setWindowTitle(tr("Fix"));
    setMinimumWidth(560);
    run_button().setText(tr("&Repair and Prove"));
    plan_->setTextFormat(Qt::PlainText);
    plan_->setWordWrap(true);
    unsafe_->setObjectName("unsafe");
    saves_->setObjectName("saves");
    saves_->setToolTip(tr("Without this, opscope only reports what the repair would do."));
    output_->setObjectName("output");
    output_->setEnabled(false);
    connect(saves_, &QCheckBox::toggled, output_, &QLineEdit::setEnabled);
    form().insertRow(0, plan_);
    form().insertRow(1, unsafe_);
    form().insertRow(2, saves_, output_);
}

void FixDialog::offer(const Finding* finding, const QString& suggested_output) {
    cause_ = finding != nullptr ? finding->cause : "";
    plan_->setText(plan_for(finding));
    if (!output_->isModified()) {
        output_->setText(suggested_output);
    }
}

FixRequest FixDialog::request() const {
    return {.cause = cause_,
            .is_unsafe = unsafe_->isChecked(),
            .output = saves_->isChecked() ? output_->text().trimmed() : QString()};
}

void show_fix_report(QWidget* parent, const FixOutcome& outcome, const std::function<void(const QString&)>& open) {
    auto* dialog = new QDialog(parent);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setWindowTitle(FixDialog::tr("What the repair did"));
    auto* text = new QPlainTextEdit(outcome.report);
    text->setObjectName("fix report");
    text->setReadOnly(true);
    text->setFont(QFontDatabase::systemFont(QFontDatabase::FixedFont));
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Close);
    if (!outcome.written.isEmpty()) {
        buttons->addButton(FixDialog::tr("&Open the Repaired Graph"), QDialogButtonBox::AcceptRole)->setDefault(true);
        QObject::connect(dialog, &QDialog::accepted, parent, [open, path = outcome.written] { open(path); });
    }
    QObject::connect(buttons, &QDialogButtonBox::accepted, dialog, &QDialog::accept);
    QObject::connect(buttons, &QDialogButtonBox::rejected, dialog, &QDialog::reject);
    auto* column = new QVBoxLayout(dialog);
    column->addWidget(text);
    column->addWidget(buttons);
    dialog->resize(900, 440);
    dialog->open();
}

}  // namespace opscope
