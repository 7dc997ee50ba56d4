#include <QDirIterator>
#include <QTest>

#include "tests/support/fuzz_targets.h"
#include "tests/support/paths.h"
#include "tests/support/program.h"

using namespace opscope::testing;

/// tests/data/fuzz/TARGET holds the smallest input for each fault, or near fault, of that target.
class ReplayTest : public QObject {
    Q_OBJECT

private slots:
    void old_faults_stay_fixed_data() {
        QTest::addColumn<QFileInfo>("file");
        for (QDirIterator files(QString::fromStdString(data_path("fuzz")), QDir::Files, QDirIterator::Subdirectories);
             files.hasNext();) {
            const QFileInfo file = files.nextFileInfo();
            QTest::newRow(qPrintable(file.dir().dirName() + "/" + file.fileName())) << file;
        }
    }

    void old_faults_stay_fixed() {
        QFETCH(QFileInfo, file);
        QVERIFY_THROWS_NO_EXCEPTION(
            fuzz(file.dir().dirName().toStdString(), read_bytes(file.filePath()).toStdString()));
    }
};

QTEST_APPLESS_MAIN(ReplayTest)
#include "replay_test.moc"
