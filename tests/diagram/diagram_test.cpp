#include "diagram/diagram.h"

#include <QTest>
#include <random>

#include "base/text.h"
#include "diagram/search.h"
#include "diagram/sheet.h"
#include "tests/support/layouts.h"
#include "tests/support/pictures.h"

using namespace opscope;
using namespace opscope::testing;

namespace {

const Box& box_at(const Diagram& diagram, const NodePath& path) {
    return diagram.boxes[diagram.box_of[diagram.hierarchy().find(path)]];
}

QStringList edges_of(const Diagram& diagram) {
    QStringList edges;
    for (const Edge& edge : diagram.edges) {
        edges << QString::fromStdString(diagram.boxes[edge.from].lines[0].text + " > " +
                                        diagram.boxes[edge.to].lines[0].text);
    }
    edges.sort();
    return edges;
}

Overlay timed(ProfileOrigin origin) {
    const Profile profile{.origin = origin,
                          .calls = 10,
                          .nodes = {{{0}, "Dot", 10, 0.06},
                                    {{1}, "OpFromGraph", 10, 0.03},
                                    {{1, 0}, "Elemwise", 10, 0.02},
                                    {{2}, "Elemwise", 10, 0.01}},
                          .transfers = {{{0}, 1, true, 10, 2048, 0.02}}};
    return {{{.rule = "rule", .message = "message", .node = {1, 0}}}, std::make_shared<const Profile>(profile)};
}

}  // namespace

class DiagramTest : public QObject {
    Q_OBJECT

private slots:
    void joins_edges_through_a_cluster() {
        const Diagram diagram = diagram_of(nested_model());
        QCOMPARE(edges_of(diagram),
                 QStringList({"Dot > a", "a > tanh(i0)", "b > o1", "i0 + i1 + 0.5 > output 0", "o0 > i0 + i1 + 0.5",
                              "o1 > i0 + i1 + 0.5", "tanh(i0) > o0", "w > Dot", "w > b", "x > Dot"}));
        QCOMPARE(diagram.edges[1].label, std::vector<std::string>{"1: float32[4,4]"});
        QCOMPARE(std::ranges::count(diagram.edges, true, &Edge::is_float64), 1);
    }

    void a_folded_cluster_sums_up_its_inside() {
        const auto subject = diagram_of(nested_model(), timed(ProfileOrigin::Measured)).subject;
        const Diagram diagram = describe(subject, {.color = ColorBy::Time});
        QCOMPARE(text_of(box_at(diagram, {1, 0})),
                 "OpFromGraph|#1 · 1 node|3.00 ms · 25%|1 finding");  // of 10 ms of nodes and 2 of copies
        QCOMPARE(box_at(diagram, {1}).badge, "1");
        QCOMPARE(box_at(diagram, {0}).paint, Theme::light().heat(1));
        QCOMPARE(hottest_elements(*subject).front(), subject->hierarchy().find({0}));
    }

    void shows_transfers_and_where_times_come_from() {
        const Diagram diagram = diagram_of(nested_model(), timed(ProfileOrigin::Recorded));
        QCOMPARE(diagram.edges[1].label.back(), "2.00 KiB to device, 2.00 ms");
        QVERIFY(contains(heading_of(diagram).back(), "recorded"));
    }

    void marks_views_and_destroyed_inputs() {
        Model model = nested_model();
        model.graphs[0].nodes[0].views = {{0, 0}};
        model.graphs[0].nodes[0].destroys = {{0, 1}};
        const Diagram diagram = diagram_of(model);
        QCOMPARE(diagram.edges[0].color, Theme::light().view);
        QCOMPARE(diagram.edges[1].color, Theme::light().danger);
    }

    void a_comparison_keeps_only_what_is_near_a_change() {
        const Overlay overlay{.changes = {{{{20}, ChangeKind::Added}}}};
        const auto subject = diagram_of(training_model(400), overlay).subject;
        const Diagram diagram =
            make_diagram(subject, {.focus = changed_elements(*subject), .radius = 1, .color = ColorBy::Change});
        QCOMPARE(diagram.hidden_nodes, 400 - 4);  // a Tanh has one input and two readers
        QVERIFY(contains(text_of(box_at(diagram, {20})), "added"));
        QVERIFY(std::ranges::count(diagram.boxes, Shape::Ellipsis, &Box::shape) > 0);
        QVERIFY(legibility_advice(diagram).empty());
    }

    void long_edges_become_pairs_of_stubs() {
        const Diagram diagram = diagram_of(training_model(400));
        std::map<std::string, int> ends;
        for (const Box& box : diagram.boxes) {
            if (box.shape == Shape::Stub) {
                ++ends[text_of(box)];
            }
        }
        QVERIFY(ends.size() > 90);
        QVERIFY(std::ranges::all_of(ends, [](const auto& entry) { return entry.second == 2; }));
        QVERIFY(contains(legibility_advice(diagram), "--focus"));
    }

