#include <QTemporaryDir>

#include "formats/npz.h"
#include "tests/exec/runs.h"

using namespace opscope;
using namespace opscope::testing;

class LabelsTest : public QObject {
    Q_OBJECT

    /// Its scores are its two features, so each label is that of the larger.
    static Model classifier(const std::string& last_node) {
        return graph_from(R"(family: onnx
opsets: {"": 21, ai.onnx.ml: 3}
inputs: {x: "float32[3,2]"}
nodes:
  - out: [label, scores]
    op: LinearClassifier
    domain: ai.onnx.ml
    in: [x]
    attrs: {classlabels_strings: [cat, dög], coefficients: [1.0, 0.0, 0.0, 1.0], intercepts: [0.0, 0.0]}
  - )" + last_node + "\noutputs: [y]");
    }

    static std::string labels_from(const Model& model) {
        const RunOptions options{.inputs = {named("x", DType::Float32, {3, 2}, {2, 1, 0, 1, 5, 6})}, .calls = 1};
        return join(run(model, options).outputs[0].strings(), " ");
    }

private slots:
    void strings_pass_through_ops_that_only_move_them() {
        COMPARE_TEXT(labels_from(classifier("{out: y, op: Identity, in: [label]}")), "cat dög dög");
        COMPARE_TEXT(labels_from(classifier("{out: y, op: Cast, in: [label], attrs: {to: 8}}")), "cat dög dög");
        COMPARE_TEXT(labels_from(classifier("{out: y, op: Concat, in: [label, label], attrs: {axis: 0}}")),
                     "cat dög dög cat dög dög");
    }

    void an_encoder_gives_strings() {
        const Model model = classifier(R"({out: whole, op: Cast, in: [scores], attrs: {to: 7}}
  - {out: y, op: LabelEncoder, domain: ai.onnx.ml, in: [whole],
     attrs: {keys_int64s: [2, 1], values_strings: [two, one], default_string: other}})");
        COMPARE_TEXT(labels_from(model), "two one other one other other");
    }

    void no_op_computes_with_strings() {
        VERIFY_CONTAINS(failure_of(classifier("{out: y, op: Equal, in: [label, label]}")), "no kernels for string");
        VERIFY_CONTAINS(failure_of(classifier("{out: y, op: Cast, in: [label], attrs: {to: 1}}")), "from strings");
    }

    void numpy_gets_padded_code_points() {
        const QTemporaryDir folder;
        const QString path = folder.filePath("labels.npz");
        write_npz(path.toStdString(), {{"y", Array::of_strings({2}, {"a", "ö€😀"})}});
        QFile file(path);
        QVERIFY(file.open(QIODevice::ReadOnly));
        const QByteArray bytes = file.readAll();
        QVERIFY(bytes.contains("'descr': '<U3'"));
        QVERIFY(bytes.contains(QByteArray::fromHex("61000000 00000000 00000000 f6000000 ac200000 00f60100")));
    }
};

QTEST_APPLESS_MAIN(LabelsTest)
#include "labels_test.moc"
