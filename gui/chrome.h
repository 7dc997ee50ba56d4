#pragma once

#include <QFrame>
#include <QTimer>

#include "diagram/theme.h"

class QDockWidget;
class QLabel;
class QPlainTextEdit;
class QProgressBar;

// The window's small furniture.
namespace opscope {

/// Call it before apply_theme, which replaces the desktop's palette.
bool desktop_is_dark();

/// Gives all of the application's widgets the theme's colours.
void apply_theme(const Theme& theme);

/// In place of the style's own, whose button does not follow the theme.
QWidget* make_title_bar(QDockWidget& dock, QWidget* controls = nullptr);

/// Shows an error above the graph, as plain text that can be copied.
class Banner : public QFrame {
    Q_OBJECT

public:
    explicit Banner(QWidget* parent = nullptr);
    void show_message(const QString& message);

private:
    QPlainTextEdit* text_;
};

/// The stage, a bar and Cancel. It appears only for work that takes a noticeable time.
class BusyIndicator : public QWidget {
    Q_OBJECT

public:
    explicit BusyIndicator(QWidget* parent = nullptr);
    void show_progress(const QString& stage, double fraction);
    void finish();

signals:
    void cancel_requested();

private:
    QLabel* stage_;
    QProgressBar* bar_;
    QTimer delay_;
};

}  // namespace opscope
