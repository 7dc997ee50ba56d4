#include <QDir>
#include <QFileInfo>
#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QRegularExpression>
#include <QTemporaryDir>
#include <memory>

#include "tests/support/checks.h"
#include "tests/support/onnx_bytes.h"
#include "tests/support/paths.h"
#include "tests/support/program.h"

using namespace opscope::testing;

/// `check` and `diff` as a team uses them, in a real repository.
class ReviewTest : public QObject {
    Q_OBJECT

    std::unique_ptr<QTemporaryDir> folder_;

    static QByteArray graph(const QByteArray& type, const QByteArray& name = "counts") {
        return "opscope: 1\ninputs: {x: \"float32[?]\", " + name + ": \"" + type +
               "[?]\"}\nnodes: [{out: y, op: Elemwise, in: [x, " + name +
               "], attrs: {scalar_op: Mul}, at: \"/built/elsewhere/src/my model.py:2\"}]\noutputs: [y]\n";
    }

    void put(const QString& name, const QByteArray& bytes) { write_bytes(folder_->filePath(name), bytes); }
    Outcome opscope(const QStringList& words) { return run_opscope(words, folder_->path()); }
    QString git(const QStringList& words) {
        const Outcome done =
            run_program("git", QStringList{"-c", "user.name=test", "-c", "user.email=test@example.invalid"} + words,
                        folder_->path());
        return done.exit_code == 0 ? done.out : "git failed: " + done.err;
    }

    void install_hook() {
        const QByteArray program = "'" + QByteArray::fromStdString(program_path()) + "' diff";
        QDir(folder_->path()).mkpath(".git/hooks");
        put(".git/hooks/pre-commit", read_bytes(QString::fromStdString(source_path("resources/integration/pre-commit")))
                                         .replace("opscope diff", program));
        QFile::setPermissions(folder_->filePath(".git/hooks/pre-commit"), QFile::ReadOwner | QFile::ExeOwner);
    }

    void install_driver(const QByteArray& pattern) {
        QDir(folder_->path()).mkpath(".git/info");
        put(".git/info/attributes", pattern + " diff=opscope\n");
        git({"config", "diff.opscope.command", "'" + QString::fromStdString(program_path()) + "' diff --git --"});
    }

    /// `stem`.onnx, whose `count` weights are in `stem`.data.
    void put_onnx(const QString& stem, int count, char fill = 'A') {
        put(stem + ".onnx", onnx_with_external_data(count, QFileInfo(stem).fileName().toUtf8() + ".data"));
        put(stem + ".data", QByteArray(4 * count, fill));
    }

    void link(const QString& name, const QString& target) {
        QFile::remove(folder_->filePath(name));
        QVERIFY(QFile::link(target, folder_->filePath(name)));
    }

    void commit_all() {
        git({"add", "."});
        const QString said = git({"commit", "-m", "Change graphs"});
        QVERIFY2(!said.startsWith("git failed"), qPrintable(said));
    }

    /// "300 to 100" for a report in which the weights changed their size, and otherwise the whole report.
    static QString weight_change(const std::string& report) {
        const QString text = QString::fromStdString(report);
        const auto sizes = QRegularExpression(R"(float32\[(\d+)\].* → float32\[(\d+)\])").match(text);
        return sizes.hasMatch() ? sizes.captured(1) + " to " + sizes.captured(2) : text;
    }

    /// Both streams.
    std::string diff(const QString& words) {
        const Outcome done = opscope(("diff " + words).split(' '));
        return (done.out + done.err).toStdString();
    }

private slots:
    void init() {
        folder_ = std::make_unique<QTemporaryDir>();
        QDir(folder_->path()).mkpath("src/graphs");
        put("src/my model.py", "\n\n");
        put("src/graphs/model.yaml", graph("float32"));
        put("gone.yaml", graph("int64", "other"));
        git({"init"});
        git({"add", "."});
        git({"commit", "-m", "Add graphs"});
        put("src/graphs/model.yaml", graph("int64"));
    }

