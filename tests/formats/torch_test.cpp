#include <random>
#include <set>

#include <fmt/core.h>

#include "analysis/causes.h"
#include "analysis/check.h"
#include "analysis/cost.h"
#include "base/input_file.h"
#include "dialects/shapes/size_formula.h"
#include "formats/load.h"
#include "formats/load_profile.h"
#include "formats/torch/op_alignment.h"
#include "formats/torch/torch_profile.h"
#include "formats/zip.h"
#include "tests/support/checks.h"
#include "tests/support/graphs.h"
#include "tests/support/paths.h"
#include "tests/support/program.h"

using namespace opscope;
using namespace opscope::testing;

namespace {

Model program(const std::string& name) {
    return load(data_path("torch/" + name + ".pt2.gz"));
}

/// The archive, with `from` replaced by `to` in the members whose names end so.
std::string edited(const std::string& name, std::string_view ending, std::string_view from, std::string_view to) {
    UnpackBudget budget(Limits{});
    std::vector<ZipMember> members = read_zip(read_file(data_path("torch/" + name + ".pt2.gz")), budget);
    for (ZipMember& member : members) {
        if (member.name.ends_with(ending)) {
            member.bytes = Bytes::own(replace_all(member.bytes.view, from, to));
        }
    }
    return zip_bytes(members);
}

std::string zip_of(const std::vector<std::string>& names) {
    std::vector<ZipMember> members;
    for (const std::string& name : names) {
        members.push_back({name, Bytes::own("pt2")});
    }
    return zip_bytes(members);
}

/// "RULE:LINE" for each comment in modules.py that names rules, within one class.
std::set<std::string> marked_lines(const QString& module) {
    std::set<std::string> marks;
    const QStringList lines = QString(read_bytes(QString::fromStdString(data_path("torch/modules.py")))).split('\n');
    bool is_inside = false;
    for (int at = 0; at < lines.size(); ++at) {
        is_inside = lines[at].startsWith("class ") ? lines[at].startsWith("class " + module + "(") : is_inside;
        for (const QString& rule : lines[at].section("  # ", 1).split(' ', Qt::SkipEmptyParts)) {
            if (is_inside) {
                marks.insert(fmt::format("{}:{}", rule.toStdString(), at + 1));
            }
        }
    }
    return marks;
}

std::set<std::string> found_lines(const Model& model) {
    std::set<std::string> found;
    for (const Finding& finding : check(model)) {
        found.insert(fmt::format("{}:{}", finding.rule, finding.source ? finding.source->line : 0));
    }
    return found;
}

std::string trace_event(std::string_view category, std::string_view name, int start, int length, int correlation = 0) {
    return fmt::format(
        R"({{"ph":"X","cat":"{}","name":"{}","pid":1,"tid":1,"ts":{},"dur":{},"args":{{"correlation":{}}}}})", category,
        name, start, length, correlation);
}

}  // namespace

class TorchTest : public QObject {
    Q_OBJECT

private slots:
    void modules_are_scopes_and_open_axes_have_names() {
        const Model model = program("tagger");
        const Graph& graph = model.top();
        COMPARE_TEXT(to_string(graph.values[graph.inputs.at(0)].type), "int64[batch,sequence]");
        COMPARE_TEXT(to_string(graph.values[graph.outputs.at(0)].type), "float32[batch*sequence,20]");
        QCOMPARE(std::ranges::count(graph.nodes, "layers.2/down", &Node::scope), 1);
    }

    void costs_count_tied_weights_once_and_follow_the_given_sizes() {
        constexpr int kMatrices = 3 * 2 * 8 * 16 + 8 * 8 + 20 * 8;
        for (const char* name : {"tagger", "tagger.core", "tagger_on_meta"}) {
            const Model model = program(name);
            const Costs costs(model, {.inputs = {{.shape = dialects::Extents{3, 7}}}});
            QCOMPARE(costs.total().parameters, kMatrices + 3 * (16 + 8));
            QCOMPARE(costs.total().multiply_adds.number(), std::optional<std::int64_t>(3 * 7 * kMatrices));
        }
    }

