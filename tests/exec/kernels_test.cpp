#define QT_NO_KEYWORDS  // the executor has members named slots

#include <QDir>
#include <QTest>
#include <cmath>

#include "exec/predict.h"
#include "exec/vm/session.h"
#include "formats/load.h"
#include "formats/npz.h"
#include "tests/exec/mirror_device.h"
#include "tests/support/checks.h"
#include "tests/support/paths.h"
#include "tests/support/solved_shapes.h"

using namespace opscope;
using namespace opscope::testing;

/// Graphs saved by tests/data/kernels/make.py, against the results of the framework that made them.
/// OPSCOPE_KERNEL_CASES names another folder of them.
class KernelsTest : public QObject {
    Q_OBJECT

    struct Saved {
        explicit Saved(const QString& graph) : model(load(graph.toStdString())) {
            const QFileInfo file(graph);
            for (NamedArray& named : read_arrays(file.dir().filePath(file.baseName() + ".npz").toStdString())) {
                (named.name.starts_with("out_") ? wanted : options.inputs).push_back(std::move(named));
            }
            // Python 2 writes them in no order.
            std::ranges::sort(wanted, {},
                              [](const NamedArray& named) { return std::pair(named.name.size(), named.name); });
        }

        Model model;
        RunOptions options{.threads = 1, .calls = 1};
        std::vector<NamedArray> wanted;
    };

    static void add_rows() {
        const QDir folder(qEnvironmentVariable("OPSCOPE_KERNEL_CASES", QString::fromStdString(data_path("kernels"))));
        QTest::addColumn<QString>("graph");
        for (const QString& name : folder.entryList({"*.pkl.gz"})) {
            QTest::newRow(qPrintable(name)) << folder.filePath(name);
        }
    }

    static void compare(const std::vector<Array>& outputs, const std::vector<NamedArray>& wanted) {
        QCOMPARE(outputs.size(), wanted.size());
        for (std::size_t at = 0; at < wanted.size(); ++at) {
            const auto& [name, array] = wanted[at];
            QVERIFY2(outputs[at].type() == array.type(), name.c_str());
            const double tolerance =
                !is_float(array.dtype()) ? 0 : std::pow(10.0, -static_cast<double>(dtype_size(array.dtype())));
            for (std::int64_t position = 0; position < array.size(); ++position) {
                const double a = outputs[at].real_at(position);
                const double b = array.real_at(position);
                QVERIFY2(a == b || (std::isnan(a) && std::isnan(b)) ||
                             (std::isfinite(b) && std::abs(a - b) <= tolerance * (0.01 + std::abs(b))),
                         fmt::format("{}[{}] is {}, not {}", name, position, a, b).c_str());
            }
        }
    }

private Q_SLOTS:
    void on_the_cpu_data() { add_rows(); }
    void on_the_cpu() {
        QFETCH(QString, graph);
        const Saved saved(graph);
        compare(run(saved.model, saved.options).outputs, saved.wanted);
    }

    void the_solver_knows_every_shape_data() { add_rows(); }
    void the_solver_knows_every_shape() {
        QFETCH(QString, graph);
        const Saved saved(graph);
        COMPARE_TEXT(shape_faults(saved.model, saved.options, false), "");
        COMPARE_TEXT(shape_faults(saved.model, saved.options, true), "");
    }

    void in_another_order_without_freeing_data() { add_rows(); }
    void in_another_order_without_freeing() {
        QFETCH(QString, graph);
        Saved saved(graph);
        saved.options.schedule = Schedule::Memory;
        saved.options.gc = false;
        compare(run(saved.model, saved.options).outputs, saved.wanted);
    }

    void placed_on_a_device_as_predicted_data() { add_rows(); }
    void placed_on_a_device_as_predicted() {
        QFETCH(QString, graph);
        const Saved saved(graph);
        const RunResult result = exec::run_on(saved.model, saved.options, std::make_unique<MirrorDevice>());
        compare(result.outputs, saved.wanted);
        std::vector<NodePath> observed;
        for (const NodeProfile& node : result.profile.nodes) {
            if (node.fallback) {
                observed.push_back(node.node);
            }
        }
        QVERIFY(std::ranges::equal(observed, predict_fallbacks(saved.model, "opencl"), {}, {}, &Fallback::node));
    }
};

QTEST_APPLESS_MAIN(KernelsTest)
#include "kernels_test.moc"
