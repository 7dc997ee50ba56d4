#include <QDir>
#include <QTemporaryDir>

#include "base/error.h"
#include "base/output_file.h"
#include "dialects/binding.h"
#include "dialects/label.h"
#include "dialects/validate.h"
#include "graph/scope.h"
#include "tests/support/checks.h"
#include "tests/support/graphs.h"
#include "tests/support/program.h"

using namespace opscope;
using namespace opscope::testing;

class StructureTest : public QObject {
    Q_OBJECT

private slots:
    void a_formula_has_only_the_brackets_that_it_needs() {
        const Model model = graph_from(R"(
            inputs: {x: float32, y: float32}
            nodes: [{out: z, op: Elemwise, in: [x, y], type: float32, attrs: {scalar_op: Composite}, scalar: f}]
            outputs: [z]
            graphs:
              f:
                inputs: {a: scalar float32, b: scalar float32}
                nodes:
                  - {out: p, op: Mul, in: [a, b]}
                  - {out: s, op: Add, in: [p, b]}
                  - {out: d, op: Sub, in: [a, s]}
                  - {out: q, op: Sqr, in: [d]}
                  - {out: t, op: Tanh, in: [q]}
                outputs: [t])");
        COMPARE_TEXT(formula(model, model.top(), model.top().nodes[0]), "tanh((i0 - (i0 * i1 + i1))²)");
    }

    void ids_run_on_through_the_branches_of_a_node() {
        const Model model = graph_from(R"(
            family: onnx
            opsets: {"": 17}
            inputs: {c: bool, x: float32}
            nodes: [{out: y, op: If, in: [c, x, x], bodies: [{branch: a, captures: 1}, {branch: b, captures: 1}]}]
            outputs: [y]
            graphs:
              a: {inputs: {x: "?"}, nodes: [{out: r, op: Neg, in: [x]}, {out: s, op: Abs, in: [r]}], outputs: [s]}
              b: {inputs: {x: "?"}, nodes: [{out: t, op: Exp, in: [x]}], outputs: [t]})");
        COMPARE_TEXT(find_node(model, {0, 2})->node().op, "Exp");
        QVERIFY(!find_node(model, {0, 3}));
        COMPARE_TEXT(path_text(require_node(model, "t").path()), "0/2");
        QCOMPARE(bind(model, model.top(), model.top().nodes[0], 1).input_from, std::vector<std::uint32_t>{2});
    }

    void a_scan_binds_each_tap_to_its_buffer() {
        const Model model = graph_from(R"(
            inputs: {n: int64, xs: "float32[?]", h: "float32[?]", w: float32}
            nodes:
              - {out: [hs, ys], op: Scan, in: [n, xs, h, n, w], type: ["float32[?]", "float32[?]"], loop: step,
                 attrs: {n_seqs: 1, mit_sot_in_slices: [[-2, -1]], n_nit_sot: 1, as_while: true}}
            outputs: [hs, ys]
            graphs:
              step: {inputs: {x: float32, older: float32, old: float32, w: float32}, outputs: [older, x, w]})");
        const Binding binding = bind(model, model.top(), model.top().nodes[0], 0);
        QCOMPARE(binding.input_from, (std::vector<std::uint32_t>{1, 2, 2, 4}));
        QCOMPARE(binding.output_to, (std::vector<std::uint32_t>{0, 1, kNone}));
    }

    void bodies_that_double_at_each_level_hit_the_limit() {
        std::string yaml =
            "opscope: 1\ninputs: {x: float32}\nnodes: [{out: y, op: Call, in: [x], call: g0}]\noutputs: [y]\ngraphs:\n";
        for (int level = 0; level < 60; ++level) {
            const std::string next = "g" + std::to_string(level + 1);
            yaml += "  g" + std::to_string(level) +
                    ": {inputs: {x: float32}, outputs: [z], nodes: [{out: y, op: Call, in: [x], call: " + next +
                    "}, {out: z, op: Call, in: [y], call: " + next + "}]}\n";
        }
        VERIFY_CONTAINS(refusal(yaml + "  g60: {inputs: {x: float32}, outputs: [x]}\n"), "--max-nodes");
    }

    void a_write_replaces_the_file_and_leaves_no_other() {
        const QTemporaryDir folder;
        write_bytes(folder.filePath("out"), "old");
        write_file(folder.filePath("out").toStdString(), "new");
        QCOMPARE(read_bytes(folder.filePath("out")), "new");
        QCOMPARE(QDir(folder.path()).entryList(QDir::Files | QDir::Hidden), QStringList{"out"});
        QVERIFY_THROWS_EXCEPTION(InputError, write_file("/dev/full", "text"));
    }
};

QTEST_APPLESS_MAIN(StructureTest)
#include "structure_test.moc"
