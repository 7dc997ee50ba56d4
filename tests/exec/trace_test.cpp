#define QT_NO_KEYWORDS  // the executor has members named slots

#include <cmath>
#include <limits>
#include <numeric>
#include <random>

#include <fmt/core.h>

#include "exec/trace/trace_back.h"
#include "reports/non_finite.h"
#include "tests/exec/runs.h"

using namespace opscope;
using namespace opscope::testing;

namespace {

using Index = std::vector<std::int64_t>;

constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();

/// Log makes a NaN of every element of a matrix. Random ops move them about, one is picked, and more ops mix it with
/// finite numbers and discard other NaNs. The test follows the moves itself, so it knows which element was picked.
class PlantedGraph {
public:
    static constexpr int kSide = 4;

    explicit PlantedGraph(unsigned seed) : random_(seed), sources_(kSide * kSide) {
        std::iota(sources_.begin(), sources_.end(), 0);
        add("op: Elemwise, in: [p], attrs: {scalar_op: Log}");
        add("op: Elemwise, in: [p], attrs: {scalar_op: Log}");
        for (int moves = below(6); moves > 0; --moves) {
            move();
        }
        pick();
        for (int mixes = below(6); mixes > 0; --mixes) {
            mix();
        }
    }

    Index culprit;

    Model model() const {
        return graph_from(fmt::format(R"(
inputs: {{p: "float64[4,4]", x: "float64[4,4]"}}
constants:
  back: {{type: int64, data: -1}}
  four: {{type: int64, data: 4}}
  never: {{type: "bool[4,4]", fill: false}}
  order: {{type: "int64[4]", data: [2, 0, 3, 1]}}
  one_hot: {{type: "bool[4,4]", data: [{}]}}
nodes:
{}outputs: [v{}]
graphs:
  negate: {{inputs: {{a: "float64[?,?]"}}, nodes: [{{out: b, op: Elemwise, in: [a], attrs: {{scalar_op: Neg}}}}], outputs: [b]}}
  row: {{inputs: {{a: "float64[?]"}}, nodes: [{{out: b, op: Elemwise, in: [a], attrs: {{scalar_op: Neg}}}}], outputs: [b]}}
)",
                                      one_hot_, nodes_, count_ - 1));
    }

private:
    int below(int limit) { return static_cast<int>(random_() % static_cast<unsigned>(limit)); }

    /// @ stands for the latest value.
    void add(std::string_view node) {
        const std::string text = replace_all(node, "@", fmt::format("v{}", count_ - 1));
        nodes_ += fmt::format("  - {{out: v{}, type: \"float64[4,4]\", {}}}\n", count_++, text);
    }

    void move() {
        static constexpr std::array kMoves{
            "op: DimShuffle, in: ['@'], attrs: {new_order: [1, 0]}",
            "op: Subtensor, in: ['@', back], attrs: {idx_list: ['::?']}",
            "op: AdvancedSubtensor1, in: ['@', order]",
            "op: OpFromGraph, in: ['@'], call: negate",
            "op: Scan, in: [four, '@', four], loop: row, attrs: {n_seqs: 1, n_nit_sot: 1}",
        };
        constexpr std::array kOrder{2, 0, 3, 1};
        const int kind = below(std::ssize(kMoves));
        add(kMoves[kind]);
        const std::vector<int> before = sources_;
        for (int at = 0; at < kSide * kSide; ++at) {
            const int row = at / kSide;
            const int column = at % kSide;
            const std::array from{column * kSide + row, (kSide - 1 - row) * kSide + column,
                                  kOrder[row] * kSide + column, at, at};
            sources_[at] = before[from[kind]];
        }
    }

    void pick() {
        const int picked = below(kSide * kSide);
        for (int at = 0; at < kSide * kSide; ++at) {
            one_hot_ += fmt::format("{}{}", at > 0 ? ", " : "", at == picked);
        }
        culprit = {sources_[picked] / kSide, sources_[picked] % kSide};
        add("op: Elemwise, in: [one_hot, '@', x], attrs: {scalar_op: Switch}");
    }

