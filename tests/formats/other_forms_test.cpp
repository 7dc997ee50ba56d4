#include "exec/run.h"
#include "formats/load.h"
#include "tests/support/checks.h"
#include "tests/support/graphs.h"
#include "tests/support/paths.h"
#include "tests/support/program.h"

using namespace opscope;
using namespace opscope::testing;

/// The files come from tests/data/make_other_forms.py.
class OtherFormsTest : public QObject {
    Q_OBJECT

    static std::string bytes_of(const std::string& name) {
        return read_bytes(QString::fromStdString(data_path("other_forms/" + name))).toStdString();
    }

private slots:
    void arrays_outside_the_opcodes_are_read() {
        const std::array<double, 2> x{1, 2};
        const RunOptions options{.inputs = {{"x", Array::of_reals(DType::Float64, {2}, x)}}, .calls = 1};
        for (const std::string name : {"theano_dump.zip", "plain.joblib", "zlib.joblib"}) {
            // [1, 2] @ [[0, 1, 2], [3, 4, 5]] + [10, 20, 30]
            COMPARE_TEXT(run(load(data_path("other_forms/" + name)), options).outputs.at(0).preview(),
                         "[16.0, 29.0, 42.0]");
        }
    }

    void the_rest_are_named_with_a_way_out() {
        VERIFY_CONTAINS(refusal(bytes_of("weights.joblib")), "only weights");
        VERIFY_CONTAINS(refusal(bytes_of("lzma.joblib")), "compressed with lzma");
        VERIFY_CONTAINS(refusal(bytes_of("summary.txt")), "profile.summary()");
        for (const std::string form : {"json", "textproto", "onnxtxt"}) {
            VERIFY_CONTAINS(refusal(bytes_of("relu." + form)), "onnx.load(path, format=\"" + form + "\")");
        }
    }

    void a_summary_beside_a_dump_is_passed_over() {
        COMPARE_TEXT(refusal(bytes_of("summary.txt") + "Exp [id A]\n └─ x [id B]\n"), "(accepted)");
    }

    void a_cut_file_is_refused() {
        for (const std::string name : {"theano_dump.zip", "plain.joblib", "zlib.joblib"}) {
            const std::string whole = bytes_of(name);
            for (std::size_t size = 0; size < whole.size(); size += 7) {
                QVERIFY(refusal(whole.substr(0, size)) != "(accepted)");
            }
        }
    }
};

QTEST_APPLESS_MAIN(OtherFormsTest)
#include "other_forms_test.moc"
