#include "analysis/causes.h"

#include <set>

#include <fmt/core.h>

#include "analysis/check.h"
#include "app/checker.h"
#include "formats/json.h"
#include "formats/onnx/ort_profile.h"
#include "reports/findings.h"
#include "tests/support/checks.h"
#include "tests/support/graphs.h"
#include "tests/support/recipes.h"

using namespace opscope;
using namespace opscope::testing;

class CausesTest : public QObject {
    Q_OBJECT

    /// Three quantised layers of 16 by 16, and then a Round of 64 by 16 by 16.
    static Model quantised_layers() {
        std::string nodes;
        for (int layer = 0; layer < 3; ++layer) {
            nodes += fmt::format(R"(
  - {{out: a{0}, op: Relu, in: [x{0}], scope: layer.{0}, name: relu{0}}}
  - {{out: [q{0}, s{0}, z{0}], op: DynamicQuantizeLinear, in: [a{0}], scope: layer.{0}, name: quantize{0}}}
  - {{out: p{0}, op: MatMulInteger, in: [q{0}, w], scope: layer.{0}, name: product{0}}}
  - {{out: x{1}, op: Cast, in: [p{0}], attrs: {{to: 1}}, scope: layer.{0}, name: cast{0}}})",
                                 layer, layer + 1);
        }
        return graph_from(R"(family: onnx
opsets: {"": 17}
inputs: {x0: "float32[16,16]", more: "float32[64,16,16]"}
constants: {w: {type: "int8[16,16]", fill: 1}}
outputs: [y]
nodes:)" + nodes + R"(
  - {out: wide, op: Add, in: [x3, more], name: add}
  - {out: y, op: Round, in: [wide], name: round})");
    }

    /// One run as ONNX Runtime records it. Each event is a node, a provider, and microseconds.
    static Profile profile_of(const Model& model,
                              const std::vector<std::tuple<std::string, std::string, int>>& events) {
        Json list = Json::array();
        for (const auto& [name, provider, time] : events) {
            list.push_back({{"name", name + "_kernel_time"},
                            {"cat", "Node"},
                            {"dur", time},
                            {"args", {{"provider", provider + "ExecutionProvider"}}}});
        }
        return read_ort_profile(json_text(list), model);
    }

    static CheckedFile checked(Model model, const CheckOptions& options = {}) {
        const auto shared = std::make_shared<const Model>(std::move(model));
        return {shared, {check(*shared, options)}};
    }

