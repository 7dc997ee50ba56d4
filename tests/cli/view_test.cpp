#include <QTemporaryDir>

#include "tests/support/checks.h"
#include "tests/support/paths.h"
#include "tests/support/pictures.h"
#include "tests/support/program.h"

using namespace opscope::testing;

/// How the command line starts the window's program.
class ViewTest : public QObject {
    Q_OBJECT

    static QString program() { return QString::fromStdString(program_path()); }

private slots:
    void the_window_says_that_it_needs_a_display() {
        const Outcome done = run_opscope({"model.onnx", "--max-unpacked", "1G", "--profile", "-p.json"});
        VERIFY_CONTAINS(done.err.toStdString(), "no display");
        QCOMPARE(done.exit_code, 2);
    }

    void the_program_beside_opscope_gets_every_flag() {
        const QTemporaryDir folder;
        QVERIFY(QFile::copy(program(), folder.filePath("opscope")));
        write_bytes(folder.filePath("opscope-window"), "#!/bin/sh\nprintf '%s|' \"$@\"\nexit 7\n");
        QFile::setPermissions(folder.filePath("opscope-window"), QFile::ReadOwner | QFile::ExeOwner);
        const Outcome started = run_program(folder.filePath("opscope"),
                                            {"new one.pkl", "--compare-with", "old.pkl", "--profile", "p.json",
                                             "--max-nesting", "3", "--max-nodes", "40", "--max-unpacked", "2K"});
        QCOMPARE(started.out,
                 "--profile|p.json|--compare-with|old.pkl|--max-nesting|3|--max-nodes|40|--max-unpacked|2048|--|"
                 "new one.pkl|");
        QCOMPARE(started.exit_code, 7);
    }

    void without_the_window_the_browser_gets_a_page() {
        const QTemporaryDir folder;
        QVERIFY(QFile::copy(program(), folder.filePath("opscope")));
        save_model(nested_model(), folder.filePath("-new.yaml"));
        save_model(nested_model("renamed"), folder.filePath("old.yaml"));
        write_bytes(folder.filePath("browser"), "#!/bin/sh\nstat -c %a \"$1\"; grep '<title>' \"$1\"\n");
        QFile::setPermissions(folder.filePath("browser"), QFile::ReadOwner | QFile::ExeOwner);
        const auto view = [&](const QString& browser, const QStringList& words) {
            return run_program("env", QStringList{"TMPDIR=.", "BROWSER=" + browser, "./opscope", "view"} + words,
                               folder.path());
        };
        const auto pages = [&] { return QDir(folder.path()).entryList({"*.html"}); };

        QCOMPARE(view("./browser", {}).exit_code, 2);
        QCOMPARE(view("./browser", {"--max-nodes", "1", "old.yaml"}).exit_code, 2);
        QVERIFY(pages().isEmpty());

        const Outcome headless = view("", {"old.yaml"});
        QCOMPARE(headless.exit_code, 0);
        QCOMPARE(pages().size(), 1);
        VERIFY_CONTAINS(headless.err.toStdString(), pages().front().toStdString());

        VERIFY_CONTAINS(view("./browser", {"--", "-new.yaml"}).out.toStdString(), "600\n<title>-new.yaml</title>");
        const Outcome review = view("./browser", {"--compare-with", "old.yaml", "--", "-new.yaml"});
        VERIFY_CONTAINS(review.out.toStdString(), "renamed");
        VERIFY_CONTAINS(review.out.toStdString(), "<title>-new.yaml</title>");
    }

    void the_window_opens_the_file() {
        const QTemporaryDir folder;
        save_model(nested_model(), folder.filePath("-shown.yaml"));
        const QString script = R"(QT_QPA_PLATFORM=offscreen XDG_CONFIG_HOME=$PWD "$0" view -- -shown.yaml &
            for attempt in $(seq 600); do grep -rhs '^recent=' opscope && break; sleep 0.1; done
            kill $!)";
        const Outcome done = run_program("bash", {"-c", script, program()}, folder.path());
        VERIFY_CONTAINS(done.out.toStdString(), "/-shown.yaml");
    }

    void only_the_window_links_qt() {
        QVERIFY(run_program("ldd", {program() + "-window"}).out.contains("libQt6Widgets"));
        const QString libraries = run_program("ldd", {program()}).out;
        QVERIFY(libraries.contains("libc.so") && !libraries.contains("libQt"));
    }
};

QTEST_GUILESS_MAIN(ViewTest)
#include "view_test.moc"
