#include "analysis/check.h"
#include "analysis/diff.h"
#include "dialects/onnx/ops.h"
#include "dialects/shapes/solver.h"
#include "formats/load.h"
#include "formats/yaml/yaml_graph.h"
#include "tests/support/checks.h"
#include "tests/support/graphs.h"

using namespace opscope;
using namespace opscope::testing;

/// What follows from the definitions of ops: types, findings, differences and costs.
class DefinitionsTest : public QObject {
    Q_OBJECT

    static Model onnx(const std::string& inputs, const std::string& nodes, int opset = 17) {
        return graph_from("family: onnx\nopsets: {\"\": " + std::to_string(opset) +
                          ", com.microsoft: 1, org.example: 1}\ninputs: {" + inputs + R"(}
constants:
  zero: {type: "int64[1]", data: [0]}
  rest: {type: "int64[2]", data: [-1, 8]}
  w: {type: "float32[7,4]", fill: 1}
outputs: [y]
nodes: [)" + nodes + "]");
    }

    static std::string result_type(const Model& model) {
        return to_string(model.top().values[model.top().outputs[0]].type);
    }

    static std::string findings(const Model& model) {
        return join(check(model), "\n", [](const Finding& finding) { return finding.rule + ": " + finding.message; });
    }

    static std::string edits(const Model& before, const Model& after) {
        std::vector<Edit> found = diff(before, after).edits;
        std::erase_if(found, [](const Edit& edit) { return edit.changes.empty(); });
        return join(found, "\n", &Edit::summary);
    }

    static std::string cost(const Model& model) {
        dialects::Solver solver(model);
        solver.solve();
        return solver.multiply_adds().text();
    }

private slots:
    void sizes_are_expressions() {
        COMPARE_TEXT(result_type(onnx("x: 'float32[batch,seq,8]'", "{out: y, op: Reshape, in: [x, rest]}")),
                     "float32[batch*seq,8]");
        COMPARE_TEXT(result_type(onnx("a: 'float32[past,8]', b: 'float32[seq,8]'",
                                      "{out: y, op: Concat, in: [a, b], attrs: {axis: 0}}")),
                     "float32[past+seq,8]");
    }

    void a_computed_type_wins_and_the_claim_is_one_finding() {
        const Model model = onnx("x: 'float32[4]'", R"(
            {out: wide, op: Cast, in: [x], type: 'float32[4]', attrs: {to: 11}},
            {out: y, op: Exp, in: [wide], type: 'float32[4]'})");
        for (const Model& each : {model, load_bytes(Bytes::own(write_yaml(model).text), "a.yaml")}) {
            COMPARE_TEXT(result_type(each), "float64[4]");
            COMPARE_TEXT(findings(each),
                         "type-mismatch: Cast{float64} gives float64, but the file declares float32 'wide'\n"
                         "float64-source: float32 'x' is cast to float64, which reaches 2 nodes");
        }
    }

    void a_stale_shape_does_not_cause_a_mismatch() {
        const Model model = onnx("x: 'float32[n,7]'", R"(
            {out: a, op: Relu, in: [x], type: 'float32[1,3]'}, {out: y, op: MatMul, in: [a, w]})");
        COMPARE_TEXT(findings(model), "");
        COMPARE_TEXT(result_type(model), "float32[n,4]");
    }

