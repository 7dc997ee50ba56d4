#define QT_NO_KEYWORDS  // the executor has members named slots

#include <cmath>
#include <ctime>

#include "exec/vm/session.h"
#include "tests/exec/mirror_device.h"
#include "tests/exec/runs.h"

using namespace opscope;
using namespace opscope::testing;

class MachineTest : public QObject {
    Q_OBJECT

    /// Three large values, each summed. The file's order keeps all three alive at once.
    static Model wide_graph() {
        return graph_from(R"(
            inputs: {x: "float64[1000]"}
            nodes:
              - {out: a, op: Elemwise, in: [x], type: "float64[1000]", attrs: {scalar_op: Exp}}
              - {out: b, op: Elemwise, in: [x], type: "float64[1000]", attrs: {scalar_op: Sin}}
              - {out: c, op: Elemwise, in: [x], type: "float64[1000]", attrs: {scalar_op: Cos}}
              - {out: sa, op: Sum, in: [a], type: float64}
              - {out: sb, op: Sum, in: [b], type: float64}
              - {out: sc, op: Sum, in: [c], type: float64}
            outputs: [sa, sb, sc])");
    }

    static Model product_graph() {
        return graph_from(R"(
            inputs: {x: "float32[?,?]", w: {type: "float32[?,?]", shared: true, data: [[1, 2], [3, 4]]}}
            nodes:
              - {out: t, op: DimShuffle, in: [x], type: "float32[?,?]", attrs: {new_order: [1, 0]}}
              - {out: p, op: Dot22, in: [t, w], type: "float32[?,?]", at: "model.py:12"}
              - {out: s, op: SortOp, in: [p], type: "float32[?,?]"}
              - {out: y, op: Elemwise, in: [s], type: "float32[?,?]", attrs: {scalar_op: Tanh}}
            outputs: [y])");
    }

private Q_SLOTS:
    void a_branch_not_taken_never_runs() {
        const Model model = graph_from(R"(
            inputs: {flag: int8, x: "float64[2]"}
            constants: {far: {type: int64, data: 9}}
            nodes:
              - {out: both, op: Elemwise, in: [x], type: "float64[2]", attrs: {scalar_op: Neg}}
              - {out: bad, op: Subtensor, in: [both, far], type: float64, attrs: {idx_list: ["?"]}}
              - {out: good, op: Sum, in: [both], type: float64}
              - {out: y, op: IfElse, in: [flag, good, bad], type: float64}
            outputs: [y])");
        RunOptions options{.inputs = {named("flag", DType::Int8, {}, {1}), named("x", DType::Float64, {2}, {1, 2})},
                           .calls = 3};
        const RunResult result = run(model, options);
        QCOMPARE(result.outputs[0].real_at(0), -3.0);
        QCOMPARE(node_of(result.profile, {0}).calls, 3);
        QCOMPARE(node_of(result.profile, {1}).calls, 0);
        options.inputs[0] = named("flag", DType::Int8, {}, {0});
        VERIFY_CONTAINS(failure_of(model, options), "index 9 is out of range for an axis of size 2");
    }

    void values_are_freed_after_their_last_use() {
        const Profile profile = run(wide_graph(), {.calls = 1}).profile;
        QCOMPARE(profile.peak_bytes, 4 * 8000 + 8);
        QCOMPARE(profile.peak_node, NodePath{3});
        QCOMPARE(profile.memory[3].freed, std::vector<std::string>{"0"});
        QCOMPARE(profile.live_at_peak.size(), 5U);
        QCOMPARE(run(wide_graph(), {.calls = 1, .gc = false}).profile.peak_bytes, 4 * 8000 + 3 * 8);
    }

