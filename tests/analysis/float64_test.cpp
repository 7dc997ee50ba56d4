#include <set>

#include "analysis/check.h"
#include "tests/support/checks.h"
#include "tests/support/graphs.h"
#include "tests/support/recipes.h"

using namespace opscope;
using namespace opscope::testing;

class Float64Test : public QObject {
    Q_OBJECT

    static std::string messages(std::string_view yaml) {
        return join(check(graph_from(yaml)), "\n", &Finding::message);
    }

private slots:
    void a_promotion_names_its_operands() {
        const auto findings = check(graph_from(R"(
            inputs: {hidden: "float32[?]", counts: "int64[?]"}
            nodes:
              - {out: a, op: Elemwise, in: [hidden, counts], attrs: {scalar_op: Mul}, at: "m.py:7"}
              - {out: b, op: Elemwise, in: [a], attrs: {scalar_op: Exp}}
              - {out: c, op: Elemwise, in: [b], attrs: {scalar_op: Cast}, type: "float32[?]"}
            outputs: [c])"));
        QCOMPARE(findings.size(), 1U);
        COMPARE_TEXT(findings[0].message, "float32 'hidden' times int64 'counts' gives float64, which reaches 2 nodes");
        COMPARE_TEXT(findings[0].hint, "cast 'counts' to float32");
        COMPARE_TEXT(join(findings[0].affected, " ", path_text), "0 1");
        QCOMPARE(findings[0].source->line, 7);
    }

    void only_the_first_scalar_is_a_cause() {
        COMPARE_TEXT(messages(R"(
            inputs: {x: "float32[?]"}
            constants: {$a: {type: "float64[1]", data: [0.5]}, $b: {type: float64, data: 2}}
            nodes:
              - {out: $p, op: Elemwise, in: [x, $a], attrs: {scalar_op: Mul}}
              - {out: $v, op: DimShuffle, in: [$b], type: "float64[1]"}
              - {out: $q, op: Elemwise, in: [$p, $v], attrs: {scalar_op: Add}}
            outputs: [$q])"),
                     "the constant 0.5 is float64, which reaches 3 nodes");
    }

    void a_graph_that_is_float64_by_design_gets_one_finding() {
        COMPARE_TEXT(messages(R"(
            inputs: {a: "float64[?]", b: "float64[?]", n: "int64[?]"}
            constants: {data: {type: "float64[3]", data: [1, 2, 3]}}
            nodes: [{out: s, op: Elemwise, in: [a, b, n, data], attrs: {scalar_op: Add}}]
            outputs: [s])"),
                     "every float input ('a', 'b') is float64, which reaches 1 node");
    }

    void float64_inputs_share_a_finding_beside_float32_weights() {
        COMPARE_TEXT(messages(R"(
            inputs: {a: "float64[?]", b: "float64[?]", w: {type: "float32[?]", shared: true}}
            nodes: [{out: s, op: Elemwise, in: [a, b, w], attrs: {scalar_op: Mul}}]
            outputs: [s])"),
                     "every float input ('a', 'b') is float64, which reaches 1 node");
    }

    void large_tensors_rank_above_scalars() {
        COMPARE_TEXT(
            messages(R"(
            inputs: {x: float32, rate: float64, w: {type: "float64[500,500]", shared: true}}
            nodes:
              - {out: a, op: Elemwise, in: [x, rate], attrs: {scalar_op: Mul}}
              - {out: b, op: Elemwise, in: [w], attrs: {scalar_op: Exp}}
            outputs: [a, b])"),
            "shared variable 'w' is float64, which reaches 1 node\ninput 'rate' is float64, which reaches 1 node");
    }

    void a_body_that_is_called_twice_is_one_cause() {
        const auto findings = check(graph_from(R"(
            inputs: {x: "float32[?]"}
            nodes: [{out: y, op: OpFromGraph, in: [x], call: f}, {out: z, op: OpFromGraph, in: [y], call: f}]
            outputs: [z]
            graphs:
              f:
                inputs: {$a: "float32[?]"}
                nodes:
                  - {out: wide, op: Elemwise, in: [$a], attrs: {scalar_op: Cast}, type: "float64[?]"}
                  - {out: narrow, op: Elemwise, in: [wide], attrs: {scalar_op: Cast}, type: "float32[?]"}
                outputs: [narrow])"));
        QCOMPARE(findings.size(), 1U);
        COMPARE_TEXT(findings[0].message, "float32 'x' is cast to float64, which reaches 2 nodes");
        COMPARE_TEXT(join(findings[0].affected, " ", path_text), "0/0 1/0");
    }

    void an_accumulator_is_a_warning_only_on_a_gpu() {
        const Model model = graph_from(R"(
            inputs: {x: "float32[?]"}
            nodes: [{out: s, op: Sum, in: [x], type: float32, attrs: {acc_dtype: float64}}]
            outputs: [s])");
        QCOMPARE(check(model).at(0).severity, Severity::Note);
        QCOMPARE(check(model, {.target = "cuda"}).at(0).severity, Severity::Warning);
    }

    void findings_cover_exactly_the_float64_nodes() {
        std::mt19937 random(3);
        for (int round = 0; round < 200; ++round) {
            Recipe recipe = Recipe::random(random, 40);
            for (Recipe::Step& step : recipe.steps) {
                step.constant_dtype = DType::Float64;
                if (random() % 12 != 0) {
                    step.constant_dtype = random() % 12 == 0 ? DType::Int64 : DType::Float32;
                }
            }
            const Model model = recipe.build();
            std::set<NodePath> wanted;
            for (const Value& value : model.top().values) {
                if (value.producer != kNone && value.type.dtype == DType::Float64) {
                    wanted.insert({value.producer});
                }
            }
            std::set<NodePath> covered;
            for (const Finding& finding : check(model)) {
                covered.insert(finding.affected.begin(), finding.affected.end());
            }
            QCOMPARE(covered, wanted);
        }
    }

    void many_causes_on_a_long_chain_give_linear_output() {
        constexpr int kLength = 20'000;
        Graph graph;
        ValueId last = graph.add_input("x", tensor_type(DType::Float32, {-1}));
        for (int index = 0; index < kLength; ++index) {
            const ValueId weight = graph.add_input("w" + std::to_string(index), tensor_type(DType::Float64, {-1}));
            last =
                graph.add_node({.op = "Dot", .inputs = {last, weight}}, {tensor_type(DType::Float64, {-1})}).outputs[0];
        }
        graph.outputs = {last};
        const auto findings = check({.graphs = {graph}});
        std::size_t listed = 0;
        for (const Finding& finding : findings) {
            listed += finding.affected.size();
        }
        QCOMPARE(findings.size(), std::size_t{kLength});
        QVERIFY(listed < 25 * kLength);
    }
};

QTEST_APPLESS_MAIN(Float64Test)
#include "float64_test.moc"