    void a_size_reads_back_as_it_was_written() {
        using dialects::Extent;
        std::mt19937 random(7);
        const auto operand = [&] {
            return random() % 2 == 0 ? Extent(2 + random() % 5) : Extent::named(random() % 2 == 0 ? "b" : "s");
        };
        for (int trial = 0; trial < 300; ++trial) {
            const Extent top = operand() * operand() + operand() - operand();
            const std::array sizes{top, divide_down(top, operand()) * operand(), maximum(top, operand()) + 1};
            const Extent& size = sizes[trial % sizes.size()];
            const auto at = [](const std::string& name) { return Extent(name == "b" ? 11 : 13); };
            const auto read = dialects::parse_size_formula(size.text(), Extent::named);
            QVERIFY2(size.text().empty() || (read && read->text() == size.text()), size.text().c_str());
            QVERIFY(size.text().empty() || dialects::parse_size_formula(size.text(), at)->number());
        }
        const char* sympy = "Add(FloorDiv(Mul(Integer(3), Symbol('s0', positive=True)), Integer(2)), Integer(-1))";
        QVERIFY(dialects::parse_size_formula(sympy, [](const std::string&) { return 7; })->is(9));
        QVERIFY(!dialects::parse_size_formula(std::string(999, '('), Extent::named));
    }

    void faults_are_found_at_their_lines() {
        COMPARE_TEXT(join(found_lines(program("faults")), " "), join(marked_lines("Faults"), " "));
        COMPARE_TEXT(join(found_lines(program("loop_faults")), " "), join(marked_lines("LoopFaults"), " "));
        QVERIFY(check(program("tagger_on_meta")).empty());
    }

    void an_unrolled_line_is_one_cause() {
        const Model model = program("faults");
        const auto is_item = [](const Finding& finding) { return finding.message.starts_with("item "); };
        QCOMPARE(std::ranges::count_if(check(model), is_item), 3);
        QCOMPARE(std::ranges::count_if(merge_by_cause(model, check(model)), is_item), 1);
    }

    void an_export_on_the_cpu_says_what_it_hides() {
        VERIFY_CONTAINS(why_transfers_are_unseen(program("tagger")), "meta device");
        QVERIFY(why_transfers_are_unseen(program("tagger_on_meta")).empty());
    }

    void other_forms_are_named() {
        VERIFY_CONTAINS(refusal(zip_of({"m/data.pkl", "m/data/0"})), "checkpoint");
        VERIFY_CONTAINS(refusal(zip_of({"m/data.pkl", "m/constants.pkl"})), "TorchScript");
        VERIFY_CONTAINS(refusal(zip_of({"serialized_exported_program.json"})), "older layout");
        VERIFY_CONTAINS(refusal(zip_of({"m/archive_format", "m/models/model.json", "m/data/weights/model.pt"})),
                        "pickled weights");
        VERIFY_CONTAINS(refusal(zip_of({"m/archive_format", "m/data/aotinductor/model/a.so"})), "AOTInductor");
    }

    void damage_is_reported_with_its_place() {
        VERIFY_CONTAINS(refusal(edited("tagger", "model.json", R"("major": 8)", R"("major": 9)")), "version 9");
        VERIFY_CONTAINS(refusal(edited("tagger", "model.json", R"("as_int": -1)", R"("as_int": "x")")),
                        "(aten.select.int)");
        VERIFY_CONTAINS(refusal(edited("tagger", "model.json", "}", "")), "models/model.json");
        VERIFY_CONTAINS(refusal(edited("tagger", "config.json", R"("storage_offset": {"as_int": 0})",
                                       R"("storage_offset": {"as_int": 9999})")),
                        "too few");
        const std::string whole = edited("tagger", "nothing", "a", "a");
        VERIFY_CONTAINS(refusal(whole.substr(0, whole.size() / 2)), "cut short");
    }

