// The part of MainWindow that carries out the commands which need a dialog or take a while.

#include <QApplication>
#include <QClipboard>
#include <QDir>
#include <QFileDialog>
#include <QPlainTextEdit>
#include <QSettings>
#include <QStatusBar>
#include <QTextEdit>

#include "base/file_ledger.h"
#include "base/output_file.h"
#include "base/text.h"
#include "diagram/place.h"
#include "diagram/sheet.h"
#include "gui/compare_dialog.h"
#include "gui/fix_dialog.h"
#include "gui/main_window.h"
#include "gui/qt_canvas.h"
#include "gui/run_dialog.h"
#include "gui/weight_file.h"
#include "paint/picture_file.h"

namespace opscope {
namespace {

constexpr int kMessageMilliseconds = 8000;
constexpr const char* kGraphFilter =
    "Graphs (*.pkl *.pickle *.gz *.onnx *.pt2 *.yaml *.yml *.txt *.dot);;All files (*)";

/// Read-only text leaves Ctrl+C to the window's own shortcut.
template <class TextWidget>
bool copy_selected_text() {
    auto* text = qobject_cast<TextWidget*>(QApplication::focusWidget());
    const bool has_selection = text != nullptr && text->textCursor().hasSelection();
    if (has_selection) {
        text->copy();
    }
    return has_selection;
}

std::vector<ShapeRequest> shapes_to_ask(const Model& model, const Progress& progress) {
    try {
        return missing_shapes(model, {.progress = progress});
    } catch (const std::runtime_error&) {
        return {};  // the run itself will explain
    }
}

QString stem_of_graph(const QString& path) {
    return path == "-" ? "graph" : QFileInfo(path).baseName();
}

/// Beside the original, under a name that is free. An example or a piped graph has no folder of its own.
QString name_for_repaired(const QString& path, const Model& model) {
    const QFileInfo file(path == "-" ? "graph" : path);
    const bool has_folder = file.isAbsolute() && !path.startsWith(":/");
    const QString stem = (has_folder ? file.dir() : QDir::current()).filePath(file.completeBaseName());
    const QString extension = has_folder && model.format == "onnx" ? ".onnx" : ".yaml";
    QString name = stem + ".fixed" + extension;
    for (int number = 2; QFileInfo::exists(name); ++number) {
        name = stem + ".fixed" + QString::number(number) + extension;
    }
    return name;
}

}  // namespace

void MainWindow::choose_file(const QString& title, const QString& filter,
                             const std::function<void(const QString&)>& use) {
    auto* dialog =
        new QFileDialog(this, title, QFileInfo(QSettings().value("recent").toStringList().value(0)).path(), filter);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setFileMode(QFileDialog::ExistingFile);
    connect(dialog, &QFileDialog::fileSelected, this, use);
    dialog->open();
}

void MainWindow::choose_graph() {
    choose_file(tr("Open a graph"), kGraphFilter, [this](const QString& path) { session_.open(path); });
}

void MainWindow::choose_profile() {
    choose_file(tr("Open a profile"), tr("Profiles (*.json *.gz);;All files (*)"),
                [this](const QString& path) { session_.open_profile(path); });
}

void MainWindow::choose_older_version() {
    choose_file(tr("Choose the older version"), kGraphFilter,
                [this](const QString& path) { session_.compare_with(path); });
}

/// Each filter names one extension, as "PNG (*.png)" does.
void MainWindow::choose_new_file(const QString& title, const QStringList& filters, const QString& name,
                                 const std::function<void(const QString&)>& use) {
    const auto extension_of = [](const QString& filter) { return filter.section("*.", -1).chopped(1); };
    auto* dialog = new QFileDialog(this, title, {}, filters.join(";;"));
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setAcceptMode(QFileDialog::AcceptSave);
    dialog->setDefaultSuffix(extension_of(filters.front()));
    dialog->selectFile(name + "." + dialog->defaultSuffix());
    connect(dialog, &QFileDialog::filterSelected, dialog,
            [dialog, extension_of](const QString& filter) { dialog->setDefaultSuffix(extension_of(filter)); });
    connect(dialog, &QFileDialog::fileSelected, this, use);
    dialog->open();
}

void MainWindow::choose_export() {
    choose_new_file(tr("Export the picture"),
                    {"PNG (*.png)", "SVG (*.svg)", "PDF (*.pdf)", "Web page (*.html)", "DOT (*.dot)"},
                    stem_of_graph(session_.path()), [this](const QString& path) { export_to(path); });
}

void MainWindow::save_weights(const std::vector<StoredWeight>& weights) {
    if (weights.empty()) {
        statusBar()->showMessage(tr("The file stores no arrays for the selection."), kMessageMilliseconds);
        return;
    }
    // The subject keeps the arrays alive, should the file be read again meanwhile.
    const auto save = [this, weights, owner = session_.diagram()->subject](const QString& path) {
        export_.start(tr("Saving"), [this, weights, owner, path](const Progress&) -> Task::Finish {
            const QString remark = to_qt(write_weights(QFile::encodeName(path).toStdString(), weights));
            return [this, path, remark] {
                statusBar()->showMessage(tr("Wrote %1. %2").arg(path, remark), kMessageMilliseconds);
            };
        });
    };
    const QString archive = tr("NumPy arrays by name (*.npz)");
    if (weights.size() > 1) {
        choose_new_file(tr("Save the arrays"), {archive}, stem_of_graph(session_.path()) + ".weights", save);
    } else {
        choose_new_file(tr("Save the array"), {tr("NumPy array (*.npy)"), archive, tr("Raw bytes (*.bin)")},
                        to_qt(weight_file_stem(weights.front())), save);
    }
}

void MainWindow::copy_name() {
    const Hierarchy& hierarchy = session_.subject().hierarchy();
    const std::optional<EdgeContents>& edge = session_.edge();
    const QString name =
        to_qt(printable(edge ? edge_name(hierarchy, *edge) : own_name(hierarchy, session_.selection())));
    QApplication::clipboard()->setText(name);
    statusBar()->showMessage(tr("Copied %1").arg(name), kMessageMilliseconds);
}

void MainWindow::export_to(const QString& path) {
    const auto work = [this, path, diagram = session_.diagram()](const Progress& progress) -> Task::Finish {
        const std::string name = QFile::encodeName(path).toStdString();
        refuse_if_input(name, "the picture");
        const std::string bytes = picture_bytes(*diagram, picture_format(name));
        progress.throw_if_stopped();
        write_file(name, bytes);
        return [this, path, diagram] { tell_of_picture(tr("Wrote %1.").arg(path), *diagram); };
    };
    export_.start(tr("Exporting"), work);
}

void MainWindow::copy() {
    if (copy_selected_text<QTextEdit>() || copy_selected_text<QPlainTextEdit>()) {
        return;
    }
    copy_.start(tr("Copying"), [this, diagram = session_.diagram()](const Progress&) -> Task::Finish {
        const std::string png = picture_bytes(*diagram, PictureFormat::Png);
        return [this, diagram, image = QImage::fromData(QByteArray::fromStdString(png))] {
            QApplication::clipboard()->setImage(image);
            tell_of_picture(tr("Copied the picture."), *diagram);
        };
    });
}

void MainWindow::tell_of_picture(const QString& done, const Diagram& diagram) {
    const QString advice = tr(" It is too large to read at a glance; fold or isolate a part.");
    statusBar()->showMessage(legibility_advice(diagram).empty() ? done : done + advice, kMessageMilliseconds);
}

void MainWindow::ask_to_run() {
    if (run_dialog_ == nullptr) {
        run_dialog_ = new RunDialog(this);
        connect(run_dialog_, &QDialog::accepted, this,
                [this] { session_.run(run_dialog_->options(), run_dialog_->inputs_file()); });
    }
    open_run_dialog(run_dialog_);
}

void MainWindow::ask_to_compare_numbers() {
    if (compare_dialog_ == nullptr) {
        compare_dialog_ = new CompareDialog(this);
        connect(compare_dialog_, &QDialog::accepted, this, [this] {
            session_.compare_numbers(compare_dialog_->other_side(), compare_dialog_->options(),
                                     compare_dialog_->inputs_file());
        });
    }
    if (session_.is_comparing()) {
        compare_dialog_->suggest_graph(session_.older_path());
    }
    open_run_dialog(compare_dialog_);
}

void MainWindow::ask_to_fix(const Finding* finding) {
    if (fix_dialog_ == nullptr) {
        fix_dialog_ = new FixDialog(this);
        connect(fix_dialog_, &QDialog::accepted, this,
                [this] { session_.fix(fix_dialog_->request(), fix_dialog_->options(), fix_dialog_->inputs_file()); });
    }
    fix_dialog_->offer(finding, name_for_repaired(session_.path(), session_.open_subject()->model()));
    open_run_dialog(fix_dialog_);
}

void MainWindow::open_run_dialog(RunDialog* dialog) {
    const auto work = [dialog, subject = session_.open_subject()](const Progress& progress) -> Task::Finish {
        return [dialog, requests = shapes_to_ask(subject->model(), progress)] {
            dialog->ask_for(requests);
            dialog->open();
        };
    };
    shapes_.start(tr("Working out shapes"), work);
}

}  // namespace opscope