    void the_time_of_a_wide_node_is_linear() {
        const auto time_and_last_freed = [](std::int64_t parts) {
            Model model{.family = Family::Onnx, .graphs = {Graph()}};
            Graph& graph = model.graphs[0];
            const ValueId whole = graph.add_input("x", tensor_type(DType::Float32, {parts}));
            const std::vector<Type> types(parts, tensor_type(DType::Float32, {1}));
            const Node split{.op = "Split", .opset = 18, .attributes = {{"num_outputs", parts}}, .inputs = {whole}};
            graph.outputs = {graph.add_node(split, types).outputs[0]};
            const std::clock_t start = std::clock();
            const Profile profile = run(model, {.threads = 1, .calls = 1}).profile;
            return std::pair(static_cast<double>(std::clock() - start), profile.memory.at(0).freed.back());
        };
        const auto [narrow, narrow_last] = time_and_last_freed(12'500);
        const auto [wide, wide_last] = time_and_last_freed(200'000);
        COMPARE_TEXT(wide_last, "0.199999");
        QVERIFY(wide < 100 * narrow);  // sixteen times as wide, so a quadratic run takes 256 times as long
    }

    void the_memory_schedule_lowers_the_peak() {
        QCOMPARE(run(wide_graph(), {.calls = 1, .schedule = Schedule::Memory}).profile.peak_bytes, 2 * 8000 + 3 * 8);
    }

    void readers_of_a_view_go_before_the_destroyer() {
        const Model model = graph_from(R"(
            inputs: {x: "float64[3]"}
            nodes:
              - {out: a, op: Elemwise, in: [x], type: "float64[3]", attrs: {scalar_op: Neg}}
              - {out: view, op: DimShuffle, in: [a], type: "float64[1,3]", attrs: {new_order: [x, 0]}, views: {0: 0}}
              - {out: square, op: Elemwise, in: [a], type: "float64[3]", attrs: {scalar_op: Sqr}, destroys: {0: 0}}
              - {out: total, op: Sum, in: [view], type: float64}
            outputs: [square, total])");
        const RunResult result = run(model, {.inputs = {named("x", DType::Float64, {3}, {1, 2, 3})}, .calls = 1});
        COMPARE_TEXT(order_of(result.profile), "0 1 3 2");
        COMPARE_TEXT(result.outputs[0].preview() + result.outputs[1].preview(), "[1.0, 4.0, 9.0]-6.0");
        QCOMPARE(result.profile.peak_bytes, 2 * 24 + 8);
    }

    void destroying_an_input_or_a_constant_corrupts_neither() {
        const Model model = graph_from(R"(
            inputs: {x: float64}
            constants: {c: {type: float64, data: 5}}
            nodes:
              - {out: a, op: Elemwise, in: [x], type: float64, attrs: {scalar_op: Neg}, destroys: {0: 0}}
              - {out: b, op: Elemwise, in: [c], type: float64, attrs: {scalar_op: Neg}, destroys: {0: 0}}
              - {out: same, op: Elemwise, in: [a, b], type: bool, attrs: {scalar_op: EQ}}
              - {out: negative, op: Elemwise, in: [b, x], type: bool, attrs: {scalar_op: LT}}
              - {out: y, op: Assert, in: [a, same, negative], type: float64}
            outputs: [y])");
        COMPARE_TEXT(failure_of(model, {.inputs = {named("x", DType::Float64, {}, {5})}, .calls = 4}), "(ran)");
    }

    void updates_carry_over_and_check_nan_finds_the_overflow() {
        const Model model = graph_from(R"(
            inputs: {w: {type: float32, shared: true, data: 1000}}
            nodes: [{out: next, op: Elemwise, in: [w], type: float32, attrs: {scalar_op: Sqr}, destroys: {0: 0}}]
            outputs: []
            updates: {w: next})");
        const std::string report = failure_of(model, {.calls = 10, .check_nan = true});
        VERIFY_CONTAINS(report.c_str(), "its output 0 holds inf");
        VERIFY_CONTAINS(report.c_str(), "in call 4");  // 1e6, 1e12, 1e24, then past float32
        QCOMPARE(run(model, {.calls = 10}).outputs[0].real_at(0), 1e6);
    }

    void a_failure_is_explained() {
        const std::string report = failure_of(product_graph(), {.shapes = {{"x", {3, 5}}}, .verbose = true});
        for (const char* part :
             {"node 1 (Dot22) failed", "3 columns against 2 rows", "number 2 of 4", "shape (5, 3), strides (4, 20)",
              "value [1.0, 2.0, 3.0, 4.0]", "read by node 2 SortOp", "model.py:12", "What feeds it",
              "input     x, float32", "84 B  in all: 8 B constant, 60 B input, 16 B shared", "generated from seed 0"}) {
            VERIFY_CONTAINS(report.c_str(), part);
        }
    }

    void every_op_without_a_kernel_is_listed() {
        const std::string report = failure_of(graph_from(R"(
            inputs: {x: "float64[2]", z: "complex64[2]"}
            nodes:
              - {out: a, op: Mine, in: [x], type: "float64[2]"}
              - {out: b, op: Elemwise, in: [a], type: "float64[2]", attrs: {scalar_op: Zeta}}
              - {out: c, op: Sum, in: [z], type: complex64}
            outputs: [b, c])"));
        for (const char* part : {"Mine (node 0)", "the scalar op 'Zeta'", "no kernels for complex64"}) {
            VERIFY_CONTAINS(report.c_str(), part);
        }
    }

    void the_memory_limit_names_its_flag() {
        VERIFY_CONTAINS(failure_of(wide_graph(), {.max_memory = 20'000}), "--max-memory");
        VERIFY_CONTAINS(failure_of(product_graph(), {.shapes = {{"x", {2, std::int64_t{1} << 45}}}}), "--max-memory");
    }

    void a_run_can_be_stopped() {
        std::atomic<bool> stop;
        const Progress progress{&stop, [&](std::string_view stage, double) { stop = stage == "measuring"; }};
        QVERIFY_THROWS_EXCEPTION(Cancelled, run(wide_graph(), {.calls = 1'000'000'000, .progress = progress}));
    }

    void a_freed_block_is_used_again() {
        exec::Memory memory(exec::host_allocator(), 1 << 30);
        for (int round = 0; round < 3; ++round) {
            const exec::Tensor first(memory, DType::Float32, {1000 + round});
            const exec::Tensor second(memory, DType::Int8, {7});
        }
        QCOMPARE(memory.fresh_allocations(), 2);
        QCOMPARE(memory.live_bytes(), 0);
    }

    void a_fallback_runs_between_transfers() {
        const Profile profile =
            exec::run_on(product_graph(), {.shapes = {{"x", {2, 5}}}, .calls = 2}, std::make_unique<MirrorDevice>())
                .profile;
        COMPARE_TEXT(join(profile.nodes, " ", &NodeProfile::device), "opencl opencl cpu opencl");
        COMPARE_TEXT(node_of(profile, {2}).fallback_reason, "there is no device kernel for sort");
        const auto described = [](const TransferProfile& copy) {
            return fmt::format("{}{}:{}x{}", copy.to_device ? '>' : '<', path_text(copy.node), copy.bytes, copy.calls);
        };
        COMPARE_TEXT(join(profile.transfers, " ", described), ">0:40x2 <2:40x2 >3:40x2 <:40x2");
    }

    void verify_names_the_first_node_that_differs() {
        auto device = std::make_unique<MirrorDevice>();
        device->error = 0.01F;
        try {
            exec::run_on(product_graph(), {.shapes = {{"x", {2, 5}}}, .calls = 1, .verify = true}, std::move(device));
            QFAIL("the error went unnoticed");
        } catch (const NodeError& error) {
            QCOMPARE(error.node(), NodePath{1});
            VERIFY_CONTAINS(error.what(), "differs from the CPU's");
        }
    }
};

QTEST_APPLESS_MAIN(MachineTest)
#include "machine_test.moc"
