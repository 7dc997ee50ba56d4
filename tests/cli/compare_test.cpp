#include <QRegularExpression>
#include <QTemporaryDir>
#include <QTest>

#include "formats/json.h"
#include "tests/support/checks.h"
#include "tests/support/networks.h"
#include "tests/support/pictures.h"
#include "tests/support/program.h"

using namespace opscope;
using namespace opscope::testing;

class CompareCommandTest : public QObject {
    Q_OBJECT

    QTemporaryDir folder_;

    Outcome opscope(const QString& words) { return run_opscope(words.split(' '), folder_.path()); }

private slots:
    void initTestCase() {
        save_model(transformer(3), folder_.filePath("old.yaml"));
        save_model(transformer(3, true, [](int layer) { return layer == 1 ? "Tanh" : "Relu"; }),
                   folder_.filePath("new.yaml"));
    }

    void equal_graphs_agree() {
        const Outcome done = opscope("compare old.yaml old.yaml --format json");
        QCOMPARE(done.exit_code, 0);
        const Json report = Json::parse(done.out.toStdString());
        QVERIFY(report["first_divergence"].is_null());
        QCOMPARE(report["outputs"].size(), 4U);
        QVERIFY(report["seconds"][1].get<double>() > 0);
    }

    void the_report_names_the_layer_and_the_reason() {
        const Outcome done = opscope("compare old.yaml new.yaml -o error.svg");
        QCOMPARE(done.exit_code, 1);
        VERIFY_CONTAINS(done.out.toStdString(), "they part at Relu in encoder/layer.1/mlp");
        VERIFY_CONTAINS(done.out.toStdString(), "Relu became Tanh");
        QVERIFY2(done.out.contains(QRegularExpression("encoder/layer.0 +0\n")), qPrintable(done.out));
        const std::string picture = read_bytes(folder_.filePath("error.svg")).toStdString();
        for (const char* words : {"layer.0", "layer.2", "error 0", "first-divergence"}) {
            VERIFY_CONTAINS(picture, words);
        }
        QCOMPARE(opscope("compare old.yaml new.yaml --tolerance 1e9").exit_code, 0);
    }

    void a_review_starts_with_the_verdict() {
        VERIFY_CONTAINS(opscope("diff old.yaml new.yaml --run").out.split('\n').at(1).toStdString(),
                        "outputs differ by");
        VERIFY_CONTAINS(opscope("diff old.yaml old.yaml --run --format markdown").out.toStdString(),
                        "**On the same inputs:** outputs are equal");
        const Json report = Json::parse(opscope("diff old.yaml new.yaml --run --format json").out.toStdString());
        COMPARE_TEXT(report["run"]["first_divergence"]["scope"].get<std::string>(), "encoder/layer.1/mlp");
    }

    void stored_outputs_are_met_again() {
        QCOMPARE(opscope("run old.yaml --outputs out.npz --save /encoder/layer.1/mlp/Relu").exit_code, 0);
        QCOMPARE(opscope("compare old.yaml --expect out.npz").exit_code, 0);
        const Outcome done = opscope("compare new.yaml --expect out.npz");
        QCOMPARE(done.exit_code, 1);
        VERIFY_CONTAINS(done.err.toStdString(), "no such value: '/encoder/layer.1/mlp/Relu'");
    }

    void bad_requests_are_refused() {
        save_model(transformer(4), folder_.filePath("deeper.yaml"));
        for (const auto& [words, message] :
             {std::pair("compare old.yaml", "two files, or one file with"),
              std::pair("compare old.yaml new.yaml --as float16", "two files, or one file with"),
              std::pair("compare old.yaml deeper.yaml", "has an input 'past.3' that old.yaml lacks"),
              std::pair("compare old.yaml new.yaml --tolerance=-1", "--tolerance"),
              std::pair("render old.yaml -o a.svg --color error", "opscope compare")}) {
            const Outcome done = opscope(words);
            QCOMPARE(done.exit_code, 2);
            VERIFY_CONTAINS(done.err.toStdString(), message);
        }
    }
};

QTEST_GUILESS_MAIN(CompareCommandTest)
#include "compare_test.moc"
