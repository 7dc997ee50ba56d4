#include "gui/chrome.h"

#include <QApplication>
#include <QDockWidget>
#include <QFontDatabase>
#include <QHBoxLayout>
#include <QLabel>
#include <QPlainTextEdit>
#include <QProgressBar>
#include <QToolButton>
#include <algorithm>

#include "gui/qt_canvas.h"
#include "gui/wording.h"

namespace opscope {

bool desktop_is_dark() {
    return QApplication::palette().color(QPalette::Window).lightness() < 128;
}

void apply_theme(const Theme& theme) {
    const auto shade = [&](double amount) { return to_qt(mix(theme.paper, theme.faint_ink, amount)); };
    QPalette palette(shade(0.08), shade(0.07));
    for (const auto role : {QPalette::WindowText, QPalette::Text, QPalette::ButtonText, QPalette::HighlightedText}) {
        palette.setColor(role, to_qt(theme.ink));
        palette.setColor(QPalette::Disabled, role, shade(0.55));
    }
    palette.setColor(QPalette::Base, to_qt(theme.paper));
    palette.setColor(QPalette::Midlight, shade(0.22));
    palette.setColor(QPalette::Mid, shade(0.55));
    palette.setColor(QPalette::Link, to_qt(theme.accent));
    palette.setColor(QPalette::PlaceholderText, shade(0.85));
    palette.setColor(QPalette::Highlight, to_qt(mix(theme.paper, theme.accent, theme.is_dark ? 0.3 : 0.2)));
    QApplication::setPalette(palette);
    qApp->setStyleSheet(
        "QToolBar { border: 0; border-bottom: 1px solid palette(midlight); padding: 3px; spacing: 2px; }"
        "QToolBar > QToolButton { padding: 3px; }"
        "QMainWindow::separator { background: palette(midlight); width: 1px; height: 1px; }"
        "QMenu { border: 1px solid palette(midlight); }"
        "QMenu::item:selected { background: palette(highlight); }"
        "QCheckBox::indicator:unchecked { border: 1px solid palette(mid); background: palette(base); }"
        "QStatusBar { border-top: 1px solid palette(midlight); }"
        "QHeaderView::section { background: palette(base); border: 0; border-bottom: 1px solid palette(midlight);"
        "                       padding: 3px 15px 3px 6px; }"
        "QStatusBar::item { border: 0; }"
        "#breadcrumb { background: palette(base); border-bottom: 1px solid palette(midlight); padding: 4px 6px; }"
        "#search { border: 0; border-bottom: 1px solid palette(midlight); padding: 6px; }");
}

QWidget* make_title_bar(QDockWidget& dock, QWidget* controls) {
    auto* title = new QLabel(dock.windowTitle());
    title->setTextFormat(Qt::PlainText);
    title->setStyleSheet("font-weight: bold");
    title->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    QObject::connect(&dock, &QWidget::windowTitleChanged, title, &QLabel::setText);
    auto* close = new QToolButton;
    close->setText("×");
    close->setAccessibleName(QObject::tr("Close"));
    close->setAutoRaise(true);
    close->setFocusPolicy(Qt::NoFocus);
    QObject::connect(close, &QToolButton::clicked, &dock, &QWidget::close);
    auto* bar = new QWidget;
    auto* row = new QHBoxLayout(bar);
    row->setContentsMargins(10, 2, 2, 2);
    row->addWidget(title, 1);
    if (controls != nullptr) {
        row->addWidget(controls);
    }
    row->addWidget(close);
    return bar;
}

Banner::Banner(QWidget* parent) : QFrame(parent), text_(new QPlainTextEdit) {
    setObjectName("banner");
    setStyleSheet(
        "#banner { background: rgba(209, 48, 43, 30); border-left: 4px solid #d1302b; }"
        "QPlainTextEdit { background: transparent; border: 0; }");
    text_->setReadOnly(true);
    text_->setFont(QFontDatabase::systemFont(QFontDatabase::FixedFont));
    auto* close = new QToolButton;
    close->setText(tr("Close"));
    close->setAutoRaise(true);
    connect(close, &QToolButton::clicked, this, &QWidget::hide);
    auto* row = new QHBoxLayout(this);
    row->setContentsMargins(10, 4, 4, 4);
    row->addWidget(text_);
    row->addWidget(close, 0, Qt::AlignTop);
    hide();
}

void Banner::show_message(const QString& message) {
    text_->setPlainText(in_window_words(message.trimmed()));
    const auto lines = static_cast<int>(std::clamp<qsizetype>(message.count('\n') + 2, 2, 12));
    setFixedHeight(lines * text_->fontMetrics().lineSpacing() + 20);
    show();
}

BusyIndicator::BusyIndicator(QWidget* parent) : QWidget(parent), stage_(new QLabel), bar_(new QProgressBar) {
    stage_->setTextFormat(Qt::PlainText);
    bar_->setFixedSize(140, 10);
    bar_->setTextVisible(false);
    auto* cancel = new QToolButton;
    cancel->setObjectName("cancel");
    cancel->setText(tr("Cancel"));
    connect(cancel, &QToolButton::clicked, this, &BusyIndicator::cancel_requested);
    auto* row = new QHBoxLayout(this);
    row->setContentsMargins(0, 0, 0, 0);
    row->addWidget(stage_);
    row->addWidget(bar_);
    row->addWidget(cancel);
    delay_.setSingleShot(true);
    delay_.setInterval(150);
    connect(&delay_, &QTimer::timeout, this, &QWidget::show);
    hide();
}

void BusyIndicator::show_progress(const QString& stage, double fraction) {
    stage_->setText(stage + "…");
    bar_->setMaximum(fraction < 0 ? 0 : 100);
    bar_->setValue(static_cast<int>(100 * fraction));
    if (isHidden() && !delay_.isActive()) {
        delay_.start();
    }
}

void BusyIndicator::finish() {
    delay_.stop();
    hide();
}

}  // namespace opscope