    void exit_codes_follow_the_findings() {
        QCOMPARE(opscope({"check", "gone.yaml"}).exit_code, 1);
        QCOMPARE(opscope({"check", "gone.yaml", "--fail-on", "error"}).exit_code, 0);
        const Outcome partly = opscope({"check", "absent.yaml", "gone.yaml"});
        QCOMPARE(partly.exit_code, 2);
        VERIFY_CONTAINS(partly.err.toStdString(), "absent.yaml");
        VERIFY_CONTAINS(partly.out.toStdString(), "gone.yaml: 1 warning");
        VERIFY_CONTAINS(run_opscope({"check", "-", "-v"}, folder_->path(), graph("int64")).out.toStdString(),
                        "└─ counts  int64[?] input");
        VERIFY_CONTAINS(opscope({"chekc"}).err.toStdString(), "did you mean 'check'?");
        VERIFY_CONTAINS(opscope({"check", "gone.yaml", "--traget", "cuda"}).err.toStdString(),
                        "did you mean '--target'?");
        VERIFY_CONTAINS(opscope({"--compare-with", "gone.yaml", "gone.yaml"}).err.toStdString(), "no display");
        VERIFY_CONTAINS(opscope({"help", "check"}).out.toStdString(), "--fail-on");
    }

    void settings_are_found_upward_data() {
        QTest::addColumn<QByteArray>("settings");
        QTest::addColumn<int>("exit_code");
        QTest::addColumn<QString>("said");
        QTest::newRow("intended") << QByteArray("float64: intended") << 0 << "no findings";
        QTest::newRow("severity") << QByteArray("rules: {float64-source: note}") << 0 << "1 note";
        QTest::newRow("name") << QByteArray("suppress: [{name: count*, reason: exact}]") << 0 << "1 suppressed";
        QTest::newRow("line") << QByteArray("suppress: [{source: 'my model.py:2', op: Mul, reason: exact}]") << 0
                              << "1 suppressed";
        QTest::newRow("other line") << QByteArray("suppress: [{source: 'my model.py:3', reason: exact}]") << 1
                                    << "1 warning";
        QTest::newRow("no reason") << QByteArray("suppress: [{op: Mul}]") << 2 << "needs a `reason`";
        QTest::newRow("misspelt") << QByteArray("\ntraget: cuda") << 2
                                  << "line 2, column 1: unknown key 'traget'; did you mean 'target'?";
        QTest::newRow("misspelt rule") << QByteArray("rules: {float64-sorce: off}") << 2
                                       << "did you mean 'float64-source'?";
    }

    void settings_are_found_upward() {
        QFETCH(QByteArray, settings);
        QFETCH(int, exit_code);
        QFETCH(QString, said);
        put(".opscope.yaml", settings);
        const Outcome done = opscope({"check", "src/graphs/model.yaml"});
        VERIFY_CONTAINS((done.out + done.err).toStdString(), said.toStdString());
        QCOMPARE(done.exit_code, exit_code);
    }

    void a_baseline_accepts_old_findings_only() {
        QCOMPARE(opscope({"check", "gone.yaml", "--write-baseline", "accepted.json"}).exit_code, 0);
        put(".opscope.yaml", "baseline: accepted.json");
        put("gone.yaml", graph("int64", "other").replace("py:2", "py:9"));
        QCOMPARE(opscope({"check", "gone.yaml"}).exit_code, 0);
        put("gone.yaml", graph("int64", "another"));
        QCOMPARE(opscope({"check", "gone.yaml"}).exit_code, 1);
    }

