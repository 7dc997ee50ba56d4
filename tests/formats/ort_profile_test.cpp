#include "formats/onnx/ort_profile.h"

#include <algorithm>
#include <map>

#include <fmt/core.h>

#include "analysis/check.h"
#include "analysis/time_shares.h"
#include "base/error.h"
#include "formats/json.h"
#include "formats/load.h"
#include "formats/profile_json.h"
#include "tests/support/checks.h"
#include "tests/support/graphs.h"
#include "tests/support/paths.h"
#include "tests/support/program.h"

using namespace opscope;
using namespace opscope::testing;

class OrtProfileTest : public QObject {
    Q_OBJECT

    static QByteArray bytes(const std::string& name) { return read_bytes(QString::fromStdString(data_path(name))); }

    // No GPU made the events below. They follow the form that ONNX Runtime's sources give.
    static Json node_event(const std::string& name, const std::string& op, const std::string& provider, int start,
                           int microseconds) {
        const Json types = Json::array({{{"float", {4}}}});
        return {{"cat", "Node"},
                {"name", name + "_kernel_time"},
                {"ts", start},
                {"dur", microseconds},
                {"args",
                 {{"op_name", op},
                  {"provider", provider + "ExecutionProvider"},
                  {"output_size", "16"},
                  {"input_type_shape", types},
                  {"output_type_shape", types}}}};
    }

    static Json kernel_event(const std::string& name, int microseconds, const Json& parent = {}) {
        Json event{{"cat", "Kernel"}, {"name", name}, {"dur", microseconds}, {"args", {{"stream", "7"}}}};
        if (!parent.is_null()) {
            event["args"].update({{"op_name", parent["args"]["op_name"]}, {"parent_name", parent["name"]}});
        }
        return event;
    }

    static Json run_event(int microseconds) {
        return {{"cat", "Session"}, {"name", "model_run"}, {"dur", microseconds}};
    }

    static Model chain() {
        return graph_from(R"(family: onnx
opsets: {"": 17}
inputs: {x: "float32[4]"}
nodes:
  - {out: a, op: Exp, in: [x], name: exp}
  - {out: b, op: Atan, in: [a], name: atan}
  - {out: y, op: Relu, in: [b], name: relu}
outputs: [y])");
    }

    static Json gpu_events(bool with_kernels) {
        Json events = Json::array();
        for (const int slowness : {100, 1, 1}) {
            const auto add = [&](const Json& node, const std::vector<std::pair<std::string, int>>& kernels) {
                if (!node.is_null()) {
                    events.push_back(node);
                }
                for (const auto& [name, microseconds] : kernels) {
                    if (with_kernels) {
                        events.push_back(kernel_event(name, microseconds * slowness, node));
                    }
                }
            };
            add({}, {{"MemcpyHostToDevice", 3}});
            add(node_event("exp", "Exp", "CUDA", 10, 5), {{"first_kernel", 200}, {"second_kernel", 100}});
            add(node_event("Memcpy", "MemcpyToHost", "CUDA", 20, 310), {{"MemcpyDeviceToHost", 7}});
            add(node_event("atan", "Atan", "CPU", 340, 40), {});
            add(node_event("Memcpy_token_0", "MemcpyFromHost", "CUDA", 390, 9), {{"MemcpyHostToDevice", 6}});
            add(node_event("relu", "Relu", "CUDA", 400, 5), {{"relu_kernel", 50}});
            events.push_back(run_event(500 * slowness));
        }
        return events;
    }

    static std::string microseconds(const Profile& profile, double seconds) {
        return fmt::format("{:.0f}", 1e6 * seconds / static_cast<double>(profile.calls));
    }

private slots:
    /// The names are those that OpenVINO's provider gave in ONNX Runtime 1.24.
    void a_compiled_part_keeps_its_time_and_gives_it_to_no_node() {
        const Json part = node_event("OpenVINOExecutionProvider_OpenVINO-EP-subgraph_1_0", "OpenVINO-EP-subgraph_1",
                                     "OpenVINO", 0, 90);
        const Json relu = node_event("relu", "Relu", "CPU", 90, 10);
        for (const Json& events : {Json::array({part, run_event(100)}), Json::array({part, relu, run_event(100)})}) {
            const Profile profile = read_ort_profile(events.dump(), chain());
            QCOMPARE(profile.extra_ops.at(0).seconds, 90e-6);
            QCOMPARE(profile.nodes.size(), events.size() - 2);
            VERIFY_CONTAINS(profile.notes.at(1), "openvino compiled many nodes into one op");
        }
    }

