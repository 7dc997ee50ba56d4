#include <random>
#include <set>

#include "analysis/check.h"
#include "analysis/policy.h"
#include "analysis/targets/runtime.h"
#include "base/error.h"
#include "base/input_file.h"
#include "formats/json.h"
#include "formats/load.h"
#include "tests/support/checks.h"
#include "tests/support/graphs.h"
#include "tests/support/paths.h"

using namespace opscope;
using namespace opscope::testing;

class TargetsTest : public QObject {
    Q_OBJECT

    static Model placed(const std::string& name) { return load(data_path("placements/" + name)); }

    static std::vector<Finding> of_rule(const Model& model, std::string_view rule, const CheckOptions& options) {
        std::vector<Finding> findings = check(model, options);
        std::erase_if(findings, [&](const Finding& finding) { return finding.rule != rule; });
        return findings;
    }

    static std::string advice(const std::string& name, const std::string& target) {
        const auto words = [](const Finding& finding) { return finding.message + "; help: " + finding.hint; };
        return join(check(placed(name + ".onnx"), {.target = "onnxruntime-" + target}), "\n", words);
    }

    static Model onnx(int opset, const std::string& type, const std::string& nodes) {
        return graph_from("family: onnx\nopsets: {\"\": " + std::to_string(opset) + "}\ninputs: {x: \"" + type +
                          "[16,16]\"}\noutputs: [y]\nnodes: [" + nodes + "]");
    }

    static std::string last_node(const std::string& op, int inputs) {
        return "{out: y, op: " + op + (inputs == 1 ? ", in: [x]}" : ", in: [x, x]}");
    }

private slots:
    void predictions_agree_with_the_real_runtime_data() {
        QTest::addColumn<QString>("target");
        for (const std::string_view name : onnx::runtime_target_names()) {
            if (contains(name, "@")) {
                const QString target = QString::fromStdString(std::string(name.substr(name.find('-') + 1)));
                QTest::newRow(qPrintable(target)) << target;
            }
        }
    }

    void predictions_agree_with_the_real_runtime() {
        QFETCH(QString, target);
        const CheckOptions options{.target = "onnxruntime-" + target.toStdString()};
        const Json record = Json::parse(read_file(data_path("placements/" + target.toStdString() + ".json")).view);
        QVERIFY(record.size() > 30);
        for (const auto& [name, truth] : record.items()) {
            const Model model = placed(name);
            const bool is_refused = truth.contains("refused");
            QVERIFY2(of_rule(model, "no-kernel", options).empty() != is_refused, name.c_str());
            if (is_refused) {
                continue;
            }
            std::set<std::string> foretold;
            for (const Finding& finding : of_rule(model, "predicted-fallback", options)) {
                foretold.insert(finding.subject);
            }
            QVERIFY2(std::ranges::includes(truth["host"].get<std::set<std::string>>(), foretold), name.c_str());
            QVERIFY2(std::ranges::includes(foretold, truth["work"].get<std::set<std::string>>()), name.c_str());
        }
    }

    void host_work_is_excused_by_its_size() {
        const CheckOptions cuda{.target = "onnxruntime-cuda"};
        const auto heavy = of_rule(placed("heavy_after_shape.onnx"), "predicted-fallback", cuda);
        COMPARE_TEXT(join(heavy, " ", &Finding::subject), "Mul#3 MatMul#4");
        VERIFY_CONTAINS(heavy[1].message, "takes this work on about 256 KiB for shape arithmetic, since Mul 'Mul#3'");
        QVERIFY(of_rule(placed("shape_arithmetic.onnx"), "predicted-fallback", cuda).empty());
    }

    void what_follows_a_fallback_shares_its_cause_and_its_suppression() {
        const Model model = placed("follows_fallback.onnx");
        const std::vector<Finding> findings = check(model, {.target = "onnxruntime-cuda"});
        COMPARE_TEXT(join(findings, " ", &Finding::subject), "Mean#4 MatMul#5");
        COMPARE_TEXT(findings[1].cause, findings[0].cause);
        QCOMPARE(apply_policy({.suppressions = {{.op = "Mean"}}}, model, findings).suppressed, 2);
        QCOMPARE(apply_policy({.suppressions = {{.op = "MatMul"}}}, model, findings).suppressed, 1);
    }

