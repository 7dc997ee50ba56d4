#include <QDir>
#include <QTemporaryDir>

#include "tests/support/checks.h"
#include "tests/support/paths.h"
#include "tests/support/program.h"

using namespace opscope::testing;

/// What describes the program must keep up with it.
class ReferenceTest : public QObject {
    Q_OBJECT

    static QString page(const char* name) {
        return QString::fromUtf8(read_bytes(QString::fromStdString(source_path(name))));
    }

private slots:
    void the_page_of_commands_is_current() {
        QVERIFY2(run_opscope({"manual", "--format", "markdown"}).out == page("docs/commands.md"),
                 "run: build/opscope manual --format markdown > docs/commands.md");
    }

    void every_rule_has_its_section() {
        const QStringList lines = run_opscope({"rules"}).out.split('\n', Qt::SkipEmptyParts);
        QVERIFY(lines.size() >= 8);
        for (const QString& line : lines) {
            VERIFY_CONTAINS(page("docs/rules.md").toStdString(), "## " + line.section(' ', 0, 0).toStdString() + "\n");
        }
    }

    void the_formats_example_loads() {
        const Outcome done =
            run_opscope({"run", "-", "--calls", "1"}, {},
                        page("docs/yaml-format.md").section("```yaml\n", 1).section("```", 0, 0).toUtf8());
        QVERIFY2(done.exit_code == 0, qPrintable(done.err));
    }

    void bash_completes_data() {
        QTest::addColumn<QString>("typed");
        QTest::addColumn<QString>("offered");
        QTest::newRow("command") << "che"
                                 << "check";
        QTest::newRow("flag") << "check model.pkl --fail"
                              << "--fail-on";
        QTest::newRow("choice") << "diff a b --format s"
                                << "sarif";
        QTest::newRow("file") << "check mod"
                              << "";
    }

    void bash_completes() {
        QFETCH(QString, typed);
        QFETCH(QString, offered);
        const QString script = run_opscope({"completion", "bash"}).out + "COMP_WORDS=(opscope " + typed +
                               R"(); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _opscope; echo "${COMPREPLY[*]}")";
        QCOMPARE(run_program("bash", {"-c", script}).out.trimmed(), offered);
    }

    void the_build_refuses_an_include_that_points_the_wrong_way() {
        const QTemporaryDir tree;
        QDir(tree.path()).mkdir("analysis");
        const QStringList words{"-DROOT=" + tree.path(), "-P",
                                QString::fromStdString(source_path("cmake/CheckIncludes.cmake"))};
        for (const auto& [include, allowed] :
             {std::pair("\"graph/model.h\"", true), {"\"exec/run.h\"", false}, {"<QString>", false}}) {
            write_bytes(tree.filePath("analysis/a.cpp"), QByteArray("#include ") + include + "\n");
            QCOMPARE(run_program("cmake", words).exit_code == 0, allowed);
        }
        QDir(tree.path()).rename("analysis", "cli");
        write_bytes(tree.filePath("cli/a.cpp"), "#include \"gui/session.h\"\n");
        VERIFY_CONTAINS(run_program("cmake", words).err.toStdString(), "gui/session.h");
    }
};

QTEST_GUILESS_MAIN(ReferenceTest)
#include "reference_test.moc"
