#include <QImage>
#include <QTemporaryDir>
#include <QTest>

#include "tests/support/layouts.h"
#include "tests/support/pictures.h"
#include "tests/support/program.h"

using namespace opscope;
using namespace opscope::testing;

class RenderTest : public QObject {
    Q_OBJECT

    QTemporaryDir folder_;

    Outcome render(const QString& words) { return run_opscope(("render " + words).split(' '), folder_.path()); }
    QByteArray bytes_of(const QString& name) { return read_bytes(folder_.filePath(name)); }

private slots:
    void initTestCase() {
        save_model(nested_model(), folder_.filePath("small.yaml"));
        save_model(training_model(2000), folder_.filePath("large.yaml"));
    }

    void writes_each_format_without_a_display() {
        for (const auto& [name, start] : {std::pair("a.png", "\x89PNG"), std::pair("a.pdf", "%PDF"),
                                          std::pair("a.SVG", "<?xml"), std::pair("a.dot", "digraph")}) {
            const Outcome outcome = render(QString("small.yaml -o ") + name);
            QCOMPARE(outcome.err, "");
            QVERIFY2(bytes_of(name).startsWith(start), name);
        }
    }

    void the_same_input_gives_the_same_bytes() {
        render("large.yaml -o first.svg");
        render("large.yaml -o second.svg");
        QVERIFY(bytes_of("first.svg").size() > 1000 && bytes_of("first.svg") == bytes_of("second.svg"));
    }

    void depth_and_focus_choose_what_is_shown() {
        QVERIFY(render("small.yaml -o -").out.contains("tanh"));
        QVERIFY(!render("small.yaml -o - --depth 0").out.contains("tanh"));
        QCOMPARE(render("large.yaml -o - --focus 20 --radius 1").out.count("apply_op"), 4);
        QVERIFY(render("small.yaml -o - --focus 1/0").out.contains("tanh"));
    }

    void a_huge_picture_is_bounded_and_comes_with_advice() {
        const Outcome outcome = render("large.yaml -o large.png");
        QCOMPARE(outcome.exit_code, 0);
        QVERIFY(outcome.err.contains("--focus"));
        QCOMPARE(QImage(folder_.filePath("large.png")).height(), 8192);
    }

    void refuses_bad_flags_data() {
        QTest::addColumn<QString>("words");
        QTest::addColumn<QString>("complaint");
        QTest::newRow("extension") << "-o a.gif"
                                   << ".png";
        QTest::newRow("depth") << "-o a.svg --depth deep"
                               << "--depth";
        QTest::newRow("focus") << "-o a.svg --focus 99"
                               << "'99'";
        QTest::newRow("no times") << "-o a.svg --color time"
                                  << "--run";
    }

    void refuses_bad_flags() {
        QFETCH(QString, words);
        QFETCH(QString, complaint);
        const Outcome outcome = render("small.yaml " + words);
        QCOMPARE(outcome.exit_code, 2);
        QVERIFY2(outcome.err.contains(complaint), qPrintable(outcome.err));
    }

    void the_window_says_that_it_needs_a_display() {
        const Outcome outcome = run_opscope({"small.yaml"}, folder_.path());
        QCOMPARE(outcome.exit_code, 2);
        QVERIFY(outcome.err.contains("no display"));
    }
};

QTEST_GUILESS_MAIN(RenderTest)
#include "render_test.moc"
