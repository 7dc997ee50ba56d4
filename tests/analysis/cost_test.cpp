#include "analysis/cost.h"

#include <random>

#include <fmt/core.h>

#include "tests/support/checks.h"
#include "tests/support/graphs.h"

using namespace opscope;
using namespace opscope::testing;

class CostTest : public QObject {
    Q_OBJECT

    static Model onnx(const std::string& rest) {
        return graph_from("family: onnx\nopsets: {\"\": 21, com.microsoft: 1, org.example: 1}\n" + rest);
    }

    static Model attention() {
        return onnx(R"(inputs: {x: "float32[batch_size,sequence_length,16]"}
constants:
  w: {type: "float32[16,16]", fill: 1}
  half: {type: float32, data: [0.5]}
nodes:
  - {out: q, op: MatMul, in: [x, w]}
  - {out: k, op: MatMul, in: [x, w]}
  - {out: t, op: Transpose, in: [k], attrs: {perm: [0, 2, 1]}}
  - {out: s, op: MatMul, in: [q, t]}
  - {out: y, op: Mul, in: [s, half]}
outputs: [y])");
    }

private slots:
    void a_weight_counts_once_at_its_first_reader() {
        const Costs costs(attention());
        QCOMPARE(costs.of({0}).parameters, 16 * 16);
        QCOMPARE(costs.of({1}).parameters, 0);
        QCOMPARE(costs.total().parameters, 16 * 16);
        QCOMPARE(costs.total().weight_bytes, 16 * 16 * 4);
    }

    void open_sizes_stay_symbols_and_the_guess_is_stated() {
        const Costs costs(attention());
        COMPARE_TEXT(multiply_adds_text(costs.total()), "512·batch·seq + 16·batch·seq²");
        COMPARE_TEXT(costs.guess(), "batch_size=1, sequence_length=64");
        QCOMPARE(costs.total().estimate, 512.0 * 64 + 16 * 64 * 64);
        COMPARE_TEXT(multiply_adds_text(costs.total(), 10), "≈98.3k");
    }

    void given_sizes_make_numbers() {
        const Costs costs(attention(), GivenSizes{.named = {{"batch_size", 2}, {"sequence_length", 5}}});
        QCOMPARE(costs.total().multiply_adds.number(), 2 * (2 * 5 * 16 * 16) + 2 * 5 * 5 * 16);
        COMPARE_TEXT(costs.guess(), "");
    }

    void a_profile_gives_the_sizes() {
        Profile profile;
        profile.nodes.push_back({.node = {0}, .outputs = {{DType::Float32, {3, 7, 16}}}});
        const Costs costs(attention(), profile);
        QCOMPARE(costs.total().multiply_adds.number(), 2 * (3 * 7 * 16 * 16) + 3 * 7 * 7 * 16);
        QCOMPARE(costs.multiply_adds_of_one_run({3}), 3.0 * 7 * 7 * 16);
        QCOMPARE(costs.bytes_moved({0}), 4.0 * (2 * 3 * 7 * 16 + 16 * 16));
    }

