#include <QDir>
#include <QTemporaryDir>

#include "tests/support/checks.h"
#include "tests/support/paths.h"
#include "tests/support/program.h"

using namespace opscope::testing;

class RobustnessTest : public QObject {
    Q_OBJECT

    QTemporaryDir folder_;

    /// Runs a line of shell in which $0 is opscope and $1 the example pickle.
    Outcome shell(const QString& line) {
        return run_program("bash",
                           {"-c", line, QString::fromStdString(program_path()),
                            QString::fromStdString(source_path("resources/examples/classifier.pkl"))},
                           folder_.path());
    }

    void verify_only_the_old_file_is_left(const QString& name) {
        QCOMPARE(read_bytes(folder_.filePath(name)), "old");
        QVERIFY(QDir(folder_.path()).entryList({".opscope*"}, QDir::Files | QDir::Hidden).isEmpty());
    }

private slots:
    void a_failed_write_leaves_the_old_file_whole() {
        write_bytes(folder_.filePath("out.yaml"), "old");
        const Outcome done = shell(R"(ulimit -f 1; "$0" convert "$1" -o out.yaml)");
        QCOMPARE(done.exit_code, 2);
        VERIFY_CONTAINS(done.err.toStdString(), "out.yaml: cannot write");
        verify_only_the_old_file_is_left("out.yaml");
    }

    void ctrl_c_leaves_the_old_file_whole() {
        write_bytes(folder_.filePath("out.json"), "old");
        QCOMPARE(
            shell(R"(timeout --preserve-status -s INT 1 "$0" run "$1" --calls 100000000 --profile out.json)").exit_code,
            130);
        verify_only_the_old_file_is_left("out.json");
    }

    void paths_change_nothing() {
        const Outcome done = shell(R"(
            set -e; mkdir "模型 é"; cp "$1" "模型 é/graph"; cd "模型 é"
            "$0" render graph -o plain.svg
            for locale in C C.UTF-8; do
                LC_ALL=$locale "$0" render "$PWD/graph" -o "σ.svg"
                LC_ALL=$locale "$0" render "$PWD/graph" -o "σ.png"
                cmp plain.svg "σ.svg"
            done)");
        QVERIFY2(done.exit_code == 0, qPrintable(done.err));
    }

    void a_decimal_comma_changes_nothing_data() {
        const Outcome made = shell(R"(
            set -e; mkdir locales; localedef --inputfile de_DE --charmap UTF-8 locales/de_DE.UTF-8
            "$0" convert "$1" -o graph.yaml --with-data
            "$0" run "$1" --calls 3 --profile profile.json >/dev/null
            env LOCPATH="$PWD/locales" LC_ALL=de_DE.UTF-8 printf %.1f 2)");
        QVERIFY2(made.out == "2,0", qPrintable("this needs the package `locales`: " + made.out + made.err));

        QTest::addColumn<QString>("line");
        const auto add = [](const char* name, const QString& line) { QTest::newRow(name) << line; };
        add("check", R"(for form in text json markdown sarif github; do
                            "$0" check "$1" graph.yaml -v --fail-on never --format $form; done)");
        add("convert", R"("$0" convert "$1"; "$0" convert - <<<'{opscope: 1, outputs: [c],
                          constants: {c: {type: float32, data: 1234.5}}}' | grep -F 1234.5)");
        add("run", R"("$0" run graph.yaml --seconds 0.01 --max-memory 0.5G --outputs out.npz --profile p.json >table
                      cksum out.npz; "$0" report graph.yaml --profile p.json | cmp - table
                      LC_ALL=C "$0" report graph.yaml --profile p.json | cmp - table)");
        add("report", R"(for form in text json; do "$0" report "$1" --profile profile.json --format $form; done
                         "$0" report "$1" --profile profile.json --trace -)");
        for (const QString engine : {"layered", "dot"}) {
            for (const QString format : {"dot", "svg", "png", "pdf"}) {
                // A PDF holds the time of its making.
                add(qPrintable(engine + " " + format),
                    QString(R"("$0" render "$1" --profile profile.json --layout %1 -o out.%2
                               grep -av CreationDate out.%2 | cksum)")
                        .arg(engine, format));
            }
        }
    }

    void a_decimal_comma_changes_nothing() {
        QFETCH(QString, line);
        const auto in_locale = [&](const QString& name) {
            return shell("set -eo pipefail; export LOCPATH=$PWD/locales LC_ALL=" + name + "\n" + line);
        };
        const Outcome plain = in_locale("C");
        const Outcome german = in_locale("de_DE.UTF-8");
        QVERIFY2(plain.exit_code == 0 && german.exit_code == 0, qPrintable(plain.err + german.err));
        QVERIFY(!plain.out.isEmpty());
        QCOMPARE(german.out, plain.out);
    }

    void senseless_nodes_are_errors_data() {
        QTest::addColumn<QByteArray>("node");
        QTest::newRow("arity") << QByteArray("op: Dot, in: [x], type: float32");
        QTest::newRow("axis") << QByteArray("op: Sum, in: [x], type: float32, attrs: {axis: [7]}");
        QTest::newRow("index") << QByteArray("op: Subtensor, in: [x, huge], type: float32, attrs: {idx_list: ['?']}");
        QTest::newRow("overflow") << QByteArray("op: AllocEmpty, in: [huge, huge], type: 'float32[?,?]'");
        QTest::newRow("a user's op") << QByteArray("op: Softmax, domain: mine, in: [x]");
    }

    void senseless_nodes_are_errors() {
        QFETCH(QByteArray, node);
        const Outcome done =
            run_opscope({"run", "-"}, {},
                        "opscope: 1\ninputs: {x: 'float32[3]'}\nconstants: {huge: {type: int64, data: 1000000000000}}\n"
                        "outputs: [y]\nnodes: [{out: y, " +
                            node + "}]");
        QCOMPARE(done.exit_code, 3);
        VERIFY_CONTAINS(done.err.toStdString(), node.mid(4, node.indexOf(',') - 4).toStdString());
    }
};

QTEST_GUILESS_MAIN(RobustnessTest)
#include "robustness_test.moc"
