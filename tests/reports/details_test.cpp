#include "reports/details.h"

#include <cmath>
#include <numeric>

#include "diagram/hot_spot.h"
#include "diagram/weights_in.h"
#include "formats/load.h"
#include "reports/array_summary.h"
#include "reports/time_tree.h"
#include "tests/support/checks.h"
#include "tests/support/graphs.h"
#include "tests/support/networks.h"
#include "tests/support/paths.h"

using namespace opscope;
using namespace opscope::testing;

/// What the inspector and the profile's panels are given to show.
class DetailsTest : public QObject {
    Q_OBJECT

    static std::shared_ptr<const Subject> subject_of(Model model, Overlay overlay = {}) {
        return std::make_shared<const Subject>(std::make_shared<const Model>(std::move(model)), std::move(overlay));
    }

    /// A line for each row, as "name: value <address>".
    static std::string text_of(const Subject& subject, ElementId id, Contents contents = Contents::Shown) {
        const auto cell = [](const std::vector<DetailText>& pieces) {
            return join(pieces, " ", [](const DetailText& piece) {
                return piece.text + (piece.url.empty() ? "" : " <" + piece.url + ">");
            });
        };
        const Details details = details_of(subject, id, contents);
        std::string text = details.title + "\n";
        for (const DetailSection& section : details.sections) {
            text += "# " + section.heading + "\n";
            for (const DetailRow& row : section.rows) {
                text += cell(row.name) + (row.value.empty() ? "" : ": " + cell(row.value)) + "\n";
            }
        }
        return text;
    }

    static std::string text_of_all(const Subject& subject, Contents contents) {
        std::string text = text_of(subject, kNone, contents);
        for (ElementId id = 0; id < subject.hierarchy().elements.size(); ++id) {
            text += text_of(subject, id, contents);
        }
        return text;
    }