    void reports_point_into_the_repository() {
        const auto report = [&](const char* format) {
            return opscope({"diff", "--base", "HEAD", "src/graphs/model.yaml", "--format", format}).out;
        };
        VERIFY_CONTAINS(report("github").toStdString(), "::warning file=src/my model.py,line=2,title=float64-source::");
        QVERIFY(report("markdown").startsWith("### opscope: new: 1 warning"));
        const QJsonValue result = QJsonDocument::fromJson(report("sarif").toUtf8())["runs"][0]["results"][0];
        QCOMPARE(result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"].toString(), "src/my%20model.py");
        QCOMPARE(result["partialFingerprints"]["opscope/v1"].toString().size(), 16);
    }

    void names_stay_text_and_comments_stay_short() {
        put("odd.yaml", graph("int64", R"("<b>@team [a](b)\n::error::`")"));
        const std::string comment = opscope({"check", "odd.yaml", "--format", "markdown"}).out.toStdString();
        VERIFY_CONTAINS(comment, R"(\<b\>@&#8288;team \[a\](b)\\n::error::\`)");
        QCOMPARE(opscope({"check", "odd.yaml", "--format", "github"}).out.count('\n'), 1);

        QByteArray many = "opscope: 1\ninputs: {x: float32, n: int64}\noutputs: []\nnodes:\n";
        for (int index = 0; index < 3000; ++index) {
            const QByteArray number = QByteArray::number(index);
            many += "- {out: y" + number + ", op: Elemwise, in: [x, n], attrs: {scalar_op: Mul}, at: 'm.py:" + number +
                    "'}\n";
        }
        put("many.yaml", many);
        const QString long_comment = opscope({"diff", "/dev/null", "many.yaml", "--format", "markdown"}).out;
        QVERIFY(long_comment.size() < 65'536 && long_comment.contains(" more\n") &&
                long_comment.trimmed().endsWith("</details>"));
    }

    void base_handles_added_and_deleted_files() {
        QCOMPARE(opscope({"diff", "--base", "HEAD", "gone.yaml"}).exit_code, 0);
        QCOMPARE(opscope({"diff", "--base", "HEAD", "src/graphs/model.yaml", "-o", "change.png"}).exit_code, 1);
        QVERIFY(read_bytes(folder_->filePath("change.png")).startsWith("\x89PNG"));
        QFile::rename(folder_->filePath("gone.yaml"), folder_->filePath("new.yaml"));
        VERIFY_CONTAINS(opscope({"diff", "--base", "HEAD", "new.yaml"}).out.toStdString(),
                        "1 node added; new: 1 warning");
        VERIFY_CONTAINS(opscope({"diff", "--base", "HEAD", "gone.yaml"}).out.toStdString(),
                        "1 node removed; no new findings; fixed: 1 warning");
        VERIFY_CONTAINS(opscope({"diff", "--base", "nowhere", "new.yaml"}).err.toStdString(), "revision 'nowhere'");
    }

    void the_hook_refuses_only_new_findings_that_are_staged() {
        install_hook();
        put("src/graphs/fresh.yaml", graph("int64"));
        git({"add", "src/graphs/fresh.yaml"});
        put("src/graphs/fresh.yaml", graph("float32"));
        VERIFY_CONTAINS(git({"commit", "-m", "Add a leak"}).toStdString(), "new: 1 warning");
        put("settings.yaml", "no: graph\n");
        git({"add", "settings.yaml", "src/graphs/fresh.yaml"});
        QVERIFY(!git({"commit", "-m", "Add a graph"}).startsWith("git failed"));
    }

    void git_diff_and_difftool_call_opscope() {
        const QString program = "'" + QString::fromStdString(program_path()) + "'";
        put(".gitattributes", "*.yaml diff=opscope\n");
        git({"config", "diff.opscope.command", program + " diff --git --"});
        git({"config", "difftool.opscope.cmd", program + R"( diff --fail-on never "$LOCAL" "$REMOTE")"});
        put("new.yaml", graph("float32", "fresh"));
        git({"rm", "gone.yaml"});
        git({"add", "new.yaml"});
        for (const QStringList& words : {QStringList{"diff", "--no-renames", "HEAD"},
                                         {"difftool", "-y", "-t", "opscope", "--no-renames", "HEAD"}}) {
            const std::string shown = git(words).toStdString();
            VERIFY_CONTAINS(shown, "gone.yaml: 1 node removed");
            VERIFY_CONTAINS(shown, "new.yaml: 1 node added");
            VERIFY_CONTAINS(shown, "input 'counts': float32[?] → int64[?]");
        }
        put("new.yaml", "no: graph\n");
        VERIFY_CONTAINS(git({"diff", "--no-renames", "HEAD"}).toStdString(), "input 'counts': float32[?] → int64[?]");
    }

    void external_data_comes_from_its_models_revision() {
        install_driver("*.onnx");
        put_onnx("src/m", 300);
        commit_all();
        install_hook();
        put_onnx("src/m", 200);
        git({"add", "."});
        put_onnx("src/m", 100);
        QCOMPARE(weight_change(diff("--base HEAD src/m.onnx")), "300 to 100");
        QCOMPARE(weight_change(diff("--staged src/m.onnx")), "300 to 200");
        QCOMPARE(weight_change(git({"diff"}).toStdString()), "200 to 100");
        QCOMPARE(weight_change(git({"diff", "--cached"}).toStdString()), "300 to 200");
        QVERIFY(!git({"commit", "-m", "Shrink"}).startsWith("git failed"));
        commit_all();
        QCOMPARE(weight_change(git({"show", "--ext-diff", "HEAD^"}).toStdString()), "300 to 200");
    }

    void weights_are_those_of_the_revision() {
        put_onnx("m", 300, 'A');
        commit_all();
        put_onnx("m", 300, 'B');
        VERIFY_CONTAINS(diff("--base HEAD m.onnx"), "only weights differ");
        VERIFY_CONTAINS(diff("--base HEAD m.onnx --weights"), "~ weight 'w'");
    }

    void external_data_that_git_ignores_is_not_mistaken_for_the_old() {
        put(".gitignore", "*.data\n");
        put_onnx("m", 300);
        commit_all();
        VERIFY_CONTAINS(diff("--base HEAD m.onnx"), "the graph did not change");
        VERIFY_CONTAINS(diff("--base HEAD m.onnx"), "in the old version, its external data is missing");
        put_onnx("m", 100);
        QCOMPARE(weight_change(diff("--base HEAD m.onnx")), "300 to 100");
    }

    void a_yaml_graphs_arrays_come_from_its_revision() {
        put_onnx("m", 300);
        QCOMPARE(opscope({"convert", "m.onnx", "-o", "src/m.yaml", "--with-data"}).exit_code, 0);
        commit_all();
        put("src/m.npz", "half written");
        const Outcome done = opscope({"diff", "--staged", "src/m.yaml"});
        QCOMPARE(done.err, "");
        QCOMPARE(done.exit_code, 0);
    }

    void links_lead_where_they_led_in_the_revision() {
        install_driver("*.onnx");
        QDir(folder_->path()).mkdir("v2");
        put_onnx("src/m", 300);
        put_onnx("v2/m", 100);
        link("latest.onnx", "src/m.onnx");
        link("current", "src");
        commit_all();
        install_hook();
        link("latest.onnx", "v2/m.onnx");
        link("current", "v2");
        QCOMPARE(weight_change(diff("--base HEAD latest.onnx")), "300 to 100");
        QCOMPARE(weight_change(diff("--base HEAD current/m.onnx")), "300 to 100");
        QVERIFY(!opscope::contains(diff("--base HEAD latest.onnx"), "missing"));
        QCOMPARE(weight_change(git({"diff"}).toStdString()), "300 to 100");
        commit_all();
        QCOMPARE(weight_change(git({"show", "--ext-diff"}).toStdString()), "300 to 100");

        const QTemporaryDir elsewhere;
        QVERIFY(QFile::link(folder_->filePath("v2/m.onnx"), elsewhere.filePath("m.onnx")));
        put_onnx("v2/m", 50);
        QCOMPARE(weight_change(diff("--base HEAD " + elsewhere.filePath("m.onnx"))), "100 to 50");
    }

    void a_pickle_of_other_data_is_passed_over() {
        commit_all();
        install_hook();
        put("labels.pkl", QByteArray::fromHex("80025d7100284b014b02652e"));  // pickle.dumps([1, 2], 2)
        commit_all();
        VERIFY_CONTAINS(diff("--base HEAD labels.pkl"), "labels.pkl holds no graph");
        QCOMPARE(opscope({"check", "--skip-data", "labels.pkl"}).exit_code, 0);
        QCOMPARE(opscope({"check", "labels.pkl"}).exit_code, 2);
        QCOMPARE(opscope({"diff", "labels.pkl", "labels.pkl"}).exit_code, 2);
        put("labels.pkl", QByteArray::fromHex("80025d7100284b01"));
        QCOMPARE(opscope({"diff", "--base", "HEAD", "labels.pkl"}).exit_code, 2);
    }

    void dot_on_standard_output_stands_alone() {
        const Outcome done = opscope({"diff", "--base", "HEAD", "src/graphs/model.yaml", "-o", "-"});
        QCOMPARE(done.exit_code, 1);
        QVERIFY(done.out.startsWith("digraph") && done.out.trimmed().endsWith('}'));
    }
};

QTEST_GUILESS_MAIN(ReviewTest)
#include "review_test.moc"
