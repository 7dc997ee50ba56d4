#include <QDir>
#include <QTemporaryDir>
#include <QTest>
#include <random>

#include "formats/json.h"
#include "tests/support/checks.h"
#include "tests/support/paths.h"
#include "tests/support/pictures.h"
#include "tests/support/program.h"
#include "tests/support/recipes.h"

using namespace opscope;
using namespace opscope::testing;

/// The right outputs of the fixtures are ONNX Runtime's; see make_repairs.py.
class FixCommandTest : public QObject {
    Q_OBJECT

    std::unique_ptr<QTemporaryDir> folder_;

    Outcome opscope(const QString& words) { return run_opscope(words.split(' '), folder_->path()); }
    Json document(const QString& words) { return Json::parse(opscope(words + " --format json").out.toStdString()); }
    bool exists(const QString& name) { return QFile::exists(folder_->filePath(name)); }

private slots:
    void init() {
        folder_ = std::make_unique<QTemporaryDir>();
        for (const QFileInfo& file : QDir(QString::fromStdString(data_path("repairs"))).entryInfoList(QDir::Files)) {
            QVERIFY(QFile::copy(file.filePath(), folder_->filePath(file.fileName())));
        }
    }

    void a_repaired_model_has_no_findings_and_the_right_outputs_data() {
        QTest::addColumn<QString>("flags");
        QTest::newRow("control") << "";
        QTest::newRow("functions") << "";
        QTest::newRow("weights") << "";
        QTest::newRow("stale") << "";
        QTest::newRow("operands") << "";
        QTest::newRow("interface") << " --unsafe";
        QTest::newRow("pair") << " --unsafe";
        QTest::newRow("kernels") << " --target onnxruntime-cpu";
    }

    void a_repaired_model_has_no_findings_and_the_right_outputs() {
        QFETCH(QString, flags);
        const QString name = QTest::currentDataTag();
        const QString target = flags.contains("target") ? flags : "";
        const QByteArray original = read_bytes(folder_->filePath(name + ".onnx"));
        QVERIFY(!document("check " + name + ".onnx" + target)["findings"].empty());
        for (const QString output : {"fixed.onnx", "fixed.yaml"}) {
            const Outcome done = opscope(QString("fix %1.onnx --inputs %1.inputs.npz -o %2").arg(name, output) + flags);
            QVERIFY2(done.exit_code == 0, qPrintable(done.out + done.err));
            COMPARE_TEXT(document("check " + output + target)["findings"].dump(), "[]");
            const Outcome compared =
                opscope(QString("compare %2 --inputs %1.inputs.npz --expect %1.outputs.npz --tolerance 1e-3")
                            .arg(name, output));
            QVERIFY2(compared.exit_code == 0, qPrintable(compared.out + compared.err));
        }
        QCOMPARE(read_bytes(folder_->filePath(name + ".onnx")), original);
    }

    void without_an_output_it_only_reports() {
        const QStringList before = QDir(folder_->path()).entryList();
        const Outcome done = opscope("fix control.onnx --inputs control.inputs.npz");
        QCOMPARE(done.exit_code, 0);
        for (const char* words : {"Removed:", "narrow it to float32", "Proof: outputs", "what-if"}) {
            VERIFY_CONTAINS(done.out.toStdString(), words);
        }
        QCOMPARE(QDir(folder_->path()).entryList(), before);
    }

    /// x + 1e8 - 1e8 is 0 or 8 in float32.
    void a_repair_that_changes_the_outputs_is_not_written() {
        const Json report = document("fix cancelling.onnx --inputs cancelling.inputs.npz -o fixed.onnx");
        COMPARE_TEXT(report["proof"].get<std::string>(), "differs");
        COMPARE_TEXT(report["comparison"]["first_divergence"]["name"].get<std::string>(), "unshift");
        QCOMPARE(opscope("fix cancelling.onnx --inputs cancelling.inputs.npz -o fixed.onnx").exit_code, 1);
        QVERIFY(!exists("fixed.onnx"));
    }

    void callers_see_no_other_type_unless_that_is_allowed() {
        QVERIFY(document("fix interface.onnx")["interface"].empty());
        const Json changes = document("fix interface.onnx --unsafe")["interface"];
        QCOMPARE(changes.size(), 2U);
        COMPARE_TEXT(changes[0]["name"].get<std::string>(), "scale");
    }

    void a_graph_that_cannot_run_is_written_only_on_trust() {
        QCOMPARE(opscope("fix custom.onnx -o fixed.onnx").exit_code, 3);
        QVERIFY(!exists("fixed.onnx"));
        QCOMPARE(opscope("fix custom.onnx -o fixed.onnx --no-run").exit_code, 0);
        QVERIFY(exists("fixed.onnx"));
    }

    void external_data_follows_to_another_folder() {
        QVERIFY(QDir(folder_->path()).mkdir("out"));
        QCOMPARE(opscope("fix weights.onnx -o out/fixed.onnx").exit_code, 0);
        QVERIFY(QFile::remove(folder_->filePath("weights.data")));
        QCOMPARE(opscope("compare out/fixed.onnx --inputs weights.inputs.npz --expect weights.outputs.npz").exit_code,
                 0);
    }

    void bad_requests_are_refused() {
        save_model(Recipe{{{"Neg", {-1}}}}.build(), folder_->filePath("graph.yaml"));
        for (const auto& [words, message] : {std::pair("fix control.onnx -o control.onnx", "control.onnx"),
                                             std::pair("fix control.onnx -o fixed.png", ".onnx or .yaml"),
                                             std::pair("fix graph.yaml -o fixed.onnx", "only an ONNX file"),
                                             std::pair("fix control.onnx -o missing/fixed.onnx", "no such folder"),
                                             std::pair("fix control.onnx --only float64-sorce", "float64-source")}) {
            const Outcome done = opscope(words);
            QCOMPARE(done.exit_code, 2);
            VERIFY_CONTAINS(done.err.toStdString(), message);
        }
    }

    /// The repaired graph must compute what the recipe does with float32 constants throughout.
    void planted_leaks_are_narrowed() {
        std::mt19937 random(7);
        int leaks = 0;
        for (int trial = 0; trial < 12; ++trial) {
            Recipe recipe = Recipe::random(random, 14);
            for (Recipe::Step& step : recipe.steps) {
                step.op = step.op == "Exp" ? "Tanh" : step.op;
            }
            save_model(recipe.build(), folder_->filePath("clean.yaml"));
            for (Recipe::Step& step : recipe.steps) {
                step.constant_dtype = random() % 2 == 0 ? DType::Float64 : DType::Float32;
            }
            save_model(recipe.build(), folder_->filePath("leaky.yaml"));
            leaks += static_cast<int>(document("fix leaky.yaml -o fixed.yaml")["removed"].size());
            QVERIFY(!read_bytes(folder_->filePath("fixed.yaml")).contains("float64"));
            QCOMPARE(opscope("compare clean.yaml fixed.yaml --tolerance 0").exit_code, 0);
        }
        QVERIFY(leaks >= 6);
    }
};

QTEST_GUILESS_MAIN(FixCommandTest)
#include "fix_test.moc"
