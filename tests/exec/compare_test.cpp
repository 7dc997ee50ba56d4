#include "exec/compare.h"

#include <QTest>
#include <cmath>
#include <random>

#include "tests/exec/runs.h"

using namespace opscope;
using namespace opscope::testing;

namespace {

Model onnx_graph(const std::string& inputs, const std::string& constants, const std::vector<std::string>& nodes,
                 const std::string& rest = "outputs: [y]") {
    const auto item = [](const std::string& node) { return "  - {" + node + "}\n"; };
    return graph_from("family: onnx\nopsets: {\"\": 17}\ninputs: {" + inputs + "}\nconstants: {" + constants +
                      "}\nnodes:\n" + join(nodes, "", item) + rest + "\n");
}

/// A graph of the input x, which is float32[4].
Model of_four(const std::string& constants, const std::vector<std::string>& nodes) {
    return onnx_graph("x: \"float32[4]\"", constants, nodes);
}

CompareOptions with_x(const std::vector<double>& numbers) {
    return {.run = {.inputs = {named("x", DType::Float32, {std::ssize(numbers)}, numbers)}, .calls = 1}};
}

/// "0:2 cause", for side 0 and node 2.
std::string place_of(const Agreement& agreement) {
    constexpr std::array kCauses{"unknown", "overflow", "underflow", "invalid",   "saturation",
                                 "weight",  "rounding", "edit",      "amplified", "random"};
    const auto& found = agreement.first_divergence;
    if (!found) {
        return "none";
    }
    return std::to_string(found->side) + ":" + path_text(found->node) + " " +
           kCauses.at(static_cast<std::size_t>(found->cause));
}

/// Ten steps of `state = tanh(state) * gain + 1`, from x.
Model looping(const std::string& gain) {
    return onnx_graph("x: \"float32[4]\"", "steps: {type: int64, data: [10]}, go: {type: bool, data: [true]}",
                      {"out: y, op: Loop, in: [steps, go, x], bodies: [{loop: body, name: body}]"}, R"(outputs: [y]
graphs:
  body:
    inputs: {step: int64, on: bool, state: "float32[4]"}
    constants: {one: {type: float32, data: [1]}, gain: {type: float32, data: [)" + gain + R"(]}}
    nodes:
      - {out: a, op: Tanh, in: [state]}
      - {out: b, op: Mul, in: [a, gain]}
      - {out: c, op: Add, in: [b, one]}
      - {out: again, op: Identity, in: [on]}
    outputs: [again, c])");
}

}  // namespace

class CompareTest : public QObject {
    Q_OBJECT

private slots:
    void the_figures_of_an_output_follow_their_definitions() {
        const Model same = of_four("", {"out: y, op: Identity, in: [x]"});
        const Agreement agreement =
            compare_expected(same, {named("y", DType::Float64, {4}, {3, 0, 0, 4})}, with_x({3, 1, 0, 4}));
        const OutputError& output = agreement.outputs.at(0);
        QCOMPARE(output.absolute, 1.0);
        QCOMPARE(output.error, 0.25);
        QCOMPARE(output.relative, 0.2);
        QCOMPARE(output.cosine, 5 / std::sqrt(26.0));
        QVERIFY(!agreement.costs[1]);
    }

    void an_estimate_is_near_the_true_error_even_if_one_element_makes_it() {
        constexpr std::int64_t kCount = 200'000;
        const Model model =
            onnx_graph("x: \"float32[200000]\"", "", {"out: h, op: Identity, in: [x]", "out: y, op: Neg, in: [h]"});
        for (unsigned seed = 1; seed <= 8; ++seed) {
            std::mt19937 random(seed);
            std::vector<double> own(kCount);
            std::ranges::generate(own, [&] { return static_cast<double>(random() % 2001) - 1000; });
            std::vector<double> expected = own;
            double squares = 0;
            double error_squares = 0;
            // Every element, every channel of 64, and so on down to two elements.
            const std::size_t stride = std::size_t{1} << (2 * seed + 1);
            for (std::size_t at = 0; at < expected.size(); ++at) {
                expected[at] += at % stride == 0 ? 16 : 0;
                error_squares += at % stride == 0 ? 256 : 0;
                squares += expected[at] * expected[at];
            }
            const Agreement agreement = compare_expected(
                model, {named("h", DType::Float32, {kCount}, expected), named("y", DType::Float32, {kCount}, own)},
                with_x(own));
            const double ratio = agreement.partners.at(0).error / std::sqrt(error_squares / squares);
            QVERIFY2(std::abs(ratio - 1) < 0.1, qPrintable(QString::number(ratio)));
        }
    }

