#include "formats/npz.h"

#include <QTemporaryDir>

#include "base/error.h"
#include "exec/run.h"
#include "tests/support/checks.h"
#include "tests/support/graphs.h"
#include "tests/support/paths.h"
#include "tests/support/program.h"

using namespace opscope;
using namespace opscope::testing;

/// The files come from tests/data/arrays/make.py.
class NpzTest : public QObject {
    Q_OBJECT

    static std::string described(const std::vector<NamedArray>& arrays) {
        return join(arrays, "; ", [](const NamedArray& named) {
            return named.name + " " + to_string(named.array.type()) + " " + named.array.preview(6);
        });
    }

private slots:
    void every_layout_is_read() {
        const std::string wanted =
            "columns int16[2,3] [0, 1, 2, 3, 4, 5]; big float64[2] [1.5, -2.0]; σ uint8[] 7; none float32[0,4] []";
        COMPARE_TEXT(described(read_arrays(data_path("arrays/stored.npz"))), wanted);
        COMPARE_TEXT(described(read_arrays(data_path("arrays/compressed.npz"))), wanted);
        COMPARE_TEXT(described(read_arrays(data_path("arrays/long_shape.npy"))), "long_shape int32[2] [0, 1]");
    }

    void what_is_written_reads_back() {
        const QTemporaryDir folder;
        const std::string path = folder.filePath("copy.npz").toStdString();
        const std::vector<NamedArray> arrays = read_arrays(data_path("arrays/stored.npz"));
        write_npz(path, arrays);
        COMPARE_TEXT(described(read_arrays(path)), described(arrays));
        QVERIFY_THROWS_EXCEPTION(InputError, write_npz(path, {{"x", Array::of_reals(DType::BFloat16, {0}, {})}}));
    }

    void what_is_no_number_comes_without_data() {
        const std::vector<NamedArray> arrays = read_arrays(data_path("arrays/remarks.npz"));
        COMPARE_TEXT(
            join(arrays, " ", [](const NamedArray& named) { return named.array.has_data() ? named.name : "-"; }),
            "x - - -");
    }

    void a_remark_does_not_stop_a_run() {
        const Model model = graph_from(R"(
            inputs: {x: "float64[2]", other: "float64[2]"}
            nodes: [{out: y, op: Elemwise, in: [x], attrs: {scalar_op: Neg}}]
            outputs: [y, other])");
        RunOptions options{.inputs = read_arrays(data_path("arrays/remarks.npz")), .calls = 1};
        COMPARE_TEXT(run(model, options).outputs.at(0).preview(), "[-1.5, 2.0]");
        options.inputs[1].name = "other";
        QVERIFY_THROWS_EXCEPTION(InputError, run(model, options));
    }

    void objects_and_bombs_are_refused() {
        QVERIFY_THROWS_EXCEPTION(InputError, read_arrays(data_path("arrays/objects.npy")));
        QVERIFY_THROWS_EXCEPTION(InputError, read_arrays(data_path("arrays/zeros.npz"), {.unpacked_bytes = 1000}));
    }

    void a_damaged_archive_is_refused_or_gives_the_same_numbers() {
        const QTemporaryDir folder;
        const QString path = folder.filePath("damaged.npz");
        const QByteArray whole = read_bytes(QString::fromStdString(data_path("arrays/compressed.npz")));
        const Array first = read_arrays(data_path("arrays/compressed.npz")).at(0).array;
        int refused = 0;
        for (qsizetype at = 0; at < whole.size(); ++at) {
            QByteArray bytes = whole;
            bytes[at] = static_cast<char>(~bytes[at]);
            write_bytes(path, bytes);
            try {
                QVERIFY(read_arrays(path.toStdString()).at(0).array == first);
            } catch (const InputError&) {
                ++refused;
            }
        }
        QVERIFY(refused > whole.size() / 3);
    }
};

QTEST_APPLESS_MAIN(NpzTest)
#include "npz_test.moc"
