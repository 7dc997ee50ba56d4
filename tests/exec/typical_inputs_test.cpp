#include "tests/exec/runs.h"

using namespace opscope;
using namespace opscope::testing;

class TypicalInputsTest : public QObject {
    Q_OBJECT

    static Model onnx_graph(const std::string& text) { return graph_from("family: onnx\nopsets: {'': 21}\n" + text); }

    static std::string notes_of(const Model& model, const std::vector<NamedArray>& inputs = {}) {
        return join(run(model, {.inputs = inputs, .calls = 1}).profile.notes, "\n");
    }

private slots:
    void lengths_cover_their_own_sequences() {
        const Model model = onnx_graph(R"(
inputs: {tokens: "int64[2,7]", audio: "float32[2,80,frames]", audioLengths: "int32[2]", tokens_len: "int64[2]"}
nodes: []
outputs: [audioLengths, tokens_len])");
        const std::vector<Array> outputs = run(model, {.shapes = {{"frames", {300}}}, .calls = 1}).outputs;
        QCOMPARE(outputs[0].integers(), (std::vector<std::int64_t>{300, 300}));
        QCOMPARE(outputs[1].integers(), (std::vector<std::int64_t>{7, 7}));
    }

    void settings_have_their_usual_values() {
        const Model model = onnx_graph(R"(
inputs: {scales: "float32[3]", sr: int64, grayscale: "float32[3]"}
nodes: []
outputs: [scales, sr, grayscale])");
        const std::vector<Array> outputs = run(model, {.calls = 1}).outputs;
        COMPARE_TEXT(outputs[0].preview(), "[1.0, 1.0, 1.0]");
        QCOMPARE(outputs[1].integer_at(0), 16000);
        QVERIFY(outputs[2].real_at(0) != outputs[2].real_at(1));
    }

    void a_size_that_values_decide_is_noted() {
        const Model model = onnx_graph(R"(
inputs: {x: "float32[9]", y: "float32[9]"}
nodes:
  - {out: z, op: Add, in: [x, y]}
  - {out: found, op: NonZero, in: [x]}
outputs: [z, found])");
        VERIFY_CONTAINS(notes_of(model), "work depends on the values generated for x, first at node 1 (NonZero)");
        QVERIFY(!contains(notes_of(model, {named("x", DType::Float32, {9}, std::vector(9, 1.0))}), "work depends"));
    }

    void a_size_that_a_shape_decides_is_not() {
        const Model model = onnx_graph(R"(
inputs: {x: "float32[batch,9]"}
nodes:
  - {out: size, op: Shape, in: [x]}
  - {out: blank, op: ConstantOfShape, in: [size]}
outputs: [blank])");
        QVERIFY(!contains(notes_of(model), "work depends"));
    }

    void a_branch_that_values_decide_is_noted() {
        const Model model = graph_from(R"(
            inputs: {c: int8, x: "float32[3]", y: "float32[3]"}
            nodes: [{out: z, op: IfElse, in: [c, x, y], type: "float32[3]", attrs: {n_outs: 1}}]
            outputs: [z])");
        VERIFY_CONTAINS(notes_of(model), "values generated for c, first at node 0 (IfElse)");
    }
};

QTEST_APPLESS_MAIN(TypicalInputsTest)
#include "typical_inputs_test.moc"