    void the_limits_hold() {
        const std::string path = data_path("torch/control.pt2.gz");
        QVERIFY_THROWS_EXCEPTION(InputError, load(path, {.limits = {.nesting = 0}}));
        QVERIFY_THROWS_EXCEPTION(InputError, load(path, {.limits = {.nodes = 9}}));
    }

    void a_pickled_weight_is_left_unread() {
        const std::string bytes = edited("tagger", "config.json", R"("use_pickle": false)", R"("use_pickle": true)");
        VERIFY_CONTAINS(join(load_bytes(Bytes::own(bytes), "test").notes, ""), "pickled");
    }

    void a_trace_times_the_nodes_of_each_call() {
        const Model model = program("tagger");
        const Profile profile = load_profile(data_path("torch/tagger.trace.json.gz"), model);
        QCOMPARE(profile.calls, 2);
        const auto is_timed_layer = [](const NodeProfile& node) {
            return node.op == "aten.linear.default" && node.calls == 2 && node.seconds > 0;
        };
        QCOMPARE(std::ranges::count_if(profile.nodes, is_timed_layer), 7);
        QVERIFY_THROWS_EXCEPTION(InputError, load_profile(data_path("torch/tagger.trace.json.gz"), program("layers")));
    }

    void a_kernel_is_charged_to_the_op_that_launched_it() {
        const Model model = graph_from(R"(
            family: torch
            inputs: {x: "gpu float32[2,2]"}
            nodes:
              - {out: a, op: aten.mm.default, in: [x, x], type: "gpu float32[2,2]"}
              - {out: b, op: aten.relu.default, in: [a], type: "gpu float32[2,2]"}
            outputs: [b])");
        // The product's kernel runs while the host is in relu.
        const std::vector events{
            trace_event("cpu_op", "aten::mm", 0, 10),        trace_event("cpu_op", "aten::empty", 1, 2),
            trace_event("cuda_runtime", "launch", 5, 2, 1),  trace_event("cpu_op", "aten::relu", 12, 10),
            trace_event("cuda_runtime", "launch", 15, 2, 2), trace_event("kernel", "gemm", 13, 700, 1),
            trace_event("kernel", "clamp", 720, 30, 2)};
        const Profile profile = read_torch_profile(R"({"traceEvents":[)" + join(events, ",") + "]}", model);
        QCOMPARE(std::lround(profile.nodes.at(0).seconds * 1e6), 700);
        QCOMPARE(std::lround(profile.nodes.at(1).seconds * 1e6), 30);
        QCOMPARE(std::lround(profile.seconds_per_call * 1e6), 750);
    }

    void calls_are_found_among_other_ops() {
        std::mt19937 random(3);
        for (const std::size_t count : {12, 200, 1500}) {
            std::vector<torch::OpKey> nodes;
            while (nodes.size() < count) {
                nodes.push_back({random() % 30, 1 + random() % 5});
            }
            std::vector<torch::OpKey> ops;
            std::size_t kept = 0;
            for (int call = 0; call < 4; ++call) {
                ops.resize(ops.size() + random() % 40, {99});
                for (std::size_t node = 0; node < count; ++node) {
                    ops.resize(ops.size() + (node % 7 == 3 ? 1 : 0), {98});
                    ops.resize(ops.size() + (node % 5 == 2 ? 0 : 1), nodes[node]);
                    kept += call == 0 && node % 5 != 2 ? 1 : 0;
                }
            }
            const auto calls = torch::align_calls(nodes, ops, count / 3);
            QCOMPARE(calls.size(), 4U);
            for (const auto& matches : calls) {
                QCOMPARE(matches.size(), kept);
            }
        }
    }
};

QTEST_APPLESS_MAIN(TorchTest)
#include "torch_test.moc"
