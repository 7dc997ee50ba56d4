#include <algorithm>
#include <random>

#include <fmt/core.h>

#include "analysis/time_shares.h"
#include "app/profiling.h"
#include "formats/json.h"
#include "formats/load.h"
#include "reports/info.h"
#include "reports/profile.h"
#include "tests/support/checks.h"
#include "tests/support/graphs.h"
#include "tests/support/paths.h"
#include "tests/support/recipes.h"

using namespace opscope;
using namespace opscope::testing;

/// What `info`, `run` and `report` print.
class TablesTest : public QObject {
    Q_OBJECT

    /// Each of its two layers has a norm of 2 by 8 parameters, a product of 8 by 8 and a bias of 8.
    static Model layers() { return load(data_path("fused_profile/layers.onnx")); }

    /// The text with single spaces, so that a row can be written without its padding.
    static std::string squeezed(const std::string& text) {
        return QString::fromStdString(text).replace(QRegularExpression(" +"), " ").toStdString();
    }

    static const Json& scope_at(const Json& document, const std::string& path) {
        return *std::ranges::find_if(document["scopes"], [&](const Json& scope) { return scope["path"] == path; });
    }

    static Model traced(const std::string& first, const std::string& second) {
        return graph_from(fmt::format(R"(inputs: {{x: "float32[4]"}}
nodes:
  - {{out: a, op: Elemwise, in: [x], attrs: {{scalar_op: Exp}}, at: first}}
  - {{out: y, op: Elemwise, in: [a], attrs: {{scalar_op: Tanh}}, at: second}}
outputs: [y]
traces: {{first: [{}], second: [{}]}})",
                                      first, second));
    }

    static Profile two_nodes() {
        return {.calls = 1, .seconds_per_call = 4, .nodes = {{{0}, "Elemwise", 1, 3}, {{1}, "Elemwise", 1, 1}}};
    }

