#pragma once

#include <QStringList>
#include <QWidget>

class QListWidget;

namespace opscope {

/// What the window shows before a graph is open: the examples and the recent files.
class StartPage : public QWidget {
    Q_OBJECT

public:
    explicit StartPage(QWidget* parent = nullptr);

    /// Paths that Session::open takes.
    static QStringList examples();
    void set_recent_files(const QStringList& paths);

signals:
    void file_chosen(const QString& path);
    void browse_requested();

private:
    QListWidget* make_list(const QString& name);

    QListWidget* recent_;
};

}  // namespace opscope