    void mix() {
        static constexpr std::array kMixes{
            "op: Dot, in: ['@', x]",
            "op: Dot, in: [x, '@']",
            "op: Softmax, in: ['@'], attrs: {axis: 0}",
            "op: CumOp, in: ['@'], attrs: {axis: 1, mode: add}",
            "op: Elemwise, in: [x, '@'], attrs: {scalar_op: Mul}",
            "op: Elemwise, in: [never, v0, '@'], attrs: {scalar_op: Switch}",
        };
        add(kMixes[below(std::ssize(kMixes))]);
    }

    std::minstd_rand random_;
    std::vector<int> sources_;  ///< for each element of the latest value, its position in Log's result
    std::string nodes_;
    std::string one_hot_;
    int count_ = 0;
};

}  // namespace

class TraceTest : public QObject {
    Q_OBJECT

    static NonFinite traced(const Model& model, std::vector<NamedArray> inputs) {
        return run(model, {.inputs = std::move(inputs), .calls = 1, .trace_nan = true}).non_finite.value();
    }

    static Model masked_softmax() {
        return graph_from(R"(
            family: onnx
            opsets: {"": 17}
            inputs: {x: "float32[3]", keep: "bool[3]"}
            constants: {zero: {type: float32, data: 0}, low: {type: float32, data: -.inf}}
            nodes:
              - {out: mask, op: Where, in: [keep, zero, low]}
              - {out: scores, op: Add, in: [x, mask]}
              - {out: y, op: Softmax, in: [scores]}
            outputs: [y])");
    }

    /// A density in PyMC's manner: sum(switch(y >= 0, log(y), -inf)).
    static Model density() {
        return graph_from(R"(
            inputs: {y: "float64[3]"}
            nodes:
              - {out: each, op: Elemwise, in: [y], type: "float64[3]", attrs: {scalar_op: Composite}, scalar: fused}
              - {out: total, op: Sum, in: [each], type: float64}
            outputs: [total]
            graphs:
              fused:
                inputs: {a: scalar float64}
                constants: {zero: {type: scalar float64, data: 0}, low: {type: scalar float64, data: -.inf}}
                nodes:
                  - {out: inside, op: GE, in: [a, zero], type: scalar bool}
                  - {out: logarithm, op: Log, in: [a], type: scalar float64}
                  - {out: chosen, op: Switch, in: [inside, logarithm, low], type: scalar float64}
                outputs: [chosen])");
    }

private Q_SLOTS:
    void a_planted_fault_is_found_in_random_graphs() {
        const RunOptions options{.inputs = {named("p", DType::Float64, {4, 4}, std::vector(16, -1.0))}};
        for (unsigned seed = 1; seed <= 200; ++seed) {
            const PlantedGraph planted(seed * 7919);
            // A window of no bytes holds one step, so the graph is called again for each.
            const NonFinite found = exec::trace_back(planted.model(), options, seed % 2 == 0 ? 0 : 1 << 20).value();
            QCOMPARE(found.origin.node, NodePath{1});
            QCOMPARE(found.origin.index, planted.culprit);
            QCOMPARE(found.operands.at(0).index, planted.culprit);
            QVERIFY(std::ranges::none_of(found.path, &TracedHop::is_guess));
        }
    }

    void what_a_softmax_discards_is_no_fault() {
        const Model model = masked_softmax();
        const NamedArray some = named("keep", DType::Bool, {3}, {0, 1, 1});
        QVERIFY(!run(model, {.inputs = {some}, .calls = 1, .trace_nan = true}).non_finite);
        VERIFY_CONTAINS(failure_of(model, {.inputs = {some}, .calls = 1, .check_nan = true}), "holds -inf");
        const NonFinite found = traced(model, {some, named("x", DType::Float32, {3}, {1, 2, kNaN})});
        COMPARE_TEXT(non_finite_message(model, found), "an input holds it: x[2] = NaN");
    }