    void a_small_constant_node_is_written_inside_its_reader() {
        Model model{.family = Family::Onnx, .graphs = {Graph()}};
        Graph& graph = model.graphs[0];
        const Array shape = Array::of_integers(DType::Int64, {2}, std::vector<std::int64_t>{2, 3});
        const ValueId sizes =
            graph.add_node({.op = "Constant", .attributes = {{"value", shape}}}, {shape.type()}).outputs[0];
        graph.outputs =
            graph.add_node({.op = "Reshape", .inputs = {graph.add_input("x", {}), sizes}}, {Type()}).outputs;
        const Diagram diagram = diagram_of(model);
        QCOMPARE(text_of(box_at(diagram, {0})), "Reshape|i1=[2, 3]|#1");
        QCOMPARE(diagram.hierarchy().node_count, 2);
    }

    void name_scopes_nest() {
        Model model = training_model(8);
        for (std::size_t node = 0; node < 8; ++node) {
            model.graphs[0].nodes[node].scope = node < 4 ? "encoder/layer." + std::to_string(node / 2) : "head";
        }
        model.graphs[0].nodes[5].scope.clear();
        const Diagram diagram = diagram_of(model);
        const Box& layer = diagram.boxes[box_at(diagram, {2}).parent];
        QCOMPARE(text_of(layer), "layer.1");
        QCOMPARE(text_of(diagram.boxes[layer.parent]), "encoder");
        QCOMPARE(text_of(diagram.boxes[box_at(diagram, {5}).parent]), "head");
    }

    void no_folding_of_tangled_scopes_makes_a_cycle() {
        std::minstd_rand random(5);
        for (int round = 0; round < 40; ++round) {
            Model model = training_model(48);
            for (Node& node : model.graphs[0].nodes) {
                for (unsigned depth = random() % 3; depth > 0; --depth) {
                    node.scope += random() % 3 == 0 ? "/a" : "/b";
                }
            }
            Diagram diagram = diagram_of(model);
            for (auto&& is_open : diagram.view.is_open) {
                is_open = random() % 2 == 0;
            }
            diagram = make_diagram(diagram.subject, diagram.view);
            for (const Edge& edge : diagram.edges) {
                QVERIFY(diagram.layout.boxes[edge.from].bottom() < diagram.layout.boxes[edge.to].y);
            }
        }
    }

    void searches_names_ops_types_and_ids() {
        const Diagram diagram = diagram_of(nested_model("pixels"));
        const Hierarchy& hierarchy = diagram.hierarchy();
        QCOMPARE(search(hierarchy, "TANH"), std::vector{hierarchy.find({1, 0})});
        QCOMPARE(search(hierarchy, "#1/0"), std::vector{hierarchy.find({1, 0})});
        QCOMPARE(search(hierarchy, "elemwise float64"), std::vector{hierarchy.find({2})});
        QCOMPARE(hierarchy.elements[search(hierarchy, "pix").at(0)].title, "pixels");
    }

    void an_op_is_found_before_the_helpers_that_are_named_after_it() {
        Model model{.family = Family::Onnx, .graphs = {Graph()}};
        Graph& graph = model.graphs[0];
        const Type type = tensor_type(DType::Float32, {2});
        const ValueId x = graph.add_input("x", type);
        const ValueId y = graph.add_node({.op = "Abs", .name = "first_Exp_input", .inputs = {x}}, {type}).outputs[0];
        graph.outputs = graph.add_node({.op = "Exp", .name = "first_Exp", .inputs = {y}}, {type}).outputs;
        const Diagram diagram = diagram_of(model);
        QCOMPARE(search(diagram.hierarchy(), "first exp").at(0), diagram.hierarchy().find({1}));
    }

    void wrapping_loses_nothing() {
        const std::string name = "σ² of /a/very/long/name/权重/" + std::string(80, 'W');
        const std::vector<std::string> lines = wrap_text(name, kLabelFont, 100);
        QCOMPARE(join(lines, ""), name);
        QVERIFY(std::ranges::all_of(
            lines, [](const auto& line) { return is_utf8(line) && text_width(line, kLabelFont) <= 100; }));
    }

    void a_line_ends_at_a_space_sooner_than_inside_a_call() {
        const double width = text_width("intercept + slope + exp(ra", kLabelFont);
        QCOMPARE(join(wrap_text("intercept + slope + exp(rate)", kLabelFont, width), "|"),
                 "intercept + slope + |exp(rate)");
    }

    void an_empty_graph_has_a_sheet() { QVERIFY(sheet_size(diagram_of({.graphs = {Graph()}})).height > 40); }
};

QTEST_APPLESS_MAIN(DiagramTest)
#include "diagram_test.moc"
