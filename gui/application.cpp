#include "gui/application.h"

#include <QApplication>
#include <QFile>
#include <array>
#include <clocale>

#include "gui/main_window.h"

namespace opscope {
namespace {

constexpr const char* kNoDisplay =
    "there is no display to open a window on; the other commands need none, and `opscope --help` lists them";

/// Qt aborts when it cannot reach the display.
void explain_missing_display(QtMsgType type, const QMessageLogContext& /*context*/, const QString& text) {
    if (type == QtFatalMsg) {
        std::fprintf(stderr, "opscope: error: %s\n", kNoDisplay);
        std::_Exit(2);
    }
    std::fprintf(stderr, "%s\n", qPrintable(text));
}

}  // namespace

int run_window(const WindowRequest& request) {
    if (qEnvironmentVariableIsEmpty("DISPLAY") && qEnvironmentVariableIsEmpty("WAYLAND_DISPLAY") &&
        qEnvironmentVariableIsEmpty("QT_QPA_PLATFORM")) {
        throw InputError(kNoDisplay);
    }
    std::string name = "opscope";
    std::array<char*, 2> words{name.data(), nullptr};
    int count = 1;
    const QtMessageHandler usual = qInstallMessageHandler(explain_missing_display);
    const QApplication application(count, words.data());
    qInstallMessageHandler(usual);
    std::setlocale(LC_NUMERIC, "C");
    QApplication::setOrganizationName("opscope");
    QApplication::setApplicationVersion(QString::fromStdString(request.version));
    QApplication::setDesktopFileName("opscope");
    QApplication::setStyle("Fusion");

    MainWindow window(request.load);
    Session& session = window.session();
    const auto then = [&] {
        if (!request.compare_with.empty()) {
            session.compare_with(QFile::decodeName(request.compare_with.c_str()));
        } else if (!request.profile.empty()) {
            session.open_profile(QFile::decodeName(request.profile.c_str()));
        }
    };
    QObject::connect(&session, &Session::opened, &window, then, Qt::SingleShotConnection);
    if (!request.file.empty()) {
        session.open(QFile::decodeName(request.file.c_str()));
    }
    window.show();
    return QApplication::exec();
}

}  // namespace opscope