    void packed_weights_count_one_by_one_and_scales_only_as_bytes() {
        const Costs costs(onnx(R"(inputs: {x: "float32[1,40]"}
constants:
  w: {type: "uint8[6,2,16]", fill: 1}
  scales: {type: "float32[12]", fill: 1}
  b: {type: "int32[6]", fill: 1}
  step: {type: "float32[6]", fill: 1}
nodes:
  - {out: p, op: MatMulNBits, domain: com.microsoft, in: [x, w, scales], attrs: {K: 40, N: 6, bits: 4, block_size: 32}}
  - {out: bias, op: DequantizeLinear, in: [b, step], attrs: {axis: 0}}
  - {out: y, op: Add, in: [p, bias]}
outputs: [y])"));
        QCOMPARE(costs.total().parameters, 40 * 6 + 6);
        QCOMPARE(costs.total().weight_bytes, 6 * 2 * 16 + 4 * (12 + 6 + 6));
    }

    void a_constant_node_counts_at_its_reader_and_shapes_do_not_count() {
        const Costs costs(onnx(R"(inputs: {x: "float32[2,3]"}
constants: {shape: {type: "int64[2]", data: [3, 2]}}
nodes:
  - {out: g, op: Constant, attrs: {value: {type: "float32[3]", data: [1, 2, 3]}}}
  - {out: m, op: Mul, in: [x, g]}
  - {out: y, op: Reshape, in: [m, shape]}
outputs: [y])"));
        QCOMPARE(costs.of({1}).parameters, 3);
        QCOMPARE(costs.total().parameters, 3);
    }

    void a_loop_multiplies_its_body_and_hands_on_what_it_captures() {
        const Costs costs(onnx(R"(inputs: {x: "float32[2,4]"}
constants:
  steps: {type: int64, data: [5]}
  w: {type: "float32[4,4]", fill: 1}
nodes:
  - {out: y, op: Loop, in: [steps, null, x, w], bodies: [{loop: step, name: body, captures: 1}]}
outputs: [y]
graphs:
  step:
    inputs: {i: int64, on: bool, h: "float32[2,4]", w: "float32[4,4]"}
    nodes: [{out: next, op: MatMul, in: [h, w]}]
    outputs: [on, next])"));
        QVERIFY(costs.of({0}).is_zero());
        QCOMPARE(costs.of({0, 0}).parameters, 16);
        QCOMPARE(costs.of({0, 0}).multiply_adds.number(), 5 * 2 * 4 * 4);
    }

    void a_branch_that_the_data_chooses_leaves_the_cost_open() {
        const Model model = onnx(R"(inputs: {on: bool, x: "float32[2,2]"}
nodes:
  - {out: y, op: If, in: [on, x, x],
     bodies: [{branch: square, name: then_branch, captures: 1}, {branch: keep, name: else_branch, captures: 1}]}
outputs: [y]
graphs:
  square: {inputs: {a: "float32[2,2]"}, nodes: [{out: b, op: MatMul, in: [a, a]}], outputs: [b]}
  keep: {inputs: {a: "float32[2,2]"}, nodes: [{out: b, op: Relu, in: [a]}], outputs: [b]})");
        QVERIFY(!Costs(model).total().multiply_adds.number());
        VERIFY_CONTAINS(Costs(model).guess(), "branch");
        for (const std::int64_t taken : {0, 1}) {
            const GivenSizes sizes{{{.contents = dialects::Extents{taken}}}};
            QCOMPARE(Costs(model, sizes).total().multiply_adds.number(), taken * 8);
        }
    }

    void shared_variables_are_the_weights_of_a_theano_graph() {
        const Costs costs(graph_from(R"(inputs:
  x: float32[?,?]
  w: {type: "float32[?,?]", shared: true, shape: [3, 2], fill: 1}
constants: {data: {type: "float32[1,2]", data: [1, 2]}}
nodes:
  - {out: p, op: Dot, in: [x, w]}
  - {out: y, op: Elemwise, in: [p, data], attrs: {scalar_op: Sub}}
outputs: [y])"));
        QCOMPARE(costs.total().parameters, 6);
        COMPARE_TEXT(multiply_adds_text(costs.total()), "6·x[0]");
    }

    void an_unknown_op_is_counted_as_such() {
        const Costs costs(
            onnx("inputs: {x: 'float32[2]'}\nnodes: [{out: y, op: Mine, domain: org.example, in: [x]}]\n"
                 "outputs: [y]"));
        QCOMPARE(costs.unknown_nodes(), 1);
    }

    void random_perceptrons_cost_what_their_widths_say() {
        std::mt19937 random(7);
        for (int trial = 0; trial < 20; ++trial) {
            std::int64_t width = 2 + random() % 30;
            const std::string inputs = fmt::format("inputs: {{h0: 'float32[n,{}]'}}\n", width);
            std::string constants = "constants:\n";
            std::string nodes = "nodes:\n";
            std::int64_t weights = 0;
            const auto layers = 1 + random() % 8;
            for (unsigned layer = 0; layer < layers; ++layer) {
                const std::int64_t next = 2 + random() % 30;
                constants += fmt::format("  w{}: {{type: 'float32[{},{}]', fill: 1}}\n", layer, width, next);
                nodes += fmt::format("  - {{out: h{1}, op: MatMul, in: [h{0}, w{0}]}}\n", layer, layer + 1);
                weights += width * next;
                width = next;
            }
            const Model model = onnx(fmt::format("{}{}{}outputs: [h{}]", inputs, constants, nodes, layers));
            const Cost total = Costs(model, GivenSizes{.named = {{"n", 9}}}).total();
            QCOMPARE(total.parameters, weights);
            QCOMPARE(total.multiply_adds.number(), 9 * weights);
        }
    }

    void counts_have_three_digits() {
        COMPARE_TEXT(short_count(384), "384");
        COMPARE_TEXT(short_count(999'600), "1M");
        COMPARE_TEXT(parameters_text(22'713'216), "22.7M parameters");
    }
};

QTEST_APPLESS_MAIN(CostTest)
#include "cost_test.moc"