    void float16_names_the_overflow_and_not_the_rounding_before_it() {
        const Model model = of_four("", {"out: a, op: Sqrt, in: [x]", "out: b, op: Mul, in: [x, x]",
                                         "out: c, op: Sqrt, in: [b]", "out: y, op: Div, in: [a, c]"});
        const Agreement agreement = compare_precision(model, DType::Float16, with_x({300, 301, 302, 303}));
        COMPARE_TEXT(place_of(agreement), "0:1 overflow");
        VERIFY_CONTAINS(agreement.first_divergence.value().reason, "91809");  // 303 squared
        QVERIFY(compare_precision(model, DType::BFloat16, with_x({300, 301, 302, 303})).error() < 0.02);
    }

    void underflow_is_named_where_it_matters() {
        const Model squares = of_four("", {"out: a, op: Mul, in: [x, x]", "out: y, op: Sqrt, in: [a]"});
        COMPARE_TEXT(place_of(compare_precision(squares, DType::Float16, with_x({1e-4, 2e-4, 1e-4, 1e-4}))),
                     "0:0 underflow");
        const Model quotient = of_four("tiny: {type: float32, data: [1e-12]}",
                                       {"out: a, op: Add, in: [x, tiny]", "out: y, op: Div, in: [x, a]"});
        COMPARE_TEXT(place_of(compare_precision(quotient, DType::Float16, with_x({0, 1, 2, 3}))), "0:1 underflow");
    }

    void a_mask_is_no_divergence_and_hides_none() {
        const auto attention = [](const std::string& lowest, const std::string& gain) {
            return of_four("mask: {type: \"float32[4]\", data: [0, 0, 0, " + lowest +
                               "]}, gain: {type: float32, data: [" + gain + "]}",
                           {"out: m, op: Identity, in: [mask]", "out: s, op: Mul, in: [x, gain]",
                            "out: t, op: Add, in: [s, m]", "out: y, op: Softmax, in: [t]"});
        };
        const CompareOptions options = with_x({1, 2, 3, 4});
        COMPARE_TEXT(place_of(compare_graphs(attention("-3e38", "1"), attention("-.inf", "1"), options)), "none");
        COMPARE_TEXT(place_of(compare_graphs(attention("-3e38", "1"), attention("-.inf", "2"), options)), "0:1 edit");
        COMPARE_TEXT(place_of(compare_precision(attention("-3e38", "1"), DType::Float16, options)), "none");
    }

    void an_error_that_is_discarded_is_passed_over() {
        const auto model = [](const std::string& unused, const std::string& used) {
            return of_four("no: {type: bool, data: [false]}",
                           {"out: a, op: " + unused + ", in: [x]", "out: b, op: Where, in: [no, a, x]",
                            "out: y, op: " + used + ", in: [b]"});
        };
        COMPARE_TEXT(place_of(compare_graphs(model("Sin", "Exp"), model("Cos", "Tanh"), with_x({1, 2, 3, 4}))),
                     "0:2 edit");
    }

    void a_saturating_quantiser_is_named_and_not_the_healthy_one_before_it() {
        const Model exact = of_four("", {"out: a, op: Exp, in: [x]", "out: y, op: Sqrt, in: [a]"});
        const Model quantised = of_four(
            "scale: {type: float32, data: [0.03125]}, zero: {type: int8, data: [0]}",
            {"out: q, op: QuantizeLinear, in: [x, scale, zero]", "out: d, op: DequantizeLinear, in: [q, scale, zero]",
             "out: a, op: Exp, in: [d]", "out: r, op: QuantizeLinear, in: [a, scale, zero]",
             "out: e, op: DequantizeLinear, in: [r, scale, zero]", "out: y, op: Sqrt, in: [e]"});
        const Agreement agreement = compare_graphs(exact, quantised, with_x({0.11, 1.01, 2.02, 3.01}));
        COMPARE_TEXT(place_of(agreement), "1:3 saturation");
        VERIFY_CONTAINS(agreement.first_divergence.value().reason, "-4 to 3.9688");  // -128 and 127 steps
    }