    void events_land_on_their_nodes() {
        const Model model = load(data_path("onnx_models/plain.onnx"));
        const QByteArray events = bytes("onnx_models/plain.profile.json");
        const Profile profile = read_ort_profile(events.toStdString(), model);
        QCOMPARE(profile.nodes.size(), 3U);  // one has quotes in its name, and one has no name
        QVERIFY(std::ranges::all_of(profile.nodes,
                                    [](const NodeProfile& node) { return node.calls == 2 && node.bytes == 256; }));
        QVERIFY(profile.extra_ops.empty());
        QCOMPARE(read_ort_profile(QByteArray(events).replace("\\\"", "\"").toStdString(), model).nodes.size(), 3U);
        QVERIFY_THROWS_EXCEPTION(InputError,
                                 read_ort_profile(events.toStdString(), load(data_path("onnx_models/control.onnx"))));
    }

    void the_first_run_is_left_out() {
        const std::string text = bytes("fused_profile/profile.json").toStdString();
        std::vector<double> runs;
        double later_nodes = 0;
        for (const Json& event : Json::parse(text)) {
            later_nodes += event["cat"] == "Node" && !runs.empty() ? event["dur"].get<double>() * 1e-6 : 0;
            if (event["name"] == "model_run") {
                runs.push_back(event["dur"].get<double>() * 1e-6);
            }
        }
        const Model model = load(data_path("fused_profile/layers.onnx"));
        const Profile profile = read_ort_profile(text, model);
        QCOMPARE(profile.calls, 2);
        QCOMPARE(profile.first_call_seconds, runs[0]);
        QCOMPARE(profile.seconds_per_call, (runs[1] + runs[2]) / 2);
        QCOMPARE(TimeShares(model, profile).placed(), later_nodes / 2);
        QVERIFY(profile.peak_activation_bytes >= 2 * 64 * 8 * 4);
    }

    void a_fused_op_lists_the_nodes_that_the_runtime_replaced() {
        const Model model = load(data_path("fused_profile/layers.onnx"));
        const Profile read = read_ort_profile(bytes("fused_profile/profile.json").toStdString(), model);
        Json found = Json::array();
        for (const NodeProfile& node : parse_profile_json(profile_json(read)).nodes) {
            Json ids = Json::array();
            std::ranges::for_each(node.replaced, [&](const NodePath& path) { ids.push_back(path[0]); });
            if (!node.fused_op.empty()) {
                found.push_back(Json::array({node.fused_op, ids}));
            }
        }
        QCOMPARE(found.size(), 4U);
        COMPARE_TEXT(found.dump(), Json::parse(bytes("fused_profile/fusions.json").toStdString()).dump());
    }

    void a_gpu_node_has_the_time_of_its_kernels() {
        const Profile profile = read_ort_profile(gpu_events(true).dump(), chain());
        const auto time_of = [&](const NodeProfile& node) { return microseconds(profile, node.seconds); };
        COMPARE_TEXT(join(profile.nodes, " ", time_of), "300 40 50");
        const auto described = [&](const TransferProfile& copy) {
            return (copy.to_device ? ">" : "<") + path_text(copy.node) + ":" + microseconds(profile, copy.seconds);
        };
        COMPARE_TEXT(join(profile.transfers, " ", described), "<1:7 >2:6 >:3");
        COMPARE_TEXT(microseconds(profile, 2 * TimeShares(chain(), profile).between()), "94");
        QVERIFY(profile.notes.empty());
    }

    void launch_times_are_called_so() {
        const Profile profile = read_ort_profile(gpu_events(false).dump(), chain());
        VERIFY_CONTAINS(join(profile.notes, " "), "no Kernel events");
        COMPARE_TEXT(microseconds(profile, profile.transfers[0].seconds), "310");
    }

    void a_host_node_among_device_nodes_is_a_finding() {
        const Profile profile = read_ort_profile(gpu_events(true).dump(), chain());
        const std::vector<Finding> findings = check(chain(), {.profile = &profile});
        COMPARE_TEXT(join(findings, " ", &Finding::rule), "observed-fallback");
        QCOMPARE(findings[0].node, NodePath{1});
    }

    void an_op_of_no_node_keeps_its_name_and_its_time() {
        const Json events{node_event("exp", "Exp", "CPU", 0, 10),
                          node_event("ReorderOutput", "ReorderOutput", "CPU", 10, 30), run_event(50)};
        const Profile profile = read_ort_profile(events.dump(), chain());
        COMPARE_TEXT(join(profile.extra_ops, " ", &ExtraOp::op), "ReorderOutput");
        COMPARE_TEXT(microseconds(profile, TimeShares(chain(), profile).between()), "10");
        VERIFY_CONTAINS(join(profile.notes, " "), "one run");
    }

    void nodes_that_ran_side_by_side_share_the_call() {
        const Json events{node_event("exp", "Exp", "CPU", 0, 90), node_event("relu", "Relu", "CPU", 0, 60),
                          run_event(100)};
        const Profile profile = read_ort_profile(events.dump(), chain());
        COMPARE_TEXT(microseconds(profile, profile.nodes[0].seconds), "60");
        VERIFY_CONTAINS(join(profile.notes, " "), "scaled down");
    }
};

QTEST_APPLESS_MAIN(OrtProfileTest)
#include "ort_profile_test.moc"
