#include "analysis/outline/outline.h"

#include <QTest>
#include <algorithm>

#include "analysis/outline/blocks.h"
#include "analysis/outline/numbered_names.h"
#include "formats/onnx/origins.h"
#include "tests/support/graphs.h"
#include "tests/support/layouts.h"
#include "tests/support/networks.h"

using namespace opscope;
using namespace opscope::testing;

namespace {

/// The titles of the parts that stand for repeats.
QStringList repeats_of(const Model& model) {
    const Outline outline(model);
    QStringList titles;
    for (PartId id = 0; id < outline.parts().size(); ++id) {
        if (outline[id].repeats > 1) {
            titles << QString::fromStdString(outline.title_of(id));
        }
    }
    return titles;
}

std::string path_at(const Model& model, const std::string& name) {
    return Outline(model).path_of(require_node(model, name).path());
}

}  // namespace

class OutlineTest : public QObject {
    Q_OBJECT

private slots:
    void scopes_are_parts() {
        const Model model = transformer(3);
        const Outline outline(model);
        QCOMPARE(outline[0].nodes, std::ssize(model.top().nodes));
        const PartId up = outline.find("/encoder/layer.2/mlp/up").value();
        QCOMPARE(outline.find("layer.2/mlp/up"), up);
        QVERIFY(!outline.find("mlp/up"));  // each layer has one
        QCOMPARE(outline[outline[up].twin].path, "encoder/layer.0/mlp/up");
        QCOMPARE(outline[outline.layer_of(up)].name, "layer.2");
        QCOMPARE(outline[outline.find("layer.1/mlp").value()].nodes, 3);
        QCOMPARE(outline.layer_of(outline.find("head").value()), kNone);
    }

    void repeats_are_found_in_any_order_with_or_without_names() {
        std::minstd_rand random(3);
        for (int round = 0; round < 30; ++round) {
            const int layers = 2 + round % 7;
            QCOMPARE(repeats_of(reordered(transformer(layers), random)), {QString("layer ×%1").arg(layers)});
            // The weights still carry the modules' names.
            QCOMPARE(repeats_of(reordered(transformer(layers, false), random)), {QString("layer ×%1").arg(layers)});
        }
    }

    void a_layer_that_differs_is_no_repeat() {
        const auto activation = [](int layer) { return layer == 2 ? "Tanh" : "Relu"; };
        QCOMPARE(repeats_of(transformer(6, true, activation)), QStringList({"layer.0–1 ×2", "layer.3–5 ×3"}));
        Model narrower = transformer(4);
        const ValueId result = require_node(narrower, "/encoder/layer.3/mlp/Relu").node().outputs[0];
        narrower.graphs[0].values[result].type.dtype = DType::Float16;
        QCOMPARE(repeats_of(narrower), {"layer.0–2 ×3"});
    }

    void what_layers_share_does_not_set_the_first_apart() {
        Network net;
        ValueId hidden = net.input("x");
        const ValueId angles = net.input("angles");
        ValueId cosines = kNone;
        for (const char* layer : {"layer.0", "layer.1"}) {
            net.scope = layer;
            cosines = cosines == kNone ? net.op("", "Cos", {angles}) : cosines;
            hidden = net.op("", "Mul", {net.linear("dense", hidden), cosines});
        }
        net.output(hidden, "y");
        QCOMPARE(repeats_of(net.model()), {"layer ×2"});
    }

    void a_path_out_and_back_tears_off_only_what_it_needs() {
        Network net;
        const ValueId style = net.op("decoder", "Neg", {net.input("style")});
        ValueId hidden = net.op("encoder", "Mul", {net.linear("encoder", net.input("x")), style});
        for (const char* layer : {"decoder/layer.0", "decoder/layer.1"}) {
            net.scope = layer;
            hidden = net.op("", "Mul", {net.linear("dense", hidden), net.linear("gain", style)});
        }
        net.output(hidden, "y");
        const Model model = net.model();
        const outline::Blocks found = outline::find_blocks(Scope(model));
        const auto decoder = std::ranges::find(found.blocks.rbegin(), found.blocks.rend(), 6U, &outline::Block::nodes);
        QVERIFY(decoder != found.blocks.rend() && decoder->name == "decoder");
    }