    void advice_fits_the_cause() {
        VERIFY_CONTAINS(advice("no_kernel", "cuda"), "no CUDA or CPU kernel for Acos in float64; help: use float32");
        VERIFY_CONTAINS(advice("function_is_newer", "cpu"), "help: export at opset 18, or use int32");
        VERIFY_CONTAINS(advice("only_cuda_has_it", "cpu"), "run it with the CUDA provider");
        VERIFY_CONTAINS(advice("missing_opset", "cuda"), "at opset 22; help: export at opset 21");
        VERIFY_CONTAINS(advice("missing_type", "cuda"), "use float32 in place of int64");
        VERIFY_CONTAINS(advice("float16_between_casts", "cuda"), "in float32 between two casts");
        VERIFY_CONTAINS(advice("opset_too_new", "cpu"), "export at opset 28 or lower");
        VERIFY_CONTAINS(advice("foreign_op", "cpu"), "register_custom_ops_library");
        VERIFY_CONTAINS(advice("dynamic_quantisation", "cuda"), "use the float or QDQ model");
        QVERIFY(!contains(advice("dynamic_quantisation", "cuda"), "int8 in place"));
        // WebGPU has no QuantizeLinear, so a QDQ model would not help there.
        QVERIFY(!contains(advice("dynamic_quantisation", "webgpu"), "QDQ"));
    }

    void a_newer_release_is_named() {
        const Model model = onnx(22, "float32", last_node("Sin", 1));
        COMPARE_TEXT(of_rule(model, "predicted-fallback", {.target = "onnxruntime-cuda@1.24"}).at(0).hint,
                     "export at opset 21, or use ONNX Runtime 1.32, which has the kernel");
        QVERIFY(check(model, {.target = "onnxruntime-cuda"}).empty());
    }

    void following_the_advice_ends_the_finding() {
        const std::vector<std::pair<std::string, int>> ops{{"Relu", 1}, {"Abs", 1},   {"Erf", 1},  {"Sin", 1},
                                                           {"Atan", 1}, {"Neg", 1},   {"Sign", 1}, {"Add", 2},
                                                           {"Max", 2},  {"MatMul", 2}};
        const std::vector<std::string> types{"float32", "float64", "float16", "bfloat16", "int64", "int16", "uint8"};
        const std::vector<std::string_view> targets = onnx::runtime_target_names();
        std::mt19937 random(5);
        int followed = 0;
        for (int round = 0; round < 600; ++round) {
            const auto& [op, inputs] = ops[random() % ops.size()];
            std::string type = types[random() % types.size()];
            int opset = 11 + static_cast<int>(random() % 14);
            const CheckOptions options{.target = std::string(targets[random() % targets.size()])};
            const Model model = onnx(opset, type, last_node(op, inputs));
            const std::string rule = of_rule(model, "no-kernel", options).empty() ? "predicted-fallback" : "no-kernel";
            const std::vector<Finding> findings = of_rule(model, rule, options);
            if (findings.empty() || !of_rule(model, "type-mismatch", options).empty()) {
                continue;
            }
            const QString hint = QString::fromStdString(findings[0].hint).section(", or", 0, 0);
            const auto new_opset = QRegularExpression("export at opset (\\d+)").match(hint);
            const auto new_type = QRegularExpression("use (\\w+) in place of").match(hint);
            opset = new_opset.hasMatch() ? new_opset.captured(1).toInt() : opset;
            type = new_type.hasMatch() ? new_type.captured(1).toStdString() : type;
            if (new_opset.hasMatch() || new_type.hasMatch()) {
                const Model mended = onnx(opset, type, last_node(op, inputs));
                QVERIFY2(of_rule(mended, rule, options).empty(), findings[0].message.c_str());
                QVERIFY2(of_rule(mended, "type-mismatch", options).empty(), findings[0].message.c_str());
                ++followed;
            }
        }
        QVERIFY(followed > 100);
    }

    void the_bytes_that_cross_count_once() {
        const Model model = onnx(17, "float32", R"({out: a, op: Relu, in: [x]}, {out: b, op: Atan, in: [a]},
            {out: c, op: Asin, in: [a]}, {out: d, op: Acos, in: [c]}, {out: y, op: Add, in: [b, d]})");
        double bytes = 0;
        for (const Finding& finding : check(model, {.target = "onnxruntime-cuda"})) {
            bytes += finding.crossing.bytes;
        }
        // Down goes a, and up go b and d.
        QCOMPARE(bytes, 3.0 * 16 * 16 * 4);
    }

    void a_published_table_foretells_no_refusal() {
        const Model model = onnx(17, "float64", "{out: a, op: Relu, in: [x]}, {out: y, op: Atan, in: [a]}");
        const std::string table = "release\t1.9\ncuda\t\tAtan\t7\t7\tT=float64\ncpu\t\tRelu\t14\t14\t*\n";
        const CheckOptions options{.target = "onnxruntime-cuda", .kernel_table = table};
        VERIFY_CONTAINS(of_rule(model, "predicted-fallback", options).at(0).message,
                        "Relu would run on the host: ONNX Runtime 1.9");
        QVERIFY(of_rule(model, "no-kernel", options).empty());
        QVERIFY_THROWS_EXCEPTION(InputError, check(model, {.target = "onnxruntime-webgpu", .kernel_table = table}));
        QVERIFY_THROWS_EXCEPTION(InputError, check(model, {.target = "onnxruntime-cuda", .kernel_table = "| Op |"}));
    }
};

QTEST_APPLESS_MAIN(TargetsTest)
#include "targets_test.moc"