    void a_row_that_is_all_masked_names_the_mask_and_the_softmax() {
        const Model model = masked_softmax();
        const std::string text = non_finite_text(model, traced(model, {named("keep", DType::Bool, {3}, {0, 0, 0})}), 0);
        VERIFY_CONTAINS(text, "Where chooses -inf, because keep[2] = false");
        VERIFY_CONTAINS(text, "NaN from  2 Softmax");
    }

    void a_fused_node_is_opened() {
        const Model model = density();
        const auto trace_of = [&](double y) { return traced(model, {named("y", DType::Float64, {3}, {1, y, 2})}); };
        const NonFinite pole = trace_of(0);
        QCOMPARE(pole.cause, NonFiniteCause::Pole);
        QCOMPARE(pole.origin.node, (NodePath{0, 1}));
        COMPARE_TEXT(non_finite_message(model, pole), "Log gives -inf for y[1] = 0");
        COMPARE_TEXT(non_finite_message(model, trace_of(-1)),
                     "Switch chooses -inf, because 0 <= -1 is false, for y[1] = -1");
        COMPARE_TEXT(non_finite_message(model, trace_of(kNaN)), "an input holds it: y[1] = NaN");
    }

    void a_scan_is_followed_through_its_steps() {
        // Squaring 10 again and again gives 1e256 in step 7, and overflows in step 8. The ring has two rows.
        const Model model = graph_from(R"(
            inputs: {h: "float64[2,2]"}
            constants: {steps: {type: int64, data: 12}}
            nodes: [{out: hs, op: Scan, in: [steps, h], type: "float64[2,2]", loop: step, attrs: {tap_array: [[-1]]}}]
            outputs: [hs]
            graphs:
              step: {inputs: {a: "float64[2]"}, nodes: [{out: b, op: Elemwise, in: [a], attrs: {scalar_op: Sqr}}], outputs: [b]})");
        const NonFinite found = traced(model, {named("h", DType::Float64, {2, 2}, {1, 10, 0, 0})});
        QCOMPARE(found.cause, NonFiniteCause::Overflow);
        QCOMPARE(found.origin.node, (NodePath{0, 0}));
        QCOMPARE(found.origin.index, Index{1});
        QCOMPARE(found.path.front().steps, Index{8});
        QCOMPARE(found.path.back().steps, Index{10});
        QCOMPARE(found.operands.at(0).number, 1e256);
    }

    void an_overflow_of_float16_gives_the_true_result() {
        const Model model = graph_from(R"(
            family: onnx
            opsets: {"": 17}
            inputs: {x: "float16[2]"}
            constants: {steps: {type: int64, data: 3}}
            nodes: [{out: y, op: Loop, in: [steps, null, x], bodies: [{loop: step, name: body}]}]
            outputs: [y]
            graphs:
              step: {inputs: {i: int64, go: bool, a: "float16[2]"}, nodes: [{out: b, op: Mul, in: [a, a]}], outputs: [go, b]})");
        const NonFinite found = traced(model, {named("x", DType::Float16, {2}, {1, 20})});
        COMPARE_TEXT(non_finite_message(model, found),
                     "Mul overflows float16 for b[1] = 400: the result would be 1.6e+05");
        QCOMPARE(found.path.front().steps, Index{1});
    }

    void a_guess_is_called_one() {
        // With a 1 for the NaN the matrix is not positive definite either, so nothing proves the NaN guilty.
        const Model model = graph_from(R"(
            inputs: {a: "float64[2,2]"}
            nodes: [{out: l, op: Cholesky, in: [a], type: "float64[2,2]", attrs: {lower: true, on_error: "nan"}}]
            outputs: [l])");
        const NonFinite found = traced(model, {named("a", DType::Float64, {2, 2}, {kNaN, 3, 3, 2})});
        QVERIFY(found.path.at(0).is_guess);
        VERIFY_CONTAINS(non_finite_text(model, found, 0), "This rests on a guess");
    }
};

QTEST_APPLESS_MAIN(TraceTest)
#include "trace_test.moc"
