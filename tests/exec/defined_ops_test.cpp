#define QT_NO_KEYWORDS  // the executor has members named slots
#include <cmath>

#include "dialects/dialect.h"
#include "exec/lower/lowering.h"
#include "formats/load.h"
#include "formats/npz.h"
#include "tests/exec/runs.h"
#include "tests/support/paths.h"

using namespace opscope;
using namespace opscope::testing;

/// Only an op that is defined runs, and every op that runs is defined.
class DefinedOpsTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void every_converter_has_a_definition_with_a_shape_rule() {
        std::string lacking;
        for (const Family family : {Family::Theano, Family::Onnx}) {
            const Model model{.family = family, .graphs = {Graph()}};
            const std::vector<std::string> names = exec::converters_of(family).names();
            QVERIFY(names.size() > 200);
            for (const std::string& name : names) {
                const std::size_t dot = name.rfind('.');
                const Node node{.op = name.substr(dot + 1),
                                .domain = dot == std::string::npos ? "" : name.substr(0, dot),
                                .opset = family == Family::Onnx ? 99 : 0};
                const OpDefinition& definition = definition_of(model, model.top(), node);
                if (definition.name != name || definition.infer == nullptr || definition.kind == OpKind::Other) {
                    lacking += name + " ";
                }
            }
        }
        COMPARE_TEXT(lacking, "");
    }

    void a_solver_is_refused_and_not_run_as_its_objective() {
        VERIFY_CONTAINS(failure_of(load(data_path("pickles/minimize.pkl"))), "Minimize");
        VERIFY_CONTAINS(failure_of(load(data_path("pickles/root.pkl"))), "Root");
    }

    void a_lazy_conditional_gives_pytensors_results() {
        RunOptions options{.calls = 1};
        std::vector<Array> wanted;
        for (NamedArray& entry : read_arrays(data_path("pickles/lazy_if.npz"))) {
            entry.name.starts_with("output_") ? wanted.push_back(entry.array) : options.inputs.push_back(entry);
        }
        const std::vector<Array> outputs = run(load(data_path("pickles/lazy_if.pkl")), options).outputs;
        QCOMPARE(outputs.size(), wanted.size());
        for (std::size_t at = 0; at < wanted.size(); ++at) {
            QVERIFY(outputs[at].type() == wanted[at].type());
            for (std::int64_t index = 0; index < wanted[at].size(); ++index) {
                QVERIFY(std::abs(outputs[at].real_at(index) - wanted[at].real_at(index)) < 1e-5);
            }
        }
    }

    void a_users_scalar_op_is_not_run_as_its_namesake() {
        VERIFY_CONTAINS(failure_of(graph_from(R"(
            inputs: {x: "float32[2]"}
            nodes: [{out: y, op: Elemwise, in: [x], type: "float32[2]", attrs: {scalar_op: Composite}, scalar: f}]
            outputs: [y]
            graphs:
              f:
                inputs: {a: scalar float32}
                nodes: [{out: b, op: Exp, domain: my_ops, in: [a], type: scalar float32}]
                outputs: [b])")),
                        "my_ops");
    }

    void a_resize_on_which_runtimes_differ_says_so() {
        const auto notes_for = [](const std::string& scale) {
            const Model model = graph_from(R"(family: onnx
opsets: {"": 19}
inputs: {x: "float32[5]"}
constants: {s: {type: "float32[1]", data: [)" +
                                           scale + R"(]}}
nodes:
  - {out: y, op: Resize, in: [x, null, s], attrs: {mode: linear, coordinate_transformation_mode: align_corners}}
outputs: [y])");
            return join(run(model, {.calls = 1}).profile.notes, "\n");
        };
        VERIFY_CONTAINS(notes_for("0.5"), "differ from ONNX Runtime's");
        QVERIFY(!contains(notes_for("2"), "ONNX Runtime"));
    }
};

QTEST_APPLESS_MAIN(DefinedOpsTest)
#include "defined_ops_test.moc"
