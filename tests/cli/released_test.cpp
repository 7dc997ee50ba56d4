#include <QDir>
#include <QTemporaryDir>

#include "tests/support/checks.h"
#include "tests/support/paths.h"
#include "tests/support/program.h"

using namespace opscope::testing;

/// Files that each release stored, from tests/data/released/make.
class ReleasedTest : public QObject {
    Q_OBJECT

    static void add_rows() {
        QTest::addColumn<QString>("folder");
        QTest::addColumn<QString>("graph");
        const QDir releases(QString::fromStdString(data_path("released")));
        for (const QString& commit : releases.entryList(QDir::Dirs | QDir::NoDotAndDotDot)) {
            for (const QString graph : {"theano", "onnx"}) {
                QTest::newRow(qPrintable(commit + " " + graph)) << releases.filePath(commit) << graph;
            }
        }
    }

private slots:
    void a_profile_matches_its_graph_and_no_other_data() { add_rows(); }
    void a_profile_matches_its_graph_and_no_other() {
        QFETCH(QString, folder);
        QFETCH(QString, graph);
        const QString profile = folder + "/" + graph + ".profile.json";
        QCOMPARE(run_opscope({"report", graph + ".yaml", "--profile", profile}, folder).exit_code, 0);

        const QTemporaryDir scratch;
        QByteArray edited = read_bytes(folder + "/" + graph + ".yaml");
        write_bytes(scratch.filePath("edited.yaml"), edited.replace("op: Resize", "op: Pad").replace("Tanh", "Sin"));
        const Outcome refused = run_opscope({"report", "edited.yaml", "--profile", profile}, scratch.path());
        VERIFY_CONTAINS(refused.err.toStdString(), "it is a profile of another graph");
    }

    void a_baseline_still_accepts_its_findings_data() { add_rows(); }
    void a_baseline_still_accepts_its_findings() {
        QFETCH(QString, folder);
        QFETCH(QString, graph);
        const QStringList check{"check", graph + ".yaml", "--config", "settings.yaml"};
        QCOMPARE(run_opscope(check, folder).exit_code, 1);
        QCOMPARE(run_opscope(check + QStringList{"--baseline", graph + ".baseline.json"}, folder).exit_code, 0);
    }
};

QTEST_GUILESS_MAIN(ReleasedTest)
#include "released_test.moc"