private slots:
    void info_shows_a_repeat_once_with_its_sums() {
        const std::string text = squeezed(info_text(layers(), {}, 20));
        VERIFY_CONTAINS(text, "opset 14");
        VERIFY_CONTAINS(text, "176 parameters in 704 B of weights");
        VERIFY_CONTAINS(text, " layer ×2 32 176 704 B 128·batch·seq 100.0%\n norm 18 32 128 B\n dense 4 144 576 B");
    }

    void info_takes_the_sizes_of_inputs() {
        const Model model = layers();
        QVERIFY(Json::parse(info_json(model))["macs"].is_null());
        const GivenSizes sizes = given_sizes(model, {.shapes = {{"x", {3, 5, 8}}}}, {}, {});
        const Json document = Json::parse(info_json(model, sizes));
        QCOMPARE(document["macs"].get<int>(), 2 * 3 * 5 * 8 * 8);
        QCOMPARE(scope_at(document, "layer.1/dense")["macs"].get<int>(), 3 * 5 * 8 * 8);
        QCOMPARE(scope_at(document, "layer.1")["parameters"].get<int>(), 2 * 8 + 8 * 8 + 8);
        COMPARE_TEXT(scope_at(document, "layer.1")["repeat_of"].get<std::string>(), "layer.0");
    }

    void a_family_of_inputs_is_one_row() {
        const Model model = graph_from(R"(inputs: {past.0.key: "float32[2]", past.0.value: "float32[2]",
         past.1.key: "float32[2]", past.1.value: "float32[2]", past.2.key: "float32[3]"}
nodes: []
outputs: [past.0.key])");
        VERIFY_CONTAINS(squeezed(info_text(model, {}, 20)), "Inputs\n past.* ×4 float32[2]\n past.2.key float32[3]\n");
        VERIFY_CONTAINS(info_text(model, {}, 0), "past.1.value");
    }

    void a_profile_leads_with_scopes_and_gives_rates() {
        const Model model = layers();
        const std::vector<OutputRecord> outputs{{DType::Float32, {2, 5, 8}}};
        const Profile profile{.calls = 10,
                              .seconds_per_call = 1e-5,
                              .nodes = {{.node = {0}, .op = "ReduceMean", .calls = 10, .seconds = 1e-5},
                                        {.node = {9}, .op = "MatMul", .calls = 10, .seconds = 4e-5, .outputs = outputs},
                                        {.node = {25}, .op = "MatMul", .calls = 10, .seconds = 2e-5}}};
        const std::string text = squeezed(profile_text(model, profile, 10));
        VERIFY_CONTAINS(text,
                        " 70.0% 7.00 µs layer ×2\n 60.0% 6.00 µs 6.00 µs dense\n 10.0% 1.00 µs 1.00 µs norm\n"
                        " 30.0% 3.00 µs (between nodes)\n\nBy op");
        // 2·640 operations, and 4·(80 + 64 + 80) bytes, in 4 µs.
        VERIFY_CONTAINS(text, "layer.0/dense/MatMul MatMul float32[2,5,8] 320M 224M\n");
        const Json document = Json::parse(profile_report_json(model, profile));
        QCOMPARE(scope_at(document, "layer.0")["seconds"].get<double>(), 5e-5);
        QCOMPARE(document["nodes"][2]["flops"].get<double>(), 640e6);
    }

    void a_fused_op_has_its_own_name() {
        const Model model = layers();
        const std::string text =
            squeezed(profile_text(model, *stored_profile(model, data_path("fused_profile/profile.json")), 10));
        VERIFY_CONTAINS(text, " 2 BiasGelu Add, Div, Erf, Add, Mul, Mul layer.0–1/gelu\n");
        VERIFY_CONTAINS(text, " 2 2 LayerNormalization\n");
    }

    void lines_go_past_a_wrapper() {
        const std::string wrapper = "[export.py, 10, forward], [site-packages/models/net.py, ";
        const std::string framework = ", f], [site-packages/torch/nn/linear.py, 1, f]";
        const Model inside = traced(wrapper + "7" + framework, wrapper + "8" + framework);
        const std::string text = squeezed(profile_text(inside, two_nodes(), 10));
        VERIFY_CONTAINS(text, "inside export.py:10");
        VERIFY_CONTAINS(text, "75.0% 3.00 s 1 site-packages/models/net.py:7");

        const Model helper = traced("[m.py, 20, f], [m.py, 3, g]", "[m.py, 21, f], [m.py, 3, g]");
        VERIFY_CONTAINS(squeezed(profile_text(helper, two_nodes(), 10)), "25.0% 1.00 s 1 m.py:21");
        const Model one_line = traced("[m.py, 3, g]", "[m.py, 3, g]");
        VERIFY_CONTAINS(squeezed(profile_text(one_line, two_nodes(), 10)), "100.0% 4.00 s 2 m.py:3");
    }

    void measured_nodes_never_take_longer_than_the_call() {
        std::mt19937 random(3);
        for (int round = 0; round < 20; ++round) {
            const Model model = Recipe::random(random, 60).build();
            const Profile profile = run(model, {.threads = 1, .calls = 3 + round}).profile;
            const double placed = TimeShares(model, profile).placed();
            QVERIFY(placed > 0);
            QVERIFY(placed <= profile.seconds_per_call * (1 + 1e-9));
        }
    }

    void the_peak_keeps_weights_and_activations_apart() {
        const Model model = graph_from(R"(inputs:
  x: float32[10,100]
  w: {type: "float32[100,50]", shared: true, fill: 1}
nodes: [{out: y, op: Dot, in: [x, w]}]
outputs: [y])");
        const Profile profile = run(model, {.calls = 1}).profile;
        QCOMPARE(profile.peak_weight_bytes, 4 * 100 * 50);
        QCOMPARE(profile.peak_activation_bytes, 4 * (10 * 100 + 10 * 50));
        VERIFY_CONTAINS(profile_text(model, profile, 10), "weights and constants: 19.5 KiB");
    }
};

QTEST_APPLESS_MAIN(TablesTest)
#include "tables_test.moc"
