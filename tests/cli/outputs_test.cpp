#include <QDir>
#include <QDirIterator>
#include <QJsonArray>
#include <QJsonDocument>
#include <QTemporaryDir>
#include <array>
#include <memory>

#include "formats/npz.h"
#include "tests/support/checks.h"
#include "tests/support/onnx_bytes.h"
#include "tests/support/paths.h"
#include "tests/support/program.h"

using namespace opscope;
using namespace opscope::testing;

/// No output takes the place of an input, of another output, or of what a stream already holds.
class OutputsTest : public QObject {
    Q_OBJECT

    std::unique_ptr<QTemporaryDir> folder_;

    void put(const QString& name, const QByteArray& bytes) { write_bytes(folder_->filePath(name), bytes); }
    QByteArray bytes_of(const QString& name) { return read_bytes(folder_->filePath(name)); }

    /// Through a shell, for its redirections.
    Outcome shell(const QString& line) {
        const QString script = R"(opscope() { timeout 60 "$0" "$@"; }; )" + line;
        return run_program("bash", {"-c", script, QString::fromStdString(program_path())}, folder_->path());
    }

    QMap<QString, QByteArray> all_files() {
        QMap<QString, QByteArray> files;
        for (QDirIterator file(folder_->path(), QDir::Files | QDir::Hidden, QDirIterator::Subdirectories);
             file.hasNext();) {
            const QString path = file.next();
            files[path] = read_bytes(path);
        }
        return files;
    }

private slots:
    void init() {
        folder_ = std::make_unique<QTemporaryDir>();
        QDir(folder_->path()).mkdir("sub");
        put("a.onnx", onnx_with_external_data(1000, "a.data"));
        put("a.data", QByteArray("weights!").repeated(500));
        put("g.yaml",
            "opscope: 1\narrays: side.npz\ninputs: {x: 'float32[2]', n: 'int64[2]'}\noutputs: [y]\n"
            "nodes: [{out: y, op: Elemwise, in: [x, n], attrs: {scalar_op: Mul}}]\n");
        put("accepted.json", R"({"schema": 1, "accepted": []})");
        put(".opscope.yaml", "baseline: accepted.json\n");
        for (const char* name : {"side.npz", "in.npz", "own.npz"}) {
            write_npz(folder_->filePath(name).toStdString(),
                      {{"x", Array::of_reals(DType::Float32, {2}, std::array{1.0, 2.0})}});
        }
    }

    void a_clash_is_refused_and_changes_nothing_data() {
        QTest::addColumn<QString>("setup");
        QTest::addColumn<QString>("line");
        QTest::addColumn<QString>("said");
        const auto row = [](const char* setup, const char* line, const char* said) {
            QTest::addRow("%s; %s", setup, line) << setup << line << said;
        };
        row("", "run a.onnx --profile a.onnx", "a.onnx: --profile would write over an input");
        row("", "run a.onnx --trace sub/../a.onnx", "--trace would write over the input 'a.onnx'");
        row("ln -s a.onnx link", "run a.onnx --outputs link", "the input 'a.onnx'");
        row("ln -s a.onnx link", "run link --outputs a.onnx", "the input 'link'");
        row("ln a.onnx twin", "run a.onnx --profile twin", "the input 'a.onnx'");
        row("", "run - --profile g.yaml < g.yaml", "the input '/dev/stdin'");
        row("", "run a.onnx --outputs a.data", "--outputs would write over an input");
        row("", "run g.yaml --outputs side.npz", "--outputs would write over an input");
        row("", "run g.yaml --inputs in.npz --outputs in.npz", "--outputs would write over an input");
        row("", "run g.yaml --inputs x=in.npz --profile in.npz", "--profile would write over an input");
        row("opscope run g.yaml --profile p.json", "report g.yaml --profile p.json --trace p.json", "an input");
        row("ln -s accepted.json p.svg", "render g.yaml -o p.svg", "accepted.json");
        row("ln -s .opscope.yaml p.svg", "render g.yaml -o p.svg", "--output would write over");
        row("ln -s a.data p.svg", "diff a.onnx a.onnx -o p.svg", "the input 'a.data'");
        row("", "check a.onnx g.yaml --write-baseline g.yaml", "--write-baseline would write over an input");
        row("", "check g.yaml --write-baseline .opscope.yaml", "not a baseline");
        row("", "convert g.yaml -o g.yaml", "--output would write over an input");
        row("", "convert g.yaml -o /dev/stdout >> g.yaml", "the input 'g.yaml'");
        row("", "convert a.onnx -o own.yaml --with-data", "own.npz: --with-data would write over this file");
        row("", "convert a.onnx -o side.yaml --with-data", "side.npz: --with-data would write over this file");
        row("opscope convert a.onnx -o m.yaml --with-data; cp own.npz m.npz", "convert a.onnx -o m.yaml --with-data",
            "m.npz");
        row("opscope convert a.onnx -o m.yaml --with-data; mv m.yaml k.yaml", "convert a.onnx -o m.yaml --with-data",
            "m.npz");
        row("", "run g.yaml --profile new --trace ./sub/../new", "--profile and --trace would both write there");
        row("ln own.npz twin", "run g.yaml --outputs own.npz --profile twin", "would both write there");
        row("", "run g.yaml --outputs - --profile /dev/stdout", "would both write there");
        row("touch log", "run g.yaml --profile log >> log", "--profile and standard output");
    }

