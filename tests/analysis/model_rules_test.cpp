#include <cmath>
#include <random>

#include "analysis/check.h"
#include "analysis/non_finite.h"
#include "analysis/policy.h"
#include "formats/load.h"
#include "tests/support/checks.h"
#include "tests/support/graphs.h"
#include "tests/support/paths.h"

using namespace opscope;
using namespace opscope::testing;

class ModelRulesTest : public QObject {
    Q_OBJECT

    static Model exported(const std::string& name) { return load(data_path("exports/" + name + ".onnx")); }

    static Model onnx(const std::string& type, const std::string& constants, const std::string& nodes) {
        return graph_from("family: onnx\nopsets: {\"\": 17}\ninputs: {x: \"" + type + "\"}\nconstants: {" + constants +
                          "}\noutputs: [y]\nnodes: [" + nodes + "]");
    }

    static std::string messages(const Model& model, std::string_view rule, const CheckOptions& options = {}) {
        std::string text;
        for (const Finding& finding : check(model, options)) {
            text += finding.rule == rule ? finding.message + "\n" : "";
        }
        return text;
    }

    static std::string non_finite(const std::string& data, const std::string& nodes) {
        return messages(onnx("float32[2,2]", "c: {type: \"float32[2,2]\", data: " + data + "}", nodes),
                        "non-finite-weight");
    }

private slots:
    void healthy_exports_have_no_findings() {
        for (const char* name : {"healthy_dynamo", "healthy_script"}) {
            COMPARE_TEXT(join(check(exported(name), {.scans_all_weights = true}), "\n", &Finding::message), "");
        }
    }

    void an_exporters_cast_is_not_the_cause() {
        for (const char* name : {"promoted_dynamo", "promoted_script"}) {
            const auto findings = check(exported(name));
            QCOMPARE(findings.size(), 1U);
            VERIFY_CONTAINS(findings[0].message, "Range creates float64");
        }
        VERIFY_CONTAINS(check(exported("promoted_dynamo"))[0].source->text, "# cause");
    }

    void the_users_own_cast_is_the_cause() {
        for (const char* name : {"widened_dynamo", "widened_script"}) {
            const auto findings = check(exported(name));
            QCOMPARE(findings.size(), 1U);
            VERIFY_CONTAINS(findings[0].message, "float32 'x' is cast to float64");
        }
    }

    void what_accepted_the_cast_accepts_its_cause() {
        const Model model = exported("promoted_dynamo");
        // As the last release wrote it with --write-baseline.
        QCOMPARE(apply_policy({.baseline = {"15f510282fd9d411"}}, model, check(model)).in_baseline, 1);
        QCOMPARE(apply_policy({.suppressions = {{.op = "Cast"}}}, model, check(model)).suppressed, 1);
        QCOMPARE(apply_policy({.suppressions = {{.op = "Relu"}}}, model, check(model)).suppressed, 0);
    }

    void a_cause_in_a_library_says_so() {
        const Finding finding = check(exported("library_dynamo")).at(0);
        VERIFY_CONTAINS(finding.message,
                        "in library code: forward of positions (codes.py:6), called from make_exports.py:");
        VERIFY_CONTAINS(finding.source->text, "# cause");
        VERIFY_CONTAINS(finding.hint, "cast the call's result");
        QVERIFY(!contains(finding.hint, "dtype="));
    }

    void a_traced_size_fixes_its_axis() {
        const auto findings = check(exported("traced_script"));
        QCOMPARE(findings.size(), 1U);
        VERIFY_CONTAINS(findings[0].message, "axis 0 ('batch') of input 'x' is declared dynamic, but Reshape");
        VERIFY_CONTAINS(findings[0].message, "works only with the size 3");
    }

    void constants_and_weights_fix_axes() {
        const auto fixed = [](const std::string& constants, const std::string& nodes) {
            return messages(onnx("float32[batch,length,4]", constants, nodes), "fixed-axis");
        };
        const std::string weight = R"(w: {type: "float32[20,2]", fill: 1})";
        VERIFY_CONTAINS(fixed(weight, "{out: f, op: Flatten, in: [x]}, {out: y, op: MatMul, in: [f, w]}"),
                        "('length') of input 'x' is declared dynamic, but MatMul with 'w' works only with the size 5");
        VERIFY_CONTAINS(fixed(R"(p: {type: "float32[7,4]", fill: 1})", "{out: y, op: Add, in: [x, p]}"),
                        "size 7, or 1");
        VERIFY_CONTAINS(fixed(R"(s: {type: "int64[3]", data: [2, 3, 4]})", "{out: y, op: Reshape, in: [x, s]}"),
                        "is 24");
        COMPARE_TEXT(fixed(R"(s: {type: "int64[2]", data: [-1, 4]})", "{out: y, op: Reshape, in: [x, s]}"), "");
        COMPARE_TEXT(fixed(R"(p: {type: "float32[1,4]", fill: 1})", "{out: y, op: Add, in: [x, p]}"), "");

        const Model traced = onnx("float32[batch,20]", weight + R"(, s: {type: "int64[2]", data: [3, -1]})",
                                  "{out: f, op: Reshape, in: [x, s]}, {out: y, op: MatMul, in: [f, w]}");
        VERIFY_CONTAINS(messages(traced, "fixed-axis"), "works only with the size 3");
    }

