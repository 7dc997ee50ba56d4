#include <QDir>
#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QTemporaryDir>

#include "formats/npz.h"
#include "tests/support/checks.h"
#include "tests/support/paths.h"
#include "tests/support/program.h"

using namespace opscope;
using namespace opscope::testing;

/// `run`, `report`, `devices` and `cache`, as a user calls them.
class RunTest : public QObject {
    Q_OBJECT

    QTemporaryDir folder_;

    Outcome opscope(const QString& line) const { return run_opscope(line.split(' '), folder_.path()); }
    QJsonDocument json(const QString& line) const {
        return QJsonDocument::fromJson(opscope(line + " --format json").out.toUtf8());
    }

    void expect(const QString& line, int exit_code, const char* text) const {
        const Outcome done = opscope(line);
        VERIFY_CONTAINS((done.out + done.err).toStdString(), text);
        QCOMPARE(done.exit_code, exit_code);
    }

private slots:
    void initTestCase() {
        qputenv("OPSCOPE_CACHE_DIR", folder_.filePath("cache").toUtf8());
        const QByteArray graph = R"(opscope: 1
inputs: {x: "float32[?]"}
nodes:
  - {out: sorted, op: SortOp, in: [x], type: "float32[?]", at: "model.py:3"}
  - {out: y, op: OpFromGraph, in: [sorted], call: square}
outputs: [y]
graphs:
  square: {inputs: {a: "float32[?]"}, nodes: [{out: b, op: Elemwise, in: [a], attrs: {scalar_op: Sqr}}], outputs: [b]}
)";
        write_bytes(folder_.filePath("g.yaml"), graph);
        write_bytes(folder_.filePath("other.yaml"), QByteArray(graph).replace("SortOp", "Softmax"));
        write_npz(folder_.filePath("in.npz").toStdString(),
                  {{"x", Array::of_reals(DType::Float32, {4}, std::array{3.0, -1.0, 2.0, 0.0})}});
    }

    void outputs_and_a_profile_are_stored() {
        expect("run g.yaml --inputs in.npz --outputs out.npz --profile p.json --calls 5", 0, "By source line");
        COMPARE_TEXT(read_arrays(folder_.filePath("out.npz").toStdString()).at(0).array.preview(),
                     "[1.0, 0.0, 4.0, 9.0]");
        const QJsonDocument stored = json("report g.yaml --profile p.json");
        QCOMPARE(stored, QJsonDocument::fromJson(read_bytes(folder_.filePath("p.json"))));
        QCOMPARE(stored["nodes"][2]["id"], "1/0");
        QCOMPARE(stored["nodes"][2]["calls"], 5);
        QCOMPARE(stored["nodes"][1]["seconds"], stored["nodes"][2]["seconds"]);
        expect("report other.yaml --profile p.json", 2, "p.json: it is a profile of another graph");
        expect("report g.yaml --profile g.yaml", 2, "it is not JSON");
        expect("report g.yaml", 2, "it carries no profile");
    }

    void an_output_that_is_not_finite_is_noted_and_traced() {
        write_bytes(folder_.filePath("root.yaml"), R"(opscope: 1
inputs: {x: "float32[?]"}
nodes:
  - {out: r, op: Elemwise, in: [x], attrs: {scalar_op: Sqrt}, at: "model.py:7"}
  - {out: y, op: Sum, in: [r], type: float32}
outputs: [y]
)");
        expect("run root.yaml --inputs in.npz --calls 1", 0,
               "output 'y' is not finite (NaN); `opscope run --trace-nan`");
        expect("run root.yaml --inputs in.npz --calls 1 --trace-nan", 3, "Sqrt gives NaN for x[1] = -1");
        const QJsonValue traced = json("run root.yaml --inputs in.npz --calls 1 --trace-nan")["non_finite"];
        QCOMPARE(traced["node"]["id"], "0");
        QCOMPARE(traced["index"], QJsonArray{1});
        QCOMPARE(traced["source"]["line"], 7);
        expect("run g.yaml --inputs in.npz --calls 1 --trace-nan", 0, "Every output is finite");
        QVERIFY(json("run g.yaml --inputs in.npz --calls 1 --trace-nan")["non_finite"].isNull());
    }

    void values_are_shown_and_saved() {
        write_bytes(folder_.filePath("large.yaml"), R"(opscope: 1
inputs: {x: "float32[?]"}
constants: {scale: {type: "float32[1]", data: [30000]}}
nodes:
  - {out: scaled, op: Elemwise, in: [x, scale], attrs: {scalar_op: Mul}}
  - {out: unused, op: Elemwise, in: [x], attrs: {scalar_op: Neg}}
  - {out: y, op: Sum, in: [scaled], type: float32}
outputs: [y]
)");
        const QString run = "run large.yaml --inputs in.npz --calls 1 ";
        expect(run + "--outputs out.npz --save scaled", 0, "120000.0");
        const NamedArray saved = read_arrays(folder_.filePath("out.npz").toStdString()).at(1);
        COMPARE_TEXT(saved.name + saved.array.preview(), "scaled[90000.0, -30000.0, 60000.0, 0.0]");
        expect(run + "--save scaled", 2, "needs --outputs");
        expect(run + "--outputs out.npz --save absent", 2, "no node has the id or name 'absent'");
        expect(run + "--outputs out.npz --save unused", 2, "No output needs it");
        expect(run + "--ranges --profile ranges.json", 0, "By range (2 of 4 values beyond float16)");
        expect("report large.yaml --profile ranges.json", 0, "-30000 to 90000");
        expect("render large.yaml --profile ranges.json --color range -o -", 0, "float16 overflows");
        expect("render large.yaml --run --inputs in.npz --calls 1 --color range -o -", 0, "-30000 to 90000");
        expect("render large.yaml --color range -o -", 2, "add --run");
    }

    void a_trace_nests_inner_nodes() {
        QString phases;
        const QJsonDocument trace =
            QJsonDocument::fromJson(opscope("run g.yaml --shape x=9 --calls 1 --trace -").out.toUtf8());
        for (const auto event : trace["traceEvents"].toArray()) {
            phases += event.toObject()["ph"].toString();
        }
        QCOMPARE(phases, "MBECBBECE");
    }

    void bad_usage_exits_with_2_and_an_absent_device_with_3() {
        expect("run g.yaml --shape y=4", 2, "the graph has no input 'y'");
        expect("run g.yaml --shape x=a", 2, "'a' is not a size");
        expect("run g.yaml --inputs absent.npz", 2, "absent.npz");
        expect("run g.yaml --shape x=4 --device tpu", 2, "must be cpu, cuda or opencl");
        expect("run g.yaml --shape x=4 --verify", 2, "needs --device");
        expect("run g.yaml --shape x=4 --device cuda:99", 3, "is not available");
    }

    void check_predicts_the_fallback() { expect("check g.yaml --target cuda", 1, "no device kernel for sort"); }

    void a_run_on_opencl_fills_the_cache() {
        QCOMPARE(json("devices")["devices"][0]["id"], "cpu");
        if (!json("devices")["unavailable"]["opencl"].isUndefined()) {
            QSKIP("there is no OpenCL device");
        }
        expect("run g.yaml --inputs in.npz --device opencl --verify --calls 2", 0,
               "fallback: there is no device kernel for sort");
        QCOMPARE(json("cache list")["entries"][0]["fused"], "mul (contiguous)");
        const QString toolchain = json("cache dir --list")["caches"][0]["folder"].toString();
        write_bytes(toolchain + "/0123456789abcdef.kernel", "opscope kernel 0\n");
        write_bytes(toolchain + "/0123456789abcdee.kernel", "noise");
        write_bytes(toolchain + "/notes.txt", "mine");
        QCOMPARE(json("cache cleanup")["removed"], 2);
        QCOMPARE(json("cache purge")["removed"], 1);
        QCOMPARE(QDir(toolchain).entryList(QDir::Files), QStringList{"notes.txt"});
    }

    void a_compile_directory_is_listed() {
        const QByteArray key = read_bytes(QString::fromStdString(data_path("arrays/compiled_key.pkl")));
        for (const auto& [name, bytes] : {std::pair("a/key.pkl", key),
                                          {"a/m1.so", ""},
                                          {"b/key.pkl", key + QByteArray(2 << 20, ' ')},
                                          {"c/key.pkl", key.left(50)},
                                          {"c/m3.so", ""}}) {
            const QString path = folder_.filePath("base/compiledir_x/tmp") + name;
            QDir().mkpath(QFileInfo(path).path());
            write_bytes(path, bytes);
        }
        const QJsonValue entries = json("cache list base")["entries"];
        QCOMPARE(entries[0]["op"], "Elemwise");
        QCOMPARE(entries[0]["fused"], "Add Tanh");
        QCOMPARE(entries[0]["types"], "float32[2d], float32[2d]");
        QCOMPARE(entries[0]["keys"], 1);
        QVERIFY(entries[0]["stale"].isNull() && entries[1]["oversized_key"].toBool());
        QCOMPARE(entries[1]["stale"], "it has no compiled library");
        QCOMPARE(entries[2]["stale"], "its key.pkl is unreadable");
        expect("cache list absent", 2, "absent: cannot read");
    }
};

QTEST_GUILESS_MAIN(RunTest)
#include "run_test.moc"