    void a_clash_is_refused_and_changes_nothing() {
        QFETCH(QString, setup);
        QFETCH(QString, line);
        QFETCH(QString, said);
        QCOMPARE(shell(setup).exit_code, 0);
        const QMap<QString, QByteArray> before = all_files();
        const Outcome done = shell("opscope " + line);
        VERIFY_CONTAINS(done.err.toStdString(), said.toStdString());
        QCOMPARE(done.exit_code, 2);
        QVERIFY(all_files() == before);
    }

    void the_refusal_comes_before_the_run() {
        put("bad.yaml", bytes_of("g.yaml").replace("Elemwise", "NoSuchOp, type: float32"));
        QCOMPARE(shell("opscope run bad.yaml --inputs in.npz").exit_code, 3);
        QCOMPARE(shell("opscope run bad.yaml --inputs in.npz --outputs in.npz").exit_code, 2);
    }

    void a_command_may_replace_what_it_wrote_before() {
        for (const QString line :
             {"run g.yaml --profile p.json --outputs out.npz", "convert a.onnx -o m.yaml --with-data",
              "check g.yaml --write-baseline accepted.json", "run g.yaml --profile /dev/null --trace /dev/null"}) {
            const Outcome done = shell("opscope " + line + " && opscope " + line);
            QVERIFY2(done.exit_code == 0, qPrintable(line + done.err));
        }
        QVERIFY(bytes_of("m.npz").contains(bytes_of("a.data")));
    }

    void a_redirected_stream_is_appended_to_data() {
        QTest::addColumn<QString>("line");
        QTest::addColumn<QByteArray>("start");
        QTest::newRow("stdout") << "convert g.yaml -o /dev/stdout >> log" << QByteArray("opscope: 1");
        QTest::newRow("stderr") << "convert g.yaml -o /dev/stderr 2>> log" << QByteArray("opscope: 1");
        QTest::newRow("descriptor") << "convert g.yaml -o /dev/fd/7 7>> log" << QByteArray("opscope: 1");
        QTest::newRow("picture") << "render g.yaml -o /dev/stdout >> log" << QByteArray("digraph");
        QTest::newRow("baseline") << "check g.yaml --write-baseline /dev/stdout >> log" << QByteArray("{");
    }

    void a_redirected_stream_is_appended_to() {
        QFETCH(QString, line);
        QFETCH(QByteArray, start);
        put("log", "earlier\n");
        QCOMPARE(shell("opscope " + line).exit_code, 0);
        QVERIFY2(bytes_of("log").startsWith("earlier\n" + start), bytes_of("log").constData());
    }

    void a_document_has_a_pipe_to_itself() {
        const QByteArray baseline = shell("opscope check g.yaml --write-baseline /dev/stdout").out.toUtf8();
        QCOMPARE(QJsonDocument::fromJson(baseline)["accepted"][0]["file"].toString(), "g.yaml");
        const QByteArray profile =
            shell("opscope run g.yaml --calls 3 --profile /dev/stdout --trace t.json").out.toUtf8();
        QCOMPARE(QJsonDocument::fromJson(profile)["calls"].toInt(), 3);
        QVERIFY(bytes_of("t.json").contains("traceEvents"));
    }
};

QTEST_GUILESS_MAIN(OutputsTest)
#include "outputs_test.moc"