    void an_axis_that_theano_leaves_open_promises_nothing() {
        QVERIFY(check(graph_from(R"(
            inputs: {x: "float32[?,?]"}
            constants: {w: {type: "float32[3,2]", fill: 1}}
            nodes: [{out: y, op: Dot, in: [x, w]}]
            outputs: [y])"))
                    .empty());
    }

    void infinity_is_judged_by_its_use() {
        const std::string add = "{out: y, op: Add, in: [x, c]}";
        const std::string masked = "{out: a, op: Add, in: [x, c]}, {out: y, op: Softmax, in: [a]}";
        COMPARE_TEXT(non_finite("[1, 2, .nan, 4]", "{out: y, op: MatMul, in: [x, c]}"),
                     "1 of the 4 elements of the weight 'c' is NaN, the first at [1, 0]\n");
        VERIFY_CONTAINS(
            non_finite("[0, -.inf, 0, 0]", "{out: t, op: Transpose, in: [c]}, {out: y, op: MatMul, in: [x, t]}"),
            "is infinite");
        VERIFY_CONTAINS(non_finite("[1, -.inf, 3, 4]", add), "is infinite");
        VERIFY_CONTAINS(non_finite("[0, .inf, 0, 0]", masked), "is infinite");
        COMPARE_TEXT(non_finite("[0, -.inf, 0, 0]", add), "");
        COMPARE_TEXT(non_finite("[1, -.inf, 3, 4]", masked), "");
        COMPARE_TEXT(non_finite("[1, .inf, 3, 4]", "{out: y, op: Min, in: [x, c]}"), "");
        COMPARE_TEXT(non_finite("[1, .inf, 3, 4]", "{out: y, op: Less, in: [x, c]}"), "");
    }

    void a_scale_must_be_finite_but_a_marker_need_not() {
        VERIFY_CONTAINS(
            messages(onnx("float32[2]", "s: {type: float32, data: .inf}", "{out: y, op: QuantizeLinear, in: [x, s]}"),
                     "non-finite-weight"),
            "the scale 's' is infinite");
        const std::string nan = "c: {type: float32, data: .nan}";
        COMPARE_TEXT(
            messages(onnx("float32[2]", nan, "{out: m, op: IsInf, in: [x]}, {out: y, op: Where, in: [m, c, x]}"),
                     "non-finite-weight"),
            "");
        VERIFY_CONTAINS(messages(onnx("float32[2]", nan, "{out: y, op: Add, in: [x, c]}"), "non-finite-weight"),
                        "is NaN");
    }

    void large_weights_are_scanned_on_request() {
        const Model model =
            onnx("float32[1,300]", R"(w: {type: "float32[300,300]", fill: .nan})", "{out: y, op: MatMul, in: [x, w]}");
        QCOMPARE(count_large_weights(model), 1);
        COMPARE_TEXT(messages(model, "non-finite-weight"), "");
        VERIFY_CONTAINS(messages(model, "non-finite-weight", {.scans_all_weights = true}), "90,000 of the 90,000");
    }

    void the_scan_counts_what_was_put_in() {
        std::mt19937 random(9);
        for (const DType dtype : {DType::Float16, DType::BFloat16, DType::Float32, DType::Float64}) {
            // Long enough for several pieces.
            std::vector<double> values(1'200'000, -65504);
            NonFiniteCounts wanted{.first = std::ssize(values)};
            for (std::int64_t* count : {&wanted.nans, &wanted.positive_infinities, &wanted.negative_infinities}) {
                *count = 1 + static_cast<std::int64_t>(random() % 5);
            }
            const auto put = [&](std::int64_t count, double value, std::size_t lane) {
                for (std::int64_t each = 0; each < count; ++each) {
                    const std::size_t position = (each * 80'000 + random() % 80'000) * 3 + lane;
                    values[position] = value;
                    wanted.first = std::min(wanted.first, static_cast<std::int64_t>(position));
                }
            };
            put(wanted.nans, std::nan(""), 0);
            put(wanted.positive_infinities, HUGE_VAL, 1);
            put(wanted.negative_infinities, -HUGE_VAL, 2);
            const NonFiniteCounts found = NonFiniteScanner().scan(Array::of_reals(dtype, {std::ssize(values)}, values));
            QCOMPARE(found.nans, wanted.nans);
            QCOMPARE(found.positive_infinities, wanted.positive_infinities);
            QCOMPARE(found.negative_infinities, wanted.negative_infinities);
            QCOMPARE(found.first, wanted.first);
        }
    }

    void a_pair_of_casts_loses_precision() {
        const auto lost = [](const std::string& type, const std::string& between) {
            const std::string nodes =
                "{out: w, op: Cast, in: [x], attrs: {to: 1}}, {out: h, op: Cast, in: [w], attrs: {to: 10}}, "
                "{out: m, op: " +
                between + ", in: [h]}, {out: y, op: Cast, in: [m], attrs: {to: 1}}";
            return messages(onnx(type, "", nodes), "precision-loss");
        };
        VERIFY_CONTAINS(lost("float32[2,2]", "Transpose"), "is cast to float16 and straight back");
        COMPARE_TEXT(lost("float32[2,2]", "Exp"), "");
        COMPARE_TEXT(lost("float16[2,2]", "Transpose"), "");
    }

    void float32_arithmetic_in_a_float64_graph_loses_precision() {
        const auto lost = [](const std::string& op) {
            return messages(graph_from(R"(
                inputs: {x: float64}
                constants: {two: {type: float32, data: 2}}
                nodes:
                  - {out: r, op: Elemwise, in: [two], attrs: {scalar_op: )" +
                                       op + R"(}}
                  - {out: y, op: Elemwise, in: [x, r], attrs: {scalar_op: Mul}}
                outputs: [y])"),
                            "precision-loss");
        };
        VERIFY_CONTAINS(lost("Sqrt"), "computes in float32, so the float64 results");
        COMPARE_TEXT(lost("Neg"), "");
    }
};

QTEST_APPLESS_MAIN(ModelRulesTest)
#include "model_rules_test.moc"
