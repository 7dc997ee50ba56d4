#include "analysis/check.h"
#include "tests/support/checks.h"
#include "tests/support/graphs.h"

using namespace opscope;
using namespace opscope::testing;

class PlacementRulesTest : public QObject {
    Q_OBJECT

    static std::string of_rule(const Model& model, std::string_view rule, const CheckOptions& options = {}) {
        std::string text;
        for (const Finding& finding : check(model, options)) {
            text += finding.rule == rule ? path_text(finding.node) + ": " + finding.message + "; " + finding.hint + "\n"
                                         : "";
        }
        return text;
    }

    static Model onnx(int opset, const std::string& nodes) {
        return graph_from("family: onnx\nopsets: {\"\": " + std::to_string(opset) + R"(}
inputs: {x: "float32[1,3,8,8]", n: "int64[4,4]"}
constants:
  scales: {type: "float32[4]", data: [1, 1, 2, 2]}
  mean: {type: "float64[8]", fill: 0.5}
  first: {type: "int64[1]", data: [0]}
outputs: [y]
nodes: [{out: a, op: Relu, in: [x]}, )" +
                          nodes + "]");
    }

private slots:
    void a_fallback_in_a_loop_gives_all_three_findings() {
        const Model model = graph_from(R"(
            inputs: {n: int64, h: "gpu float32[?,4]"}
            nodes: [{out: hs, op: Scan, in: [n, h], type: "gpu float32[?,4]", loop: step, attrs: {tap_array: [[-1]]}}]
            outputs: [hs]
            graphs:
              step:
                inputs: {h: "gpu float32[4]"}
                nodes:
                  - {out: down, op: HostFromGpu, in: [h]}
                  - {out: sorted, op: SortOp, in: [down]}
                  - {out: up, op: GpuFromHost, in: [sorted]}
                outputs: [up])");
        VERIFY_CONTAINS(of_rule(model, "host-fallback"),
                        "0/1: SortOp runs on the host because it has no GPU form, which takes copying 16 B");
        VERIFY_CONTAINS(of_rule(model, "transfer-round-trip"), "0/1: 16 B leaves the GPU, passes through SortOp");
        VERIFY_CONTAINS(of_rule(model, "transfer-in-loop"),
                        "0/0: 16 B is copied from the GPU to the host at every step");
        VERIFY_CONTAINS(of_rule(model, "transfer-in-loop"), "0/2: 16 B is copied from the host to the GPU");
    }

    void float64_is_given_as_the_reason_and_an_output_copy_is_none() {
        const Model model = graph_from(R"(
            inputs: {x: "gpu float32[?,?]", w: "float64[?,?]"}
            nodes: [{out: down, op: HostFromGpu, in: [x]}, {out: y, op: Dot, in: [down, w]}, {out: z, op: HostFromGpu, in: [x]}]
            outputs: [y, z])");
        QCOMPARE(split(of_rule(model, "host-fallback"), '\n').size(), 2U);
        VERIFY_CONTAINS(of_rule(model, "host-fallback"), "because its input 'w' is float64");
        COMPARE_TEXT(of_rule(model, "transfer-round-trip"), "");
    }

    void a_shape_that_a_device_node_wants_on_the_host_is_no_fallback() {
        COMPARE_TEXT(of_rule(onnx(17, "{out: s, op: MemcpyToHost, in: [n]}, {out: y, op: Reshape, in: [a, s]}"),
                             "host-fallback"),
                     "");
        VERIFY_CONTAINS(
            of_rule(onnx(17, "{out: s, op: MemcpyToHost, in: [a]}, {out: y, op: Atan, in: [s]}"), "host-fallback"),
            "2: Atan");
    }

    void the_old_cuda_back_end_has_its_own_reasons() {
        const std::string graph = R"(
            inputs: {x: "gpu float32[?,?]"}
            nodes:
              - {out: down, op: HostFromGpu, in: [x]}
              - {out: less, op: Elemwise, in: [down, down], type: "int8[?,?]", attrs: {scalar_op: LT}, destroys: {0: 0}}
              - {out: [top, place], op: MaxAndArgmax, in: [down], type: ["float32[?]", "int64[?]"]}
              - {out: running, op: CumOp, in: [down], type: "float32[?,?]"}
            outputs: [less, top, place, running])";
        const Model model = graph_from(graph + "\n            old_cuda: true");
        const std::string found = of_rule(model, "host-fallback");
        VERIFY_CONTAINS(found, "because its result is int8, and Theano's old CUDA back end holds only float32");
        VERIFY_CONTAINS(found, "because Theano's old CUDA back end has no MaxAndArgmax");
        QVERIFY(!contains(found, "cuDNN"));
        QVERIFY(!contains(of_rule(graph_from(graph), "host-fallback"), "old CUDA"));
    }

    void a_saved_placement_is_explained_for_its_own_provider() {
        const Model model = onnx(17, R"({out: a_WebGpuExecutionProvider, op: Tanh, in: [a]},
            {out: s, op: MemcpyToHost, in: [a_WebGpuExecutionProvider]}, {out: y, op: Round, in: [s]})");
        VERIFY_CONTAINS(of_rule(model, "host-fallback"), "has no WebGPU kernel for this op");
    }

    void mismatches_name_the_cause() {
        const auto mismatch = [](const std::string& node) { return of_rule(onnx(17, node), "type-mismatch"); };
        VERIFY_CONTAINS(mismatch("{out: y, op: Sub, in: [a, mean]}"),
                        "float32 'a' and float64 'mean'; cast 'mean' to float32");
        VERIFY_CONTAINS(mismatch("{out: y, op: Tanh, in: [n]}"), "does not take int64 'n'");
        VERIFY_CONTAINS(mismatch("{out: y, op: Add, in: [a]}"), "lacks input 1");
        VERIFY_CONTAINS(mismatch("{out: y, op: Tanh, in: [a], type: int8}"),
                        "gives float32, but the file declares int8 'y'");
        COMPARE_TEXT(mismatch("{out: y, op: Pow, in: [a, first]}"), "");
    }
};

QTEST_APPLESS_MAIN(PlacementRulesTest)
#include "placement_rules_test.moc"