    void helpers_serve_the_nodes_around_them() {
        Network net;
        const ValueId x = net.input("x");
        const ValueId restored = net.op("", "DequantizeLinear", {net.weight("w", {8, 8}, DType::Int8), net.scalar(1)});
        const ValueId small = net.op("", "QuantizeLinear", {net.op("", "MatMul", {x, restored}), net.scalar(1)});
        const ValueId large = net.op("", "DequantizeLinear", {small, net.scalar(1)});
        net.output(net.op("", "Reshape", {large, net.op("", "Shape", {net.op("", "Transpose", {x})})}), "y");
        const Model model = net.model();
        QCOMPARE(outline::find_blocks(Scope(model)).host_of, std::vector<NodeIndex>({1, 1, 1, 1, 6, 6, 6}));
    }

    void a_training_step_has_halves_and_functions() {
        const Model model = graph_from(R"(
            inputs: {x: "float32[4,4]", w: {type: "float32[4,4]", shared: true}}
            nodes:
              - {out: a, op: Dot, in: [x, w], at: inner}
              - {out: b, op: Dot, in: [a, a], at: inner}
              - {out: c, op: Dot, in: [b, a], at: inner}
              - {out: d, op: Dot, in: [c, x], at: outer}
              - {out: cost, op: Sum, in: [d], type: float32, at: outer}
              - {out: e, op: Dot, in: [d, b]}
              - {out: f, op: Dot, in: [e, a]}
              - {out: g, op: Dot, in: [f, w]}
            outputs: [cost]
            updates: {w: g}
            traces:
              inner: [[m.py, 9, model, ""], [m.py, 3, encode, ""]]
              outer: [[m.py, 20, main, ""], [m.py, 10, model, ""]]
        )");
        QCOMPARE(path_at(model, "b"), "forward/encode");
        QCOMPARE(path_at(model, "d"), "forward");
        QCOMPARE(path_at(model, "f"), "backward");
    }

    void a_long_unrolled_graph_has_few_kinds_of_part() {
        const Outline outline(training_model(20'000));
        const auto is_first = [&](const Part& part) { return &outline[part.twin] == &part; };
        QVERIFY(std::ranges::count_if(outline.parts(), is_first) < 10);
        QVERIFY(std::ranges::max(outline.parts(), {}, &Part::repeats).repeats > 2000);
    }

    void every_node_lies_in_one_block_after_its_sources() {
        std::minstd_rand random(11);
        for (int round = 0; round < 150; ++round) {
            const Model model = random_network(random, 1 + round);
            const outline::Blocks found = outline::find_blocks(Scope(model));
            std::vector<NodeIndex> nodes = found.nodes_in(static_cast<outline::BlockId>(found.blocks.size() - 1));
            std::ranges::sort(nodes);
            QCOMPARE(nodes, found.roles.main_nodes);
            for (outline::Vertex vertex = 0; vertex < found.roles.dag.size(); ++vertex) {
                for (const outline::Vertex source : found.roles.dag.sources[vertex]) {
                    QVERIFY(found.place_of[nodes[source]] < found.place_of[nodes[vertex]]);
                }
            }
            QVERIFY(std::ranges::all_of(found.host_of, [&](NodeIndex host) { return found.roles.is_main(host); }));
            QCOMPARE(Outline(model)[0].nodes, std::ssize(model.top().nodes));
        }
    }

    void places_are_told_in_few_words() {
        const Model model = transformer(6);
        std::vector<NodePath> nodes;
        for (const char* layer : {"0", "1", "2", "5"}) {
            nodes.push_back(require_node(model, std::string("/encoder/layer.") + layer + "/mlp/Relu").path());
        }
        nodes.push_back(require_node(model, "/head/MatMul").path());
        QCOMPARE(Outline(model).places(nodes), "encoder/layer.0–2,5/mlp, head");
        QCOMPARE(merge_names(std::vector<std::string>{"a.0/b.1", "a.1/b.2"}), "a.*/b.*");
    }

    void the_exporters_own_frames_are_no_modules() {
        QCOMPARE(onnx::scope_from_modules("['_empty_nn_module_stack_from_metadata_hook', 'sym_size']"), "");
    }
};

QTEST_APPLESS_MAIN(OutlineTest)
#include "outline_test.moc"