private slots:
    void one_cause_is_one_finding_for_people() {
        const CheckedFile file = checked(quantised_layers(), {.target = "onnxruntime-cuda"});
        QCOMPARE(file.verdict.findings.size(), 6U);
        const std::vector<Finding> causes = file.causes();
        QCOMPARE(causes.size(), 1U);
        // In each layer 1 KiB goes down and 1 KiB up.
        COMPARE_TEXT(causes[0].message,
                     "dynamic quantisation has no CUDA kernels: 6 nodes in 3 layers, 6.00 KiB crossing");
        QCOMPARE(causes[0].members.size(), 6U);
        QCOMPARE(causes[0].members[0], causes[0].node);

        VERIFY_CONTAINS(findings_text(file, {}), "in layer.0–2\n");
        VERIFY_CONTAINS(findings_text(file, {}), ": 1 warning\n");
        VERIFY_CONTAINS(findings_markdown({file}), "### opscope: 1 warning");
        QCOMPARE(std::ranges::count(findings_github({file}), '\n'), 1);
        QCOMPARE(Json::parse(findings_sarif({file}, "0"))["runs"][0]["results"].size(), 1U);
        QCOMPARE(Checker({.target = "onnxruntime-cuda"}).overlay(*file.model, nullptr).findings.size(), 1U);

        const Json document = Json::parse(findings_json({file}));
        QCOMPARE(document["findings"].size(), 6U);
        COMPARE_TEXT(document["findings"][0]["cause"].get<std::string>(), "dynamic-quantization");
        COMPARE_TEXT(document["findings"][0]["scope"].get<std::string>(), "layer.0");
    }

    void a_suppression_takes_its_nodes_out_of_the_cause() {
        const Model model = quantised_layers();
        const Checker checker({.target = "onnxruntime-cuda", .policy = {.suppressions = {{.name = "*0"}}}});
        VERIFY_CONTAINS(checker.overlay(model, nullptr).findings.at(0).message, "4 nodes in 2 layers");
    }

    void bytes_rank_causes_unless_there_are_times() {
        const Model model = quantised_layers();
        const auto order = [&](const Profile* profile) {
            return join(merge_by_cause(model, check(model, {.target = "onnxruntime-webgpu", .profile = profile})), " ",
                        &Finding::cause);
        };
        COMPARE_TEXT(order(nullptr), "op-Round dynamic-quantization");
        const Profile profile = profile_of(
            model, {{"relu0", "WebGpu", 1}, {"product0", "CPU", 30}, {"product1", "CPU", 30}, {"round", "CPU", 50}});
        COMPARE_TEXT(order(&profile), "dynamic-quantization op-Round");
    }

    void a_profile_is_explained_for_its_own_provider() {
        const Model model = quantised_layers();
        const Profile profile = profile_of(model, {{"add", "WebGpu", 1}, {"round", "CPU", 50}});
        const Finding finding = check(model, {.profile = &profile}).at(0);
        VERIFY_CONTAINS(finding.message, "ran on the host: ONNX Runtime 1.32 has no WebGPU kernel");
        QVERIFY(!contains(to_lower(finding.message + finding.hint), "cuda"));
    }

    void a_profile_shows_heavy_work_behind_a_shape() {
        const auto fallbacks = [](const std::string& sizes) {
            const Model model = graph_from(R"(
                family: onnx
                opsets: {"": 17}
                inputs: {x: "float32[n,)" + sizes +
                                           R"(]"}
                constants: {first: {type: int64, data: 0}}
                nodes:
                  - {out: s, op: Shape, in: [x], name: shape}
                  - {out: n, op: Gather, in: [s, first], name: pick}
                  - {out: f, op: Cast, in: [n], attrs: {to: 1}, name: cast}
                  - {out: a, op: Div, in: [x, f], name: divide}
                  - {out: y, op: MatMul, in: [a, a], name: product}
                outputs: [y])");
            const Profile profile = profile_of(model, {{"shape", "CUDA", 1},
                                                       {"pick", "CPU", 1},
                                                       {"cast", "CPU", 1},
                                                       {"divide", "CPU", 5},
                                                       {"product", "CPU", 90}});
            return join(check(model, {.profile = &profile}), " ", &Finding::subject);
        };
        COMPARE_TEXT(fallbacks("512,512"), "product divide");
        COMPARE_TEXT(fallbacks("2,2"), "");
    }

    void the_copies_around_a_host_node_share_its_cause() {
        const CheckedFile file = checked(graph_from(R"(
            inputs: {n: int64, h: "gpu float32[?,4]"}
            nodes: [{out: hs, op: Scan, in: [n, h], type: "gpu float32[?,4]", loop: step, attrs: {tap_array: [[-1]]}}]
            outputs: [hs]
            graphs:
              step:
                inputs: {h: "gpu float32[4]"}
                nodes:
                  - {out: down, op: HostFromGpu, in: [h]}
                  - {out: sorted, op: SortOp, in: [down]}
                  - {out: up, op: GpuFromHost, in: [sorted]}
                outputs: [up])"));
        QCOMPARE(file.verdict.findings.size(), 4U);
        QCOMPARE(file.causes().size(), 1U);
        const Finding cause = file.causes()[0];
        COMPARE_TEXT(cause.rule, "host-fallback");
        VERIFY_CONTAINS(cause.message, "goes back to the GPU");
        VERIFY_CONTAINS(cause.message, "at every step of Scan");
    }

    void merging_repeats_nothing_and_loses_nothing() {
        std::mt19937 random(7);
        int causes = 0;
        for (int round = 0; round < 100; ++round) {
            Recipe recipe = Recipe::random(random, 40);
            for (Recipe::Step& step : recipe.steps) {
                step.constant_dtype = random() % 4 == 0 ? DType::Int64 : DType::Float32;
            }
            CheckedFile file = checked(recipe.build());
            // As when one body is called twice.
            const std::vector<Finding> once = file.verdict.findings;
            file.verdict.findings.insert(file.verdict.findings.end(), once.begin(), once.end());
            std::set<NodePath> reached;
            for (const Finding& finding : file.verdict.findings) {
                reached.insert(finding.affected.begin(), finding.affected.end());
            }
            std::set<std::string> shown;
            std::set<NodePath> covered;
            for (const Finding& cause : file.causes()) {
                QVERIFY2(shown.insert(finding_text(*file.model, cause, {})).second, cause.message.c_str());
                covered.insert(cause.affected.begin(), cause.affected.end());
                ++causes;
            }
            QCOMPARE(covered, reached);
        }
        QVERIFY(causes > 100);
    }
};

QTEST_APPLESS_MAIN(CausesTest)
#include "causes_test.moc"