    void shapes_that_cannot_fit_are_found_once() {
        const std::string nodes = "{out: a, op: MatMul, in: [x, w]}, {out: y, op: Relu, in: [a]}";
        COMPARE_TEXT(findings(onnx("x: 'float32[n,8]'", nodes)),
                     "shape-mismatch: MatMul cannot take 'x' float32[n,8] and 'w' float32[7,4]: the inner sizes are 8 "
                     "and 7");
        COMPARE_TEXT(findings(onnx("x: 'float32[n,m]'", nodes)),
                     "fixed-axis: axis 1 ('m') of input 'x' is declared dynamic, but MatMul with 'w' works only with "
                     "the size 7");
        VERIFY_CONTAINS(findings(onnx("x: 'float32[3,4]'", "{out: y, op: Add, in: [x, w]}")), "are 3 and 7");
        VERIFY_CONTAINS(findings(onnx("x: 'float32[3,4]'", "{out: y, op: Reshape, in: [x, rest]}")),
                        "12 elements do not divide into parts of 8");
        VERIFY_CONTAINS(findings(graph_from(R"(
            inputs: {a: "float32[2,3]", b: "float32[4,5]"}
            nodes: [{out: y, op: Dot, in: [a, b], type: "float32[2,5]"}]
            outputs: [y])")),
                        "the inner sizes are 3 and 4");
    }

    void a_branch_that_is_not_taken_may_not_fit() {
        const auto with_condition = [](const std::string& condition) {
            return graph_from(R"(family: onnx
opsets: {"": 17}
inputs: {x: "float32[2,3]"}
constants: {c: {type: bool, data: )" +
                              condition + R"(}}
nodes: [{out: y, op: If, in: [c, x, x], bodies: [{branch: square, captures: 1}, {branch: same, captures: 1}]}]
outputs: [y]
graphs:
  square: {inputs: {a: "?"}, nodes: [{out: b, op: MatMul, in: [a, a]}], outputs: [b]}
  same: {inputs: {a: "?"}, outputs: [a]})");
        };
        COMPARE_TEXT(findings(with_condition("false")), "");
        COMPARE_TEXT(result_type(with_condition("false")), "float32[2,3]");
        VERIFY_CONTAINS(findings(with_condition("true")), "shape-mismatch");
    }

    void a_default_is_no_change() {
        const auto with = [](const std::string& attributes) {
            return onnx("x: 'float32[4,3]'", "{out: y, op: Gather, in: [x, zero], attrs: {" + attributes + "}}");
        };
        COMPARE_TEXT(edits(with(""), with("axis: 0")), "");
        COMPARE_TEXT(edits(with("axis: -1"), with("axis: 1")), "");
        VERIFY_CONTAINS(edits(with(""), with("axis: 1")), "axis: 0 → 1");
        const auto pool = [](const std::string& attributes) {
            return onnx("x: 'float32[1,1,4]'",
                        "{out: y, op: MaxPool, in: [x], attrs: {kernel_shape: [2]" + attributes + "}}");
        };
        COMPARE_TEXT(edits(pool(""), pool(", strides: [1], pads: [0, 0], ceil_mode: 0")), "");
        VERIFY_CONTAINS(edits(pool(""), pool(", strides: [2]")), "strides");
    }

    void another_domain_is_a_change() {
        VERIFY_CONTAINS(edits(onnx("x: 'float32[4]'", "{out: y, op: Relu, in: [x]}"),
                              onnx("x: 'float32[4]'", "{out: y, op: Relu, domain: org.example, in: [x]}")),
                        "'org.example'");
    }

    void an_opset_is_a_change_where_it_changes_the_meaning() {
        const auto softmax = [](int opset, int axis) {
            return onnx("x: 'float32[2,3,4]'",
                        "{out: y, op: Softmax, in: [x], attrs: {axis: " + std::to_string(axis) + "}}", opset);
        };
        VERIFY_CONTAINS(edits(softmax(11, 1), softmax(13, 1)), "over that axis and all after it");
        COMPARE_TEXT(edits(softmax(11, 2), softmax(13, -1)), "");
    }

    void inputs_have_their_schemas_names() {
        COMPARE_TEXT(dialects::onnx::find_op("", "Slice", 13)->input_name(1), "starts");
        COMPARE_TEXT(dialects::onnx::find_op("", "Concat", 13)->input_name(5), "inputs");
    }

    void costs_count_multiply_adds() {
        COMPARE_TEXT(cost(onnx("x: 'float32[batch,7]'", "{out: y, op: MatMul, in: [x, w]}")), "batch*28");
        // 6 by 6 places, 4 filters, each of 3 by 3 over 2 of the 4 channels.
        COMPARE_TEXT(cost(onnx("x: 'float32[1,4,8,8]', f: 'float32[4,2,3,3]'",
                               "{out: y, op: Conv, in: [x, f], attrs: {group: 2}}")),
                     std::to_string(6 * 6 * 4 * 3 * 3 * 2));
        COMPARE_TEXT(cost(onnx("x: '?'", "{out: y, op: MatMul, in: [x, w]}")), "");
    }

    void a_graph_that_is_not_compiled_is_not_placed() {
        const auto with_last = [](const std::string& node) {
            return graph_from(R"(inputs: {w: "gpu float32[?,?]"}
nodes:
  - {out: h, op: HostFromGpu, in: [w]}
  - {out: t, op: Elemwise, in: [h], attrs: {scalar_op: Tanh}}
  - {out: g, op: GpuFromHost, in: [t]}
  - )" + node + "\noutputs: [y]");
        };
        const std::vector<Finding> found = check(with_last("{out: y, op: GpuContiguous, in: [g]}"));
        COMPARE_TEXT(join(found, " ", &Finding::rule), "not-placed");
        const Model compiled = with_last("{out: y, op: GpuElemwise, in: [g], attrs: {scalar_op: Exp}}");
        VERIFY_CONTAINS(findings(compiled), "host-fallback");
        QVERIFY(!contains(findings(compiled), "not-placed"));
    }
};

QTEST_APPLESS_MAIN(DefinitionsTest)
#include "definitions_test.moc"