    void saturation_is_found_at_an_input_and_between_quantised_ops() {
        const Model exact = of_four("", {"out: a, op: Add, in: [x, x]", "out: y, op: Mul, in: [a, a]"});
        const auto quantised = [](const std::string& input_scale) {
            return of_four("s: {type: float32, data: [" + input_scale +
                               "]}, tight: {type: float32, data: [0.01]}, wide: {type: float32, data: [1]}, "
                               "z: {type: int8, data: [0]}",
                           {"out: q, op: QuantizeLinear, in: [x, s, z]",
                            "out: a_quantized, op: QLinearAdd, domain: com.microsoft, type: \"int8[4]\", "
                            "in: [q, s, z, q, s, z, tight, z]",
                            "out: r, op: QLinearMul, domain: com.microsoft, in: [a_quantized, tight, z, a_quantized, "
                            "tight, z, wide, z]",
                            "out: y, op: DequantizeLinear, in: [r, wide, z]"});
        };
        COMPARE_TEXT(place_of(compare_graphs(exact, quantised("0.005"), with_x({1, 2, 3, 4}))), "1:0 saturation");
        COMPARE_TEXT(place_of(compare_graphs(exact, quantised("0.05"), with_x({1, 2, 3, 4}))), "0:0 saturation");
    }

    void an_edit_in_a_loop_is_not_blamed_on_the_first_reader_of_the_state() {
        // The state starts at zero, so the gain first matters in the second step.
        const Agreement agreement = compare_graphs(looping("0.5"), looping("2"), with_x({0, 0, 0, 0}));
        COMPARE_TEXT(place_of(agreement), "0:0/1 edit");
        QCOMPARE(agreement.first_divergence.value().step, 1);
    }

    void expected_values_narrow_down_the_place() {
        const Model model =
            of_four("", {"out: a, op: Neg, in: [x]", "out: b, op: Abs, in: [a]", "out: y, op: Neg, in: [b]"});
        const NamedArray output = named("arr_0", DType::Float32, {4}, {1, 2, 3, 4});
        const Agreement alone = compare_expected(model, {output}, with_x({1, 2, 3, 4}));
        COMPARE_TEXT(place_of(alone), "0:2 unknown");
        QCOMPARE(alone.first_divergence.value().unpaired, 2);
        const std::vector<double> negated{-1, -2, -3, -4};
        const Agreement more =
            compare_expected(model,
                             {output, named("a", DType::Float32, {4}, negated),
                              named("b", DType::Float32, {4}, negated), named("other", DType::Float32, {4}, negated)},
                             with_x({1, 2, 3, 4}));
        COMPARE_TEXT(place_of(more), "0:1 unknown");
        VERIFY_CONTAINS(more.notes.at(0), "'other'");
    }

    void random_draws_are_named() {
        const Model model = of_four("", {"out: r, op: RandomUniformLike, in: [x]", "out: y, op: Add, in: [x, r]"});
        const NamedArray expected = named("y", DType::Float32, {4}, {3, 3, 3, 3});
        COMPARE_TEXT(place_of(compare_expected(model, {expected}, with_x({1, 1, 1, 1}))), "0:0 random");
    }

    void indices_and_shapes_must_be_equal() {
        const Model model = of_four("", {"out: y, op: Cast, in: [x], attrs: {to: 7}"});
        const CompareOptions options = with_x({30000, 5, 6, 7});
        QCOMPARE(compare_expected(model, {named("y", DType::Int64, {4}, {30001, 5, 6, 7})}, options).error(), 0.25);
        const Agreement turned = compare_expected(model, {named("y", DType::Int64, {2, 2}, {30000, 5, 6, 7})}, options);
        QVERIFY(!turned.agrees());
        VERIFY_CONTAINS(turned.outputs.at(0).remark, "int64[2,2] against int64[4]");
    }

    void two_families_are_paired_by_their_numbers() {
        const Model exported = onnx_graph("x: \"float32[16]\"", "",
                                          {"out: a, op: Exp, in: [x]", "out: b, op: Sin, in: [a]",
                                           "out: c, op: Abs, in: [b]", "out: y, op: Sqrt, in: [c]"});
        const Model original = graph_from(R"(
            inputs: {v: "float32[16]"}
            nodes:
              - {out: p, op: Elemwise, in: [v], attrs: {scalar_op: Exp}}
              - {out: q, op: Elemwise, in: [p], attrs: {scalar_op: Sin}}
              - {out: r, op: Elemwise, in: [q], attrs: {scalar_op: Abs}}
              - {out: s, op: Elemwise, in: [r], attrs: {scalar_op: Exp}}
            outputs: [s])");
        const Agreement agreement = compare_graphs(exported, original, {.run = {.calls = 1}});
        COMPARE_TEXT(place_of(agreement), "0:3 unknown");
        QCOMPARE(agreement.first_divergence.value().unpaired, 0);
    }
};

QTEST_APPLESS_MAIN(CompareTest)
#include "compare_test.moc"
