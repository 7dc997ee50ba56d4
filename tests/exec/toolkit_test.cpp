#include "exec/gpu/toolkit.h"

#include <QDir>
#include <QTemporaryDir>
#include <QTest>

#include "base/text.h"
#include "tests/support/checks.h"

using namespace opscope;
using namespace opscope::exec::cuda;

class ToolkitTest : public QObject {
    Q_OBJECT

    /// The paths to try, without those of toolkits that this computer happens to have.
    static std::string tried(const QTemporaryDir& root, int newest) {
        std::vector<std::string> paths = toolkit_paths("libnvrtc.so", newest);
        std::erase_if(paths, [](const std::string& path) { return path.starts_with("/usr/local/cuda"); });
        return replace_all(join(paths, " "), root.path().toStdString() + "/", "");
    }

    static void install(const QTemporaryDir& root, const QString& folder, const QString& version) {
        QVERIFY(QDir(root.path()).mkpath(folder));
        QVERIFY(QFile(root.filePath(folder + "/libnvrtc.so." + version)).open(QIODevice::WriteOnly));
    }

private slots:
    void init() {
        for (const char* variable : {"CUDA_PATH", "CUDA_HOME", "VIRTUAL_ENV", "CONDA_PREFIX"}) {
            qunsetenv(variable);
        }
    }

    void the_card_and_the_driver_both_limit_the_version() {
        QCOMPARE(newest_toolkit_for(13000, 75), 13);
        QCOMPARE(newest_toolkit_for(14010, 120), 13);
        QCOMPARE(newest_toolkit_for(13000, 70), 12);
        QCOMPARE(newest_toolkit_for(12080, 90), 12);
    }

    void a_named_toolkit_comes_before_a_newer_one() {
        const QTemporaryDir root;
        install(root, "mine/lib64", "12");
        qputenv("CUDA_PATH", root.filePath("mine").toUtf8());
        COMPARE_TEXT(tried(root, 13), "mine/lib64/libnvrtc.so.12 libnvrtc.so.13 libnvrtc.so.12");
    }

    void wheels_and_conda_packages_are_found() {
        const QTemporaryDir root;
        install(root, "venv/lib/python3.11/site-packages/nvidia/cu13/lib", "13");
        install(root, "venv/lib/python3.11/site-packages/nvidia/cuda_nvrtc/lib", "12");
        install(root, "conda/lib", "12");
        qputenv("VIRTUAL_ENV", root.filePath("venv").toUtf8());
        qputenv("CONDA_PREFIX", root.filePath("conda").toUtf8());
        VERIFY_CONTAINS(tried(root, 13), "nvidia/cu13/lib/libnvrtc.so.13");
        COMPARE_TEXT(tried(root, 12),
                     "libnvrtc.so.12 venv/lib/python3.11/site-packages/nvidia/cuda_nvrtc/lib/libnvrtc.so.12 "
                     "conda/lib/libnvrtc.so.12");
    }
};

QTEST_APPLESS_MAIN(ToolkitTest)
#include "toolkit_test.moc"
