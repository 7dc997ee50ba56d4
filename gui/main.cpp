// The program opscope-window, which `opscope view` starts once it has checked the flags.

#include <QApplication>
#include <QCommandLineParser>
#include <QFile>
#include <array>
#include <clocale>
#include <span>

#include "app/version.h"
#include "base/environment.h"
#include "base/terminal.h"
#include "base/text.h"
#include "gui/main_window.h"

namespace opscope {
namespace {

constexpr const char* kNoDisplay =
    "there is no display to open a window on; the other commands need none, and `opscope --help` lists them";
constexpr const char* kUsage = "opscope-window is started by `opscope view`; see `opscope view --help`";

struct Request {
    QString file;  ///< empty for the start page
    QString profile;
    QString compare_with;
    Limits limits;
};

Request parse_request(const QStringList& words) {
    Request request;
    const std::array limits{std::pair("max-nesting", &request.limits.nesting),
                            std::pair("max-nodes", &request.limits.nodes),
                            std::pair("max-unpacked", &request.limits.unpacked_bytes)};
    QCommandLineParser parser;
    parser.addOption({"profile", "", "PATH"});
    parser.addOption({"compare-with", "", "OLD"});
    for (const auto& [flag, limit] : limits) {
        parser.addOption({flag, "", "N", QString::number(*limit)});
    }
    if (!parser.parse(words) || parser.positionalArguments().size() > 1) {
        throw InputError(kUsage);
    }
    for (const auto& [flag, limit] : limits) {
        *limit = parse_integer(parser.value(flag).toStdString()).value_or(-1);
        if (*limit < 0) {
            throw InputError(kUsage);
        }
    }
    request.file = parser.positionalArguments().value(0);
    request.profile = parser.value("profile");
    request.compare_with = parser.value("compare-with");
    return request;
}

/// Qt aborts when it cannot reach the display.
void explain_missing_display(QtMsgType type, const QMessageLogContext& /*context*/, const QString& text) {
    if (type == QtFatalMsg) {
        print_error(kNoDisplay);
        std::_Exit(2);
    }
    print_note(text.toStdString());
}

int show_window(const Request& request) {
    if (!environment_variable("DISPLAY") && !environment_variable("WAYLAND_DISPLAY") &&
        !environment_variable("QT_QPA_PLATFORM")) {
        throw InputError(kNoDisplay);
    }
    // Qt would take a file named "-style" for a flag of its own, so it is given no arguments.
    std::string name = "opscope";
    std::array<char*, 2> words{name.data(), nullptr};
    int count = 1;
    const QtMessageHandler usual = qInstallMessageHandler(explain_missing_display);
    const QApplication application(count, words.data());
    qInstallMessageHandler(usual);
    std::setlocale(LC_NUMERIC, "C");
    QApplication::setOrganizationName("opscope");
    QApplication::setApplicationVersion(QString::fromStdString(std::string(version())));
    QApplication::setDesktopFileName("opscope");
    QApplication::setStyle("Fusion");

    MainWindow window({.limits = request.limits});
    Session& session = window.session();
    const auto once_open = [&] {
        if (!request.compare_with.isEmpty()) {
            session.compare_with(request.compare_with);
        } else if (!request.profile.isEmpty()) {
            session.open_profile(request.profile);
        }
    };
    QObject::connect(&session, &Session::opened, &window, once_open, Qt::SingleShotConnection);
    if (!request.file.isEmpty()) {
        session.open(request.file);
    }
    window.show();
    return QApplication::exec();
}

}  // namespace
}  // namespace opscope

int main(int argc, char** argv) {
    QStringList words;
    for (const char* word : std::span(argv, argc)) {
        words << QFile::decodeName(word);
    }
    return opscope::run_main([&] { return opscope::show_window(opscope::parse_request(words)); });
}