    static std::string text_of_op(const Subject& subject, std::string_view op) {
        const std::vector<Node>& nodes = subject.model().top().nodes;
        const auto index = static_cast<std::uint32_t>(std::ranges::find(nodes, op, &Node::op) - nodes.begin());
        return index < nodes.size() ? text_of(subject, subject.hierarchy().find({index})) : "no such op";
    }

private slots:
    void onnx_inputs_and_attributes_go_by_their_names() {
        const auto subject = subject_of(graph_from(R"(
            family: onnx
            opsets: {'': 13, com.microsoft: 1, ai.onnx.ml: 1, mine: 1}
            inputs: {x: 'float16[2,3]'}
            nodes:
              - {out: a, op: Cast, in: [x], attrs: {to: 1}}
              - {out: b, op: Concat, in: [a, a], attrs: {axis: 0}}
              - {out: c, op: Gemm, in: [a, b], attrs: {transB: 1}}
              - {out: d, op: Gelu, domain: com.microsoft, in: [c]}
              - {out: e, op: Binarizer, domain: ai.onnx.ml, in: [d]}
              - {out: f, op: Conv, domain: mine, in: [e]}
            outputs: [f])"));
        VERIFY_CONTAINS(text_of_op(*subject, "Cast"), "to: float32\n");
        VERIFY_CONTAINS(text_of_op(*subject, "Concat"), "inputs[1]: Cast{float32} a float32[2,3]\n");
        VERIFY_CONTAINS(text_of_op(*subject, "Gemm"), "B: Concat{axis=0} b float32[4,3]\n");
        VERIFY_CONTAINS(text_of_op(*subject, "Gemm"), "transB: 1\nalpha: 1.0 (default)\n");
        VERIFY_CONTAINS(text_of_op(*subject, "Gemm"),
                        "Gemm, version 13 <https://onnx.ai/onnx/operators/onnx__Gemm.html>");
        VERIFY_CONTAINS(text_of_op(*subject, "Gemm"), "Y: c float32[2,4]\n");
        VERIFY_CONTAINS(text_of_op(*subject, "Gelu"), "/docs/ContribOperators.md#com.microsoft.Gelu>");
        VERIFY_CONTAINS(text_of_op(*subject, "Binarizer"), "/operators/onnx_aionnxml_Binarizer.html>");
        VERIFY_CONTAINS(text_of_op(*subject, "Conv"), "no definition of this op");
        QVERIFY(!contains(text_of_op(*subject, "Conv"), "https:"));
        VERIFY_CONTAINS(text_of(*subject, kNone), "opsets: ai.onnx 13, ai.onnx.ml 1, com.microsoft 1, mine 1\n");
    }

    void pytorch_arguments_go_by_their_names() {
        const auto subject = subject_of(load(data_path("torch/layers.pt2.gz")));
        const std::string text = text_of_op(*subject, "aten.conv2d.default");
        VERIFY_CONTAINS(text, "\nweight: ");
        VERIFY_CONTAINS(text, "\ngroups: ");
        VERIFY_CONTAINS(text, "<https://docs.pytorch.org/docs/stable/generated/torch.nn.functional.conv2d.html>");
    }

    void pytensor_and_pymc_have_their_pages() {
        const auto graph = subject_of(graph_from(R"(
            inputs: {x: 'float32[2,2]', n: 'int8[]'}
            nodes: [{out: y, op: Join, in: [n, x, x], type: 'float32[?,?]'}]
            outputs: [y])"));
        VERIFY_CONTAINS(text_of_op(*graph, "Join"), "axis: n int8[]\ntensors[0]: x float32[2,2]\n");
        VERIFY_CONTAINS(text_of_op(*graph, "Join"), "tensor/basic.html#pytensor.tensor.concatenate>");

        const std::string model = text_of_all(*subject_of(load(data_path("pymc/shops.yaml"))), Contents::Shown);
        VERIFY_CONTAINS(model, "/api/distributions/generated/pymc.HalfNormal.html>");
        VERIFY_CONTAINS(model, "# Depends on\n");
    }

    void a_summary_counts_parameters_and_lists_inputs_inside_families() {
        const auto subject = subject_of(transformer(4));
        const std::string text = text_of(*subject, kNone);
        VERIFY_CONTAINS(text, "parameters: 1,152\n");  // 18 matrices of 8 by 8
        VERIFY_CONTAINS(text, "\npast.3 float32[batch,8]\n");
        VERIFY_CONTAINS(text, "# Most used ops\nMatMul: 18\n");
        const ElementId relu =
            subject->hierarchy().find(require_node(subject->model(), "/encoder/layer.2/mlp/Relu").path());
        VERIFY_CONTAINS(text_of(*subject, relu), "layer: encoder/layer.2/mlp\n");
        const ElementId mlp = details_of(*subject, relu, Contents::Shown).sections[0].rows[0].value[0].element;
        VERIFY_CONTAINS(text_of(*subject, mlp), "parameters: 128\n");
        QCOMPARE(weights_in(subject->hierarchy(), mlp).size(), 2);
    }

    void a_summary_keeps_the_order_of_inputs_and_outputs() {
        const auto subject = subject_of(graph_from(R"(
            family: onnx
            opsets: {'': 13}
            inputs: {late: 'float32[]', early: 'float32[]'}
            nodes:
              - {out: first, op: Exp, in: [early]}
              - {out: second, op: Add, in: [first, late]}
            outputs: [second, first])"));
        VERIFY_CONTAINS(text_of(*subject, kNone), "# Inputs\nlate float32[]\nearly float32[]\n");
        VERIFY_CONTAINS(text_of(*subject, kNone), "# Outputs\nsecond float32[]\nfirst float32[]\n");
    }

    void hidden_contents_give_no_element_of_a_weight() {
        Model model{.family = Family::Onnx, .graphs = {Graph()}};
        Graph& graph = model.graphs[0];
        const auto secret = [](double element, std::int64_t count) {
            return Array::of_reals(DType::Float32, {count}, std::vector(count, element));
        };
        const Type type = tensor_type(DType::Float32, {6});
        const auto add = [&](const Node& node) { return graph.add_node(node, {type}).outputs[0]; };
        const ValueId held = add({.op = "Constant", .opset = 17, .attributes = {{"value", secret(7.125, 6)}}});
        ValueId sum = graph.add_input("x", type);
        for (const ValueId term : {held, graph.add_constant(secret(7.25, 6)), graph.add_constant(secret(7.375, 6), "w"),
                                   graph.add_constant(secret(7.5, 2), "bias"), graph.add_shared("s", secret(7.625, 1)),
                                   graph.add_constant(secret(0.875, 1))}) {
            sum = add({.op = "Add", .opset = 17, .inputs = {sum, term}});
        }
        const Attributes learned{{"coefficients", Attribute::List{7.75, 7.75}}};
        graph.outputs = {
            add({.op = "LinearRegressor", .domain = "ai.onnx.ml", .opset = 1, .attributes = learned, .inputs = {sum}})};
        const auto subject = subject_of(model);
        const std::string shown = text_of_all(*subject, Contents::Shown);
        const std::string hidden = text_of_all(*subject, Contents::Hidden);
        for (const char* element : {"7.125", "7.25", "7.375", "7.5", "7.625", "7.75"}) {
            VERIFY_CONTAINS(shown, element);
            QVERIFY2(!contains(hidden, element), element);
        }
        VERIFY_CONTAINS(hidden, "0.875");
    }

    void an_array_is_summed_up() {
        std::vector<double> elements(129);
        std::iota(elements.begin(), elements.end(), 1e9);
        elements.insert(elements.end(), {NAN, NAN, INFINITY});
        const ArraySummary summary = summarise_array(Array::of_reals(DType::Float64, {132}, elements));
        QCOMPARE(summary.range.nans, 2);
        QCOMPARE(summary.mean, 1e9 + 64);
        QVERIFY(std::abs(summary.deviation - std::sqrt((129 * 129 - 1) / 12.0)) < 1e-9);
        std::vector<std::int64_t> bins(64, 2);
        bins.back() = 3;
        QCOMPARE(summary.histogram, bins);
    }

    void extreme_and_whole_numbers_get_their_bins() {
        const ArraySummary wide = summarise_array(Array::of_reals(DType::Float64, {2}, std::vector{-1.7e308, 1.7e308}));
        QVERIFY(wide.histogram.front() == 1 && wide.histogram.back() == 1 && wide.mean == 0);
        QCOMPARE(wide.deviation, 1.7e308);
        const ArraySummary whole =
            summarise_array(Array::of_integers(DType::Int8, {4}, std::vector<std::int64_t>{-1, 0, 0, 2}));
        QCOMPARE(whole.histogram, (std::vector<std::int64_t>{1, 2, 0, 1}));
        QCOMPARE(whole.zeros, 2);
        QVERIFY(summarise_array(Array::of_reals(DType::Float32, {1}, std::vector<double>{NAN})).histogram.empty());
    }

    void every_grouping_divides_the_whole_call() {
        const auto subject = subject_of(load(data_path("pymc/shops.yaml")));
        const std::vector<Node>& nodes = subject->model().top().nodes;
        Profile profile{.calls = 2, .seconds_per_call = static_cast<double>(nodes.size()) + 5};
        for (std::uint32_t index = 0; index < nodes.size(); ++index) {
            profile.nodes.push_back({{index}, nodes[index].op, 2, 2});
        }
        const ProfileView view(subject->model(), profile, 0);
        for (const Grouping grouping : {Grouping::Scope, Grouping::Op, Grouping::Line}) {
            const TimeTree tree = time_tree(view, subject->hierarchy(), grouping);
            QVERIFY(std::abs(tree[0].seconds - profile.seconds_per_call) < 1e-6);
            QCOMPARE(std::ranges::find(tree, "(between nodes)", &TimeRow::label)->seconds, 5);
        }
    }

    void lines_hold_their_nodes() {
        const auto subject = subject_of(graph_from(R"(
            inputs: {x: 'float32[4]'}
            nodes:
              - {out: a, op: Elemwise, in: [x], attrs: {scalar_op: Exp}, at: first}
              - {out: b, op: Elemwise, in: [a], attrs: {scalar_op: Sin}, at: first}
              - {out: y, op: Elemwise, in: [b], attrs: {scalar_op: Tanh}, at: second}
            outputs: [y]
            traces: {first: [[m.py, 3]], second: [[m.py, 4]]})"));
        const Profile profile{.calls = 1,
                              .seconds_per_call = 7,
                              .nodes = {{{0}, "Elemwise", 1, 1}, {{1}, "Elemwise", 1, 2}, {{2}, "Elemwise", 1, 4}}};
        const TimeTree tree =
            time_tree(ProfileView(subject->model(), profile, 0), subject->hierarchy(), Grouping::Line);
        const TimeRow& second_slowest = tree[tree[0].children.at(1)];
        COMPARE_TEXT(second_slowest.label, "m.py:3");
        QCOMPARE(second_slowest.seconds, 3);
        QCOMPARE(tree[second_slowest.children.at(0)].element, subject->hierarchy().find({1}));
    }

    void one_slow_repeat_is_the_hot_spot() {
        const Model model = transformer(4);
        const NodePath first = require_node(model, "/encoder/layer.0/mlp/Relu").path();
        const NodePath third = require_node(model, "/encoder/layer.2/mlp/Relu").path();
        const Profile profile{
            .calls = 1, .seconds_per_call = 10, .nodes = {{first, "Relu", 1, 1}, {third, "Relu", 1, 9}}};
        const auto subject = subject_of(model, {.profile = std::make_shared<const Profile>(profile)});
        QCOMPARE(hot_spot(subject), subject->hierarchy().find(third));
        QCOMPARE(hot_spot(subject_of(model)), kNone);
    }
};

QTEST_APPLESS_MAIN(DetailsTest)
#include "details_test.moc"
